"""What the Python client keeps: guests, pins and receipts, and how much of them."""

import json
import stat

import pytest

from tests.api.client.playing import (
    FAIR,
    Wire,
    at_round,
    kinds_of_mark,
    play_until,
    public_key,
    started,
)
from tests.support.processes import losing_writes
from tests.support.rooms import Player, put_room
from tests.support.services import after_rotation, api_of, new_service, project
from vingtun_client import Cheating, FileStore, MemoryStore, VingtunError, records, routes, witness

NEW_SECRET = "another-secret-that-only-tests-use"


def test_a_guest_is_kept_by_app_and_name_in_a_file_for_its_owner(service, wire, tmp_path):
    keys = [public_key(service.client, app) for app in ("test", "test", "other")]
    ann, bob, again, elsewhere = (
        wire.device(FileStore()).guest(keys[key], name).id
        for key, name in ((0, "Ann"), (0, "Bob"), (1, "Ann"), (2, "Ann"))
    )
    assert (ann, len({ann, bob, elsewhere})) == (again, 3)
    [file] = (tmp_path / "state/vingtun").iterdir()
    assert [stat.S_IMODE(it.stat().st_mode) for it in (file, file.parent)] == [0o600, 0o700]


def test_two_processes_that_race_to_make_a_guest_get_one(service, wire):
    key, store, ids = public_key(service.client, "test"), MemoryStore(), []
    wire.mishaps["/v1/guests"] = lambda forward: (
        ids.append(wire.device(store).guest(key).id) or forward()
    )
    assert [wire.device(store).guest(key).id] == ids


def test_a_player_has_a_wallet_rooms_a_rank_and_games(api, service, wire):
    put_room(api, buy_in={"default": 100}).ok()
    guest = wire.device().guest(public_key(service.client, "test"), "Ann")
    player = wire.device().player(f"{guest.token}\r\n")
    seat = player.join("main", buy_in=300)
    assert (player.id, player.wallet()["at_tables"]) == (guest.id, 300)
    project(service.client)
    assert player.games() == [{"table_id": seat.table_id, "seat": 1, "room": "main"}]
    Player.new(api, "bob", name="Bob")
    assert [it["name"] for it in player.rooms() + player.leaderboard()] == ["main", "Bob"]
    assert seat.view["you"]["key"] == seat.public_key is not None


def test_a_service_that_was_reset_gives_a_new_guest_with_new_pins(api, service, redis, wire):
    put_room(api).ok()
    device = wire.device()
    before = device.guest(public_key(service.client, "test"), "Ann")
    before.join("main")
    redis.client.flushall()
    wire.api = api_of(new_service(redis.url, VINGTUN_SECRET_KEY=NEW_SECRET))
    put_room(wire.api).ok()
    after = device.guest(public_key(service.client, "test"), "Ann")
    assert after.id != before.id
    assert after.join("main").verify()["signature"] == "pinned"
    assert before.token in "".join(device.store.texts.values())


def test_a_guest_comes_back_with_the_data_that_it_was_made_in(redis, service, wire):
    key, device, ids = public_key(service.client, "test"), wire.device(), []
    backups = [{name: redis.client.dump(name) for name in redis.client.keys("*")}] * 2
    for which in (0, 1, 0, 1, 0):
        redis.client.flushall()
        for name, value in backups[which].items():
            redis.client.restore(name, 0, value)
        wire.api = api_of(new_service(redis.url))
        ids.append(device.guest(key, "Ann").id)
        backups[which] = {name: redis.client.dump(name) for name in redis.client.keys("*")}
    assert ids[0] == ids[2] == ids[4] != ids[1] == ids[3]


def test_a_new_signing_key_must_be_trusted(api, redis, wire):
    table, device = started(api, **FAIR), wire.device()
    seat = device.seat(table.id, table.tokens[1])
    old = {"VINGTUN_OLD_SECRET_KEYS": "a-secret-that-only-tests-use"}
    wire.api = api_of(after_rotation(redis.url, NEW_SECRET, **old))
    with pytest.raises(VingtunError, match="untrusted_key") as caught:
        seat.refresh()
    device.trust(caught.value.problem["key"])
    play_until(at_round(2), seat)
    assert seat.verify()["rounds_protected"] == 1


@pytest.mark.parametrize("restarts", [False, True])
@pytest.mark.parametrize("goes_further", [False, True])
def test_lost_history_is_reported_once_and_play_goes_on(api, redis, wire, restarts, goes_further):
    table, store = started(api, **FAIR), MemoryStore()
    seat = wire.seat(table, store=store)
    with losing_writes(redis):
        play_until(at_round(2), seat)
    lost = seat.view["receipt"]
    if goes_further:
        play_until(at_round(4), Wire(api).seat(table))
    look = (
        (lambda: wire.seat(table, store=store)) if restarts else (lambda: seat.refresh() and seat)
    )
    with pytest.raises(VingtunError, match="history_changed") as caught:
        look()
    assert not isinstance(caught.value, Cheating)
    assert caught.value.problem["receipts"] == [lost, table.view()["receipt"]]
    play_until(at_round(6), seat := look())
    assert seat.verify()["fault"]["check"] == "fork"


def test_a_share_is_never_opened_for_a_second_commitment(api, redis, wire):
    table = started(api, 2, **FAIR)
    seat = wire.seat(table)
    seat.act("stake", amount=10)
    with losing_writes(redis):
        table.act(2, "pass").ok()
        seat.refresh()
    table.act(2, "pass").ok()
    with pytest.raises(VingtunError, match="history_changed"):
        seat.refresh()
    assert seat.refresh()["waiting_on"][0]["kind"] == "cut"
    assert len(wire.sent("cut")) == 1


@pytest.mark.parametrize(
    ("game", "options"), [("rotating_bank", {"signed_moves": True}), ("permanent_bank", FAIR)]
)
def test_a_latecomer_reads_only_the_round_in_hand(api, wire, monkeypatch, game, options):
    monkeypatch.setattr(witness, "PAGE", 10)
    monkeypatch.setattr(routes, "PAGE", 10)
    table = started(api, 3, game, **options)
    seats = [wire.seat(table, number) for number in (1, 2, 3)]
    # Someone leaves with a debt, which comes back with them.
    view = play_until(lambda view: min(it["balance"] for it in view["seats"]) < 0, *seats)
    debtor = min(view["seats"], key=lambda it: it["balance"])
    seats.pop(debtor["seat"] - 1).leave()
    play_until(at_round(view["round"] + 3), *seats)
    late = Wire(api)
    watcher = late.device().seat(table.id, table.watch_token)
    reads = [int(it.url.params["after"]) for it in late.calls if "after" in it.url.params]
    assert min(filter(None, reads)) >= table.events(kind="round_opened")[-1]["seq"] - 10
    table.seat(player_id=debtor["player_id"])
    seats.append(late.seat(table, debtor["seat"]))
    play_until(at_round(view["round"] + 7), watcher, *seats)
    assert (watcher.verify()["fault"], watcher.public_key) == (None, None)


def test_the_store_grows_with_neither_rounds_nor_tables(api, wire, monkeypatch):
    store = MemoryStore()
    seat = wire.seat(started(api, **FAIR), store=store)
    key, sizes = seat.public_key, []
    for number in (2, 20):
        play_until(at_round(number), seat)
        sizes.append(sum(map(len, store.texts.values())))
    assert max(sizes) < 1000
    monkeypatch.setattr(records, "_MOST_TABLES", 3)
    for _ in range(4):
        wire.seat(started(api, **FAIR), store=store)
    assert max(len(json.loads(it).get("tables", ())) for it in store.texts.values()) == 3
    # What was forgotten about the first table is not held against the house.
    report = seat.verify()
    assert (seat.public_key, report["rounds_protected"], kinds_of_mark(report)) == (key, 19, set())
