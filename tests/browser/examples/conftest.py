from uuid import uuid4

import pytest

from service.auth.api_keys import create_key
from service.auth.apps import Apps
from tests.support.api import Api
from tests.support.processes import RedisServer, procfile_process, web_server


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
    return Api(address, create_key(Apps(redis.client), uuid4().hex, "operator", sandbox=True))
