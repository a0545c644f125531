from uuid import uuid4

import pytest

from tests.api.client.playing import Wire, public_key
from tests.support.api import Api
from tests.support.processes import RedisServer, procfile_process, web_server
from tests.support.services import new_key


@pytest.fixture(autouse=True)
def _own_home(monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")


@pytest.fixture
def wire(api):
    return Wire(api)


@pytest.fixture(scope="module")
def deployment():
    quiet = {"VINGTUN_ACCESS_LOG": "off", "VINGTUN_RATE_LIMIT": "off"}
    with (
        RedisServer() as redis,
        procfile_process("timekeeper", redis.url),
        web_server(redis.url, **quiet) as (address, _),
    ):
        yield address, redis


@pytest.fixture
def live(deployment):
    """The operator of a new app, at a service with real processes."""
    address, redis = deployment
    api = Api(address, new_key(redis.client, app := uuid4().hex))
    api.public_key = public_key(redis.client, app)
    return api
