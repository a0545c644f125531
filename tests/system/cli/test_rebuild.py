"""`vingtun rebuild`."""

import threading

import pytest

from service.books import rebuilding
from service.books.models.rounds import ROUNDS
from service.store import keys
from tests.support.books import differences, read_models
from tests.support.commands import vingtun
from tests.support.long_games import play_rounds
from tests.support.processes import SECRET, procfile_process
from tests.support.services import api_of, project


def rebuild(redis, *flags):
    return vingtun("rebuild", *flags, REDIS_URL=redis.url, VINGTUN_SECRET_KEY=SECRET)


@pytest.fixture(autouse=True)
def _impatient(monkeypatch):
    """With no projector running, no wait for one can help."""
    monkeypatch.setattr(rebuilding, "PATIENCE_SECONDS", 0)


@pytest.fixture
def table(api, redis):
    table = api.table(3, starting_chips=50)
    while table.view()["seq"] < 260:
        play_rounds(table, 1, seed=table.view()["seq"])
        project(redis.client)
    return table


def test_check_finds_and_rebuild_corrects(table, redis):
    sound = read_models(redis.client)
    assert rebuild(redis, "--check").stdout == "Tables: 1 compared, 0 differ from their logs.\n"
    redis.client.hset(ROUNDS.key_of(table.id), "2", "nonsense")
    damaged, checked = read_models(redis.client), rebuild(redis, "--check")
    assert (checked.returncode, read_models(redis.client)) == (1, damaged)
    assert f"{table.id}: The index of rounds: 1 row differs from the log." in checked.stdout
    assert (rebuild(redis).returncode, read_models(redis.client)) == (0, sound)
    assert rebuild(redis, "--check").returncode == 0


def test_each_key_is_put_right_when_it_is_lost_padded_or_overwritten(table, service, redis):
    sound, client = read_models(redis.client), redis.client

    def pad(key):
        extra = f"1700000000000.{table.id}.0000000001"
        client.hset(key, "99", "x") if client.type(key) == b"hash" else client.zadd(key, {extra: 0})

    one_of_each_kind = {key.split(":")[3]: key for key in sound}
    assert len(one_of_each_kind) == 10
    for key in one_of_each_kind.values():
        for damage in (client.delete, pad, lambda key: client.set(key, "x")):
            damage(key)
            assert differences(service, repair=False)
            assert differences(service, repair=True)
            assert read_models(redis.client) == sound


def test_half_rebuilt_books_are_never_served_and_play_goes_on(api, table, service, redis):
    others = [api.table(1, starting_chips=5) for _ in range(5)]
    project(redis.client)
    whole = api.get("/v1/ledger/entries").ok()
    redis.client.delete(*read_models(redis.client))
    for _ in service.reconciler.everything(repair=True):
        assert api.get("/v1/ledger/entries").problem == (503, "projection_behind")
        assert not api.get("/v1/tables").ok()["up_to_date"]
        assert others[0].view()["seats"][0]["balance"] == 5
    assert api.get("/v1/ledger/entries").ok() == whole


def test_it_works_with_no_projector_at_all(api, service):
    table = api.table(1, starting_chips=5)
    assert differences(service, repair=True)
    assert len(api.get("/v1/ledger/entries").ok()["entries"]) == 1
    assert table.get("/ledger").ok()["as_of_seq"] == 3


def test_live_tables_show_no_false_difference_and_end_exact(
    api, table, service, redis, monkeypatch
):
    # On a busy machine the projector can take many seconds just to start.
    monkeypatch.setattr(rebuilding, "PATIENCE_SECONDS", 60)
    stop = threading.Event()

    def play():
        while not stop.is_set():
            play_rounds(table, 1)
            api.table(1)

    with procfile_process("projector", redis.url):
        player = threading.Thread(target=play)
        player.start()
        try:
            assert [differences(service, repair) for repair in (False, True, False)] == [[]] * 3
            redis.client.delete(ROUNDS.key_of(table.id))
            assert differences(service, repair=True)
        finally:
            stop.set()
            player.join()
        assert differences(service, repair=False) == []
    rebuilt = read_models(redis.client)
    redis.client.delete(*redis.client.keys("*:books:*"))
    project(redis.client)
    assert read_models(redis.client) == rebuilt


@pytest.mark.parametrize("lost", [slice(-3, None), slice(10, 12)], ids=["its end", "its middle"])
def test_a_damaged_log_keeps_its_rows_and_closes_its_apps_books(api, table, service, redis, lost):
    other, stream = api_of(service, "other"), keys.stream(table.id)
    other.table(1, starting_chips=5)
    project(redis.client)
    sound, backup = read_models(redis.client), redis.client.dump(stream)
    redis.client.xdel(stream, *(entry_id for entry_id, _ in redis.client.xrange(stream)[lost]))
    result = rebuild(redis)
    assert (result.returncode, f"{table.id}: Its log cannot be read" in result.stdout) == (1, True)
    assert read_models(redis.client) == sound
    refused = api.get("/v1/ledger/entries")
    assert (refused.status, table.id in refused.json["detail"]) == (503, True)
    assert other.get("/v1/ledger/entries").status == 200
    redis.client.restore(stream, 0, backup, replace=True)
    assert differences(service, repair=True) == []
    assert api.get("/v1/ledger/entries").status == 200


def test_a_missing_round_or_an_unfinished_rebuild_is_said_so(table, service, redis):
    redis.client.set(keys.REBUILDING, 1)
    assert differences(service, repair=False) == ["A rebuild was left unfinished."]
    redis.client.hdel(ROUNDS.key_of(table.id), "1")
    assert "vingtun rebuild" in table.get("/rounds").json["detail"]
