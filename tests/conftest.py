import pytest

from service import clock
from service.auth.api_keys import create_key
from service.auth.apps import Apps
from service.store.version import StoreVersion
from tests.support.api import Api
from tests.support.processes import DURABLE, RedisServer, web_server
from tests.support.services import api_of, new_service

# Workers take whole files in turn. Those that mostly wait go first, while the lint has a use for
# the CPU. Short ones go last, so that the workers finish together.
FIRST = (
    "tests/system/scale/",
    "tests/api/webhooks/",
    "tests/api/live/test_stream.py",
    "tests/system/store/archive/test_s3.py",
    "tests/system/store/coordination/",
    "tests/api/contract/test_slow_clients.py",
    "tests/api/jobs/",
)
LAST = tuple(
    f"tests/{folder}/"
    for folder in ("auth", "bots", "golden", "queries", "reports", "rooms", "tables", "wallets")
)


def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: item.nodeid.startswith(LAST) - item.nodeid.startswith(FIRST))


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
    """On a migrated store. Tests of real processes, and the golden data, mostly have version 1."""
    StoreVersion(redis.client).migrate()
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
    key = create_key(Apps(durable_redis.client), "test", "operator", sandbox=True)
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
