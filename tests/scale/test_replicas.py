"""Sentinel, waiting for a replica, and Valkey."""

import pytest

from service.settings import SetupError
from service.store.connection import connect
from tests.scale.servers import replicated, sentinel
from tests.scale.traffic import traffic
from tests.support.processes import DURABLE, RedisServer, eventually
from tests.support.programs import program
from tests.support.services import api_of, new_service

BUY_IN = {"type": "buy_in", "player_id": "p1", "amount": 5, "reference": "order-1"}


def test_play_goes_on_behind_sentinel_through_a_failover():
    with (
        replicated(2) as (master, *replicas),
        sentinel(master) as url,
        traffic(url, 2, VINGTUN_WAIT_REPLICAS=1) as play,
    ):
        play.go_on()
        master.kill()
        eventually(lambda: any(node.is_master for node in replicas))
        play.go_on()


def test_both_games_are_played_on_valkey():
    with RedisServer(*DURABLE, program=program("valkey-server")) as valkey:
        assert valkey.client.info()["server_name"] == "valkey"
        with traffic(valkey.url, 2) as play:
            play.go_on()
            assert play.players[0].table.api.get("/readyz").ok()["status"] == "ok"


def test_nothing_is_acknowledged_until_a_replica_has_it():
    with replicated(1) as (master, replica):
        table = api_of(new_service(master.url, VINGTUN_WAIT_REPLICAS="1")).table(1)
        replica.kill()
        # The first try, its repeat, and the refusal that a wallet takes as proof.
        for once in ("first", "first", "second"):
            assert table.post("/actions", BUY_IN, once=once).problem == (503, "unavailable")
        replica.start()
        eventually(lambda: replica.in_step)
        answered = table.post("/actions", BUY_IN, once="first").ok()["table"]
        master.kill()
        replica.do("REPLICAOF NO ONE")
        survivor = table.via(api_of(new_service(replica.url))).view()
        assert (survivor["hash"], survivor["seats"][0]["balance"]) == (answered["hash"], 5)


@pytest.mark.parametrize(
    ("url", "advice"),
    [
        ("redis://:hunter/2@127.0.0.1", "percent-encode"),
        ("redis+cluster://:hunter@127.0.0.1:7000,127.0.0.1:port", "ports"),
        ("redis+sentinel://:hunter@127.0.0.1:26379", "master's name"),
    ],
)
def test_a_bad_url_is_explained_without_its_password(url, advice):
    with pytest.raises(SetupError, match=advice) as raised:
        connect(url)
    assert "hunter" not in str(raised.value)
