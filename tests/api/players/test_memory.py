"""What a guest costs in Redis."""

import pytest

from service.auth.api_keys import create_public_key
from tests.support.processes import DURABLE, RedisServer
from tests.support.programs import program
from tests.support.services import api_of, new_service


@pytest.mark.parametrize("server", ["redis-server", "valkey-server"])
def test_a_guest_who_never_plays_takes_under_2_kb_with_the_default_settings(server):
    with RedisServer(*DURABLE, program=program(server)) as redis:
        service = new_service(redis.url, VINGTUN_RATE_LIMIT="off")
        api, key = api_of(service), create_public_key(service.apps, "test", True, 1000)

        def used_after_guests(count):
            for _ in range(count):
                api.post("/v1/guests", {"name": "A player"}, key).ok()
            return redis.client.info("memory")["used_memory"]

        before = used_after_guests(100)
        assert (used_after_guests(400) - before) / 400 < 2000
        assert redis.client.keys("*:scratch") == []
