import pytest

from tests.support.api import Api
from tests.support.services import api_of, new_service


@pytest.fixture(scope="module")
def local(durable_redis):
    """The API in this process, which sees the module's Redis whatever becomes of its servers."""
    return api_of(new_service(durable_redis.url))


@pytest.fixture
def table_at(local):
    """A new table with one seat and two events, reached through a server."""
    return lambda url: local.table(1).via(Api(url, local.key))
