import gc
import os
from pathlib import Path

import pytest
from werkzeug.routing import Rule

from service import clock
from service.store.version import StoreVersion
from tests.support.api import Api
from tests.support.processes import DURABLE, RedisServer, web_server
from tests.support.services import api_of, new_key, new_service


def pytest_configure():
    places = (str(Path(__file__).parent / "support/quick_start"), os.environ.get("PYTHONPATH"))
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, places))
    # Most tests make an app, and nine tenths of that is compiling code for `url_for`, which the
    # service never calls. A test that did call it would fail.
    Rule._compile_builder = lambda *_: lambda *_: pytest.fail("This process cannot build URLs.")


def pytest_collection_finish():
    # Or the collector would go through every test and every module again and again.
    gc.freeze()


@pytest.fixture(scope="session")
def _redis_server():
    with RedisServer() as server:
        yield server


@pytest.fixture
def redis(_redis_server):
    _redis_server.client.flushall()
    return _redis_server


@pytest.fixture
def service(redis):
    StoreVersion(redis.client).require()
    return new_service(redis.url)


@pytest.fixture
def api(service):
    return api_of(service)


@pytest.fixture(scope="module")
def durable_redis():
    with RedisServer(*DURABLE) as server:
        yield server


@pytest.fixture(scope="module")
def apis(durable_redis):
    """Two real web processes on one Redis."""
    key = new_key(durable_redis.client)
    with web_server(durable_redis.url) as (first, _), web_server(durable_redis.url) as (second, _):
        yield [Api(first, key), Api(second, key)]


@pytest.fixture
def wind(monkeypatch):
    """Stops this process's clock. Calling it moves the clock on by some seconds, and reads it."""
    now = clock.now()

    def wind_on(seconds):
        nonlocal now
        now += round(seconds * 1000)
        return now

    monkeypatch.setattr(clock, "now", lambda: now)
    return wind_on
