from uuid import uuid4

import pytest

from tests.support.api import Api
from tests.support.processes import RedisServer, procfile_process, web_server
from tests.support.services import new_key


@pytest.fixture(scope="module")
def deployment():
    """The service's address, and its Redis."""
    with (
        RedisServer() as redis,
        procfile_process("timekeeper", redis.url),
        web_server(redis.url, VINGTUN_ACCESS_LOG="off") as (address, _),
    ):
        yield address, redis


@pytest.fixture
def api(deployment):
    address, redis = deployment
    return Api(address, new_key(redis.client, uuid4().hex, "operator", sandbox=True))
