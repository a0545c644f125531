import pytest

from service.auth.api_keys import create_public_key
from service.auth.apps import Apps
from tests.support.processes import RedisServer, procfile_process, web_server
from tests.support.services import new_key


@pytest.fixture(scope="module")
def deployment():
    """The settings with which a script finds a real service, which has its page turned off."""
    off = dict.fromkeys(("VINGTUN_ACCESS_LOG", "VINGTUN_WEB_CLIENT", "VINGTUN_RATE_LIMIT"), "off")
    with (
        RedisServer() as redis,
        procfile_process("timekeeper", redis.url),
        procfile_process("projector", redis.url),
        web_server(redis.url, **off) as (address, _),
    ):
        key = new_key(redis.client)
        public_key = create_public_key(Apps(redis.client), "test", True, 100_000)
        yield {"URL": address, "KEY": key, "PUBLIC_KEY": public_key}
