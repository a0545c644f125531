"""Sentinel, waiting for a replica, and Valkey."""

import time

import pytest

from service.settings import SetupError
from service.store import durability
from service.store.connection import connect
from tests.support.processes import DURABLE, RedisServer, eventually, patiently, procfile_process
from tests.support.programs import program
from tests.support.receiver import receiver
from tests.support.rooms import Player, put_room
from tests.support.servers import TCP_OPTIONS, hand_over, replicated, sentinel
from tests.support.services import api_of, new_service
from tests.system.scale.traffic import traffic
from workers.sweeper import Sweeper

BUY_IN = {"type": "buy_in", "player_id": "p1", "amount": 5, "reference": "order-1"}


def test_play_goes_on_behind_sentinel_through_a_failover():
    with (
        replicated(2) as (master, *others),
        sentinel(master) as url,
        traffic(url, 2) as play,
    ):
        play.go_on()
        master.kill()
        eventually(lambda: any(node.is_master for node in others))
        play.go_on()


def test_a_master_that_sentinel_has_replaced_is_left_though_it_still_takes_writes():
    with replicated(1) as (master, replica), sentinel(master) as url:
        service = new_service(url, VINGTUN_WAIT_REPLICAS="0")
        table = api_of(service).table(1)
        eventually(lambda: replica.client.dbsize() == master.client.dbsize())
        hand_over(url)
        eventually(lambda: service.client.info()["tcp_port"] == replica.port)
        assert master.is_master
        answered = table.buy()
        assert table.via(api_of(new_service(replica.url))).view()["hash"] == answered["hash"]


def test_jobs_go_on_when_the_master_of_their_queue_hangs():
    private = {"VINGTUN_WEBHOOK_ALLOW_PRIVATE": "on"}
    with (
        replicated(2) as (master, *others),
        sentinel(master) as url,
        receiver() as hooked,
        procfile_process("jobs", url, **private),
    ):
        api = api_of(new_service(url, **private))
        api.post("/v1/webhooks", {"url": hooked.url}).ok()
        table = api.table(1, credit_limit=None)
        eventually(lambda: hooked.received)
        # Until the worker is waiting for its next job.
        time.sleep(2)
        master.hang()
        eventually(lambda: any(node.is_master for node in others))
        [event] = patiently(lambda: table.post("/actions", BUY_IN, idempotency_key="once")).ok()[
            "events"
        ]
        eventually(lambda: any(it.event["hash"] == event["hash"] for it in hooked.received))


def test_both_games_are_played_on_valkey():
    with RedisServer(*DURABLE, program=program("valkey-server")) as valkey:
        assert valkey.client.info()["server_name"] == "valkey"
        with traffic(valkey.url, 2) as play:
            play.go_on()
            assert play.players[0].table.api.get("/readyz").ok()["status"] == "ok"


def test_nothing_is_acknowledged_until_a_replica_has_it(monkeypatch, wind):
    """The clock is stopped, so the process has not yet noticed that the replica is gone."""
    with replicated(1) as (master, replica):
        api = api_of(new_service(master.url))
        table = api.table(1, credit_limit=None)
        replica.kill()
        with monkeypatch.context() as patch:
            # The first try, its repeat, and the refusal that a wallet takes as proof.
            for idempotency_key in ("first", "first", "second"):
                answer = table.post("/actions", BUY_IN, idempotency_key=idempotency_key)
                assert answer.problem == (503, "unavailable")
                # The real wait has now been shown to end before the connection's own limit.
                patch.setattr(durability, "_WAIT_MILLIS", 20)
        replica.start()
        eventually(lambda: replica.in_step)
        answered = table.post("/actions", BUY_IN, idempotency_key="first").ok()["table"]
        master.kill()
        replica.do("REPLICAOF NO ONE")
        survivor = table.via(api_of(new_service(replica.url))).view()
        assert (survivor["hash"], survivor["seats"][0]["balance"]) == (answered["hash"], 5)


def test_no_chip_crosses_between_a_wallet_and_a_table_until_a_replica_has_it(monkeypatch, wind):
    with replicated(1) as (master, replica):
        service = new_service(master.url)
        api = api_of(service)
        put_room(api).ok()
        ann, bob, cyd = (Player.new(api, name) for name in ("ann", "bob", "cyd"))
        table, _ = ann.sit(), bob.sit()
        bobs_token = bob.join().json["token"]

        def top_up():
            body = {"type": "buy_in", "amount": 5}
            return table.post("/actions", body, "me", idempotency_key="once")

        def seats():
            return {it["player_id"]: it["balance"] for it in table.view()["seats"]}

        replica.kill()
        with monkeypatch.context() as patch:
            patch.setattr(durability, "_WAIT_MILLIS", 20)
            for answer in (top_up(), top_up(), cyd.join()):
                assert answer.problem == (503, "unavailable")
            assert table.post("/actions", {"type": "leave"}, bobs_token).status == 503
            Sweeper(service).step()
            assert seats() == {"ann": 100}
            assert [it.wallet() for it in (ann, bob, cyd)] == [(895, 105), (900, 100), (1000, 0)]
        replica.start()
        eventually(lambda: replica.in_step)
        assert (patiently(top_up).status, patiently(cyd.join).status) == (200, 201)
        assert seats() == {"ann": 105, "cyd": 100}
        assert [it.wallet() for it in (ann, bob, cyd)] == [(895, 105), (1000, 0), (900, 100)]


def test_the_options_that_sentinel_takes_work():
    with replicated(1) as (master, _), sentinel(master) as url:
        assert api_of(new_service(f"{url}&{TCP_OPTIONS}")).table(1).buy()["seq"] == 3


@pytest.mark.parametrize(
    ("url", "advice"),
    [
        ("redis://:hunter/2@127.0.0.1", "percent-encode"),
        ("redis://:1/hunter@127.0.0.1", "percent-encode"),
        ("redis://:1#hunter@127.0.0.1", "percent-encode"),
        ("redis://:1?hunter@127.0.0.1", "percent-encode"),
        ("redis://:hunter@127.0.0.1/db1", "database"),
        ("redis://:hunter@127.0.0.1?ssl", "options"),
        ("redis://:hunter@127.0.0.1?socket_timeout=inf", "at most 86,400"),
        ("redis://:hunter@127.0.0.1?socket_read_size=99999999999999", "at most"),
        ("redis+sentinel://:hunter@127.0.0.1/main/db1", "database"),
        ("redis+cluster://:hunter@127.0.0.1/1", "only database 0"),
        ("redis+cluster://:hunter@127.0.0.1:7000,127.0.0.1:port", "ports"),
        ("redis://:hunter@127.0.0.1?pasword=hunter", "no option 'pasword'"),
        ("redis+cluster://:hunter@127.0.0.1?typo=1", "no option 'typo'"),
        ("redis+sentinel://:hunter@127.0.0.1:26379", "master's name"),
    ],
)
def test_a_bad_url_is_explained_without_its_password(url, advice):
    with pytest.raises(SetupError, match=advice) as raised:
        connect(url)
    assert "hunter" not in str(raised.value)
