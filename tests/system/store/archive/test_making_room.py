"""When the jobs process archives, and going sooner for a Redis that is nearly full."""

from contextlib import ExitStack

import pytest

from service.books.model import SNAPSHOT, TABLE
from service.store import keys
from service.store.connection import master_of
from service.store.memory import fullness
from service.store.risks import report_of
from tests.support.processes import RedisServer, eventually, procfile_process
from tests.support.servers import Cluster
from tests.support.services import api_of, new_service, project
from workers.archivist import Archivist

DAY = 86_400


def in_redis(client, tables):
    return [bool(client.exists(keys.stream(table.id))) for table in tables]


def closed_table(api, **options):
    table = api.table(1, **options)
    table.order("close").ok()
    return table


def fill_to(client, share):
    client.config_set("maxmemory", int(client.info("memory")["used_memory"] / share))


@pytest.fixture(autouse=True)
def _no_limit_afterwards(redis):
    yield
    redis.client.config_set("maxmemory", 0)


@pytest.fixture
def week(service, redis, wind):
    """A table that closed on each of seven days, oldest first."""
    api = api_of(service)
    tables = [wind(DAY) and closed_table(api) for _ in range(7)]
    project(redis.client)
    return tables


def test_fullness_is_of_maxmemory_or_else_of_half_the_machine(redis):
    info = redis.client.info("memory")
    of_half = 2 * info["used_memory"] / info["total_system_memory"]
    assert fullness(redis.client) == pytest.approx(of_half, rel=0.1)
    fill_to(redis.client, 0.5)
    assert fullness(redis.client) == pytest.approx(0.5, rel=0.1)


@pytest.mark.parametrize(
    ("memory", "warned"),
    [
        ({"maxmemory": 100}, True),
        ({"maxmemory": 100, "mem_not_counted_for_evict": 20}, False),
        ({"maxmemory": 0, "total_system_memory": 200}, True),
        ({"maxmemory": 0, "total_system_memory": 300}, False),
    ],
)
def test_the_warning_measures_memory_as_the_archiver_does(redis, monkeypatch, memory, warned):
    info = redis.client.info() | {"used_memory": 90, "mem_not_counted_for_evict": 0} | memory
    monkeypatch.setattr(redis.client, "info", lambda *_: info)
    codes = [risk.code for risk in report_of(redis.client).risks]
    assert ("nearly_full" in codes, fullness(redis.client) > 0.8) == (warned, warned)


def test_a_redis_that_will_not_say_is_taken_to_have_room():
    with RedisServer("--rename-command", "INFO", "") as redis:
        assert fullness(redis.client) == 0


def test_with_room_it_looks_every_ten_minutes_for_what_is_old_enough(week, service, redis, wind):
    fill_to(redis.client, 0.5)
    archivist, left = Archivist(service), []
    for seconds in (24 * DAY - 1, 599, 1):
        wind(seconds)
        archivist.look()
        left.append(in_redis(redis.client, week))
    assert left == [[True] * 7, [True] * 7, [False] + [True] * 6]


def test_with_no_archive_it_does_nothing(week, redis, caplog):
    fill_to(redis.client, 0.9)
    Archivist(new_service(redis.url)).look()
    assert (in_redis(redis.client, week), caplog.text) == ([True] * 7, "")


def test_young_tables_go_oldest_first_until_there_is_room(week, service, redis):
    fill_to(redis.client, 0.85)
    moved = []
    for outcome in service.archiver.run(30):
        moved.append(outcome.table_id)
        # These tables are too small to make room. At 65% it goes on, though it would not begin.
        fill_to(redis.client, 0.65 if len(moved) < 4 else 0.5)
    assert moved == [table.id for table in week[:4]]
    fill_to(redis.client, 0.65)
    assert list(service.archiver.run(30)) == []


def test_the_command_goes_sooner_too(week, redis, vingtun):
    fill_to(redis.client, 0.85)
    assert vingtun("archive").output.endswith("Tables archived: 7.\n")


def test_a_table_that_fails_waits_for_the_schedule(week, service, redis, folder, wind, caplog):
    folder.mkdir()
    (folder / f"{week[0].id}.ndjson.gz").write_bytes(b"something else")
    fill_to(redis.client, 0.85)
    archivist, errors = Archivist(service), []
    for seconds in (0, 1, 1, 600):
        wind(seconds)
        archivist.look()
        errors.append(caplog.text.count("It stays in Redis"))
    assert (errors, in_redis(redis.client, week)) == ([1, 1, 1, 2], [True] + [False] * 6)


def test_a_store_that_is_away_is_tried_every_ten_seconds(week, redis, folder, wind, caplog):
    fill_to(redis.client, 0.85)
    archivist = Archivist(new_service(redis.url, VINGTUN_ARCHIVE_URL=f"{folder}/below"))
    for seconds in (0, 9):
        wind(seconds)
        archivist.look()
    assert caplog.text.count("Archiving failed") == 1
    folder.mkdir()
    wind(1)
    archivist.look()
    assert in_redis(redis.client, week) == [False] * 7


def test_one_process_archives_at_a_time_even_at_maxmemory(week, service, redis):
    redis.client.config_set("maxmemory", 1)
    archivist = Archivist(service)
    with service.leases.running("archive") as ours:
        archivist.look()
        assert (ours, in_redis(redis.client, week)) == (True, [True] * 7)
    archivist.look()
    assert in_redis(redis.client, week) == [False] * 7


def test_the_jobs_process_notices_between_its_scheduled_runs(service, redis, folder):
    api = api_of(service)
    young = closed_table(api)
    project(redis.client)
    folder.mkdir()
    folder.chmod(0o755)
    with procfile_process("jobs", redis.url, VINGTUN_ARCHIVE_URL=folder):
        # The first scheduled run has then begun, and its lease shows when it is over.
        eventually(lambda: folder.stat().st_mode & 0o777 == 0o700)
        eventually(lambda: not redis.client.exists(keys.job_running("archive")))
        assert in_redis(redis.client, [young]) == [True]
        redis.client.config_set("maxmemory", 1)
        eventually(lambda: in_redis(redis.client, [young]) == [False])


def test_a_jobs_process_that_starts_at_maxmemory_lets_play_go_on(archive_url):
    with RedisServer() as redis:
        api = api_of(new_service(redis.url, VINGTUN_ARCHIVE_URL=archive_url))
        tables, playing = [closed_table(api) for _ in range(3)], api.table(1)
        project(redis.client)
        # Archiving drops a table's rounds, so this stands in for a long log.
        for table in tables:
            redis.client.hset(TABLE.key_of(table.id), SNAPSHOT, b"x" * 10_000_000)
        redis.client.config_set("maxmemory", 30_000_000)
        assert playing.order("buy_in", player_id="p1", amount=1).status == 503
        with procfile_process("jobs", redis.url, VINGTUN_ARCHIVE_URL=archive_url):
            eventually(lambda: fullness(redis.client) < 0.6)
        assert in_redis(redis.client, tables) == [False, False, True]
        assert (playing.buy()["seq"], tables[0].events()[-1]["type"]) == (3, "table_closed")


def test_on_a_cluster_only_the_full_masters_tables_go(archive_url):
    with ExitStack() as stack:
        service = new_service(Cluster(stack).url, VINGTUN_ARCHIVE_URL=archive_url)
        api, client = api_of(service), service.client
        tables, holders = [], []
        while len(set(holders)) < 2:
            tables.append(closed_table(api))
            holders.append(master_of(client, keys.stream(tables[-1].id)))
        project(client)
        holders[-1].config_set("maxmemory", 1)
        Archivist(service).look()
        assert in_redis(client, tables) == [holder is not holders[-1] for holder in holders]
