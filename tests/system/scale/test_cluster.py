"""A real cluster of three masters."""

from contextlib import ExitStack, suppress

import pytest
from redis.crc import key_slot
from redis.exceptions import MovedError

from service.api.app import create_app
from service.store import keys
from service.store.connection import connect
from tests.api.books.figures import in_room, report
from tests.support.api import Api
from tests.support.commands import vingtun
from tests.support.processes import SECRET, eventually, free_port
from tests.support.rooms import Player, audited, play_round, put_room, put_stacked_room, work
from tests.support.servers import TCP_OPTIONS, Cluster
from tests.support.services import api_of, new_service, project
from tests.system.scale.traffic import traffic


@pytest.fixture(scope="module")
def cluster():
    with ExitStack() as stack:
        yield Cluster(stack)


def slot_of(table):
    return key_slot(keys.stream(table.id).encode())


def test_play_goes_on_through_a_resharding_and_a_failover(cluster, redis):
    with traffic(cluster.url, 4, VINGTUN_QUEUE_URL=redis.url) as play:
        play.go_on()
        table = play.players[0].table

        def half_way():
            assert table.order("pause").problem == (503, "unavailable")

        cluster.move(slot_of(table), half_way)
        cluster.move(key_slot(keys.APPS.encode()), lambda: None)
        play.go_on()

        fallen = cluster.holder_of(slot_of(table))
        fallen.kill()
        others = [node for node in cluster.nodes if node is not fallen]
        eventually(lambda: sum(node.is_master for node in others) == 3)
        fallen.start()
        play.go_on()
        eventually(lambda: not fallen.is_master)


def test_a_client_of_a_cluster_reports_its_pages(cluster):
    eventually(cluster.is_whole)
    pages = []
    client = connect(cluster.url, on_progress=pages.append)
    for key in "ab":
        client.zadd(key, dict.fromkeys("xyz", 0))
    client.zrange("a", 0, -1)
    client.pipeline(transaction=False).zrange("a", 0, -1).zrange("b", 0, 0).execute()
    client.delete("a", "b")
    assert pages == [3, 4]


def test_every_master_takes_tables_and_is_asked_for_its_risks(cluster, wind):
    eventually(cluster.is_whole)
    api = api_of(new_service(cluster.url), "spread")
    careless = cluster.masters[-1].client
    careless.config_set("maxmemory-policy", "allkeys-lru")
    refused = api.get("/readyz")
    careless.config_set("maxmemory-policy", "noeviction")
    assert (refused.status, "noeviction" in refused.json["detail"]) == (503, True)
    wind(1)
    holders = {cluster.holder_of(slot_of(api.table(1))) for _ in range(60)}
    assert len(holders) == 3


def test_a_master_whose_replica_is_down_takes_no_writes_and_the_others_do(cluster, wind):
    eventually(cluster.is_whole)
    api = api_of(new_service(cluster.url), "short")
    by_master = {}
    while len(by_master) < 2:
        table = api.table(1)
        by_master[cluster.holder_of(slot_of(table))] = table
    (master, stopped), (_, other) = by_master.items()
    port = master.client.info("replication")["slave0"]["port"]
    [replica] = [node for node in cluster.nodes if node.port == port]
    replica.kill()
    try:
        eventually(lambda: master.client.info("replication")["connected_slaves"] == 0)
        wind(1)
        # A process that never saw the replica knows of it too.
        for each in (api, Api(create_app(new_service(cluster.url)), api.key)):
            assert stopped.via(each).order("pause").problem == (503, "unavailable")
            assert "0 of the 1 replicas" in each.get("/readyz").json["detail"]
        assert (stopped.view()["seq"], other.buy()["seq"]) == (2, 3)
    finally:
        replica.start()


def test_the_options_that_a_cluster_takes_work(cluster):
    eventually(cluster.is_whole)
    assert api_of(new_service(f"{cluster.url}?{TCP_OPTIONS}"), "options").table(1).buy()["seq"] == 3


def test_the_daily_report_and_a_rooms_lobby_span_the_masters(cluster):
    eventually(cluster.is_whole)
    service = new_service(cluster.url)
    api, client = api_of(service, "figures"), service.client
    for _ in range(8):
        in_room(api.table(1, starting_chips=5), client, "main")
    for lost in (
        list,
        lambda: [key for it in cluster.masters for key in it.client.keys("*:books:*")],
    ):
        for key in lost():
            client.delete(key)
        project(client)
        assert sum(it["bought_in"] for it in report(api)) == 40
        assert len(api.get("/v1/tables?room=main&status=waiting,paused").ok()["tables"]) == 8


def test_players_their_limits_and_their_moves_span_the_masters(cluster):
    eventually(cluster.is_whole)
    service = new_service(cluster.url)
    api = api_of(service, "card-room")
    put_stacked_room(api, "T T | 9 8")
    put_room(api, "duel", {"max_seats": 2}, game="rotating_bank").ok()
    a, b, c, d = players = [Player.new(api, it, name=f"Sam {it}") for it in "abcd"]
    for player in players:
        player.sit("duel")
    for idler in (b, d):
        idler.sit("duel").act("me", "sit_out").ok()
    assert [it.join("duel", move_only=True).status for it in (a, c, a)] == [200, 201, 201]

    play_round(b, service)
    assert eventually(lambda: work(service) or b.get("/wallet")["in_play"] == 210)
    assert api.get("/v1/players?q=sam").ok()["players"][0]["player_id"] == "b"
    api.call("PUT", "/v1/players/d/limits", body={"blocked_until": "2100-01-01"}).ok()
    d.adjust(-1000, "paid-out").ok()
    project(service.client)
    api.call("DELETE", "/v1/players/d").ok()
    assert [it["rank"] for it in api.get("/v1/leaderboard").ok()["players"]] == [1, 2, 2]
    assert len(api.get("/v1/wallets/entries?reason=adjustment").ok()["entries"]) == 5
    audit = audited(api, service)
    assert (audit["wallets"]["mismatches"], api.get("/v1/audits").ok()["audits"]) == (0, [audit])


def test_a_process_that_gets_only_probes_is_ready_again_after_a_failover(cluster):
    eventually(cluster.is_whole)
    api = Api(create_app(new_service(cluster.url)), "")
    api.get("/readyz", "").ok()
    # Not the master that is asked whether Redis answers.
    fallen = next(node for node in cluster.masters if not _serves(node, "vingtun"))
    fallen.kill()
    try:
        others = [node for node in cluster.nodes if node is not fallen]
        eventually(lambda: sum(node.is_master for node in others) == 3)
        eventually(lambda: all(b"cluster_state:ok" in it.do("CLUSTER INFO") for it in others))
        eventually(lambda: api.get("/readyz", "").status == 200, seconds=15)
    finally:
        fallen.start()


def _serves(node, key):
    with suppress(MovedError):
        return node.client.exists(key) == 0


def test_a_cluster_that_is_away_is_a_503(redis):
    key = api_of(new_service(redis.url)).key
    service = new_service(f"redis+cluster://127.0.0.1:{free_port()}")
    api = Api(create_app(service), key)
    assert [api.get(path).status for path in ("/healthz", "/readyz", "/v1/tables")] == [
        200,
        503,
        503,
    ]


def test_the_queue_needs_a_redis_of_its_own(cluster):
    refused = vingtun("up", REDIS_URL=cluster.url, VINGTUN_SECRET_KEY=SECRET)
    assert (refused.returncode, "VINGTUN_QUEUE_URL" in refused.stderr) == (1, True)
