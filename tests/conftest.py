import pytest

pytest.register_assert_rewrite("tests.support")

from tests.support.processes import RedisServer  # noqa: E402
from tests.support.services import api_of, new_service  # noqa: E402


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
    return new_service(redis.url)


@pytest.fixture
def api(service):
    return api_of(service)
