"""Finding players, and erasing one."""

import random
import uuid
from urllib.parse import quote

import pytest

from service.auth.api_keys import create_public_key
from service.players.listing import words_of
from service.players.wallet_state import Owner
from service.rooms.seating import Seater
from tests.support.rooms import (
    Player,
    audited,
    before,
    play_round,
    put_room,
    put_stacked_room,
    work,
)
from tests.support.services import api_of, project


def found(api, query="", limit=200):
    ids, cursor = [], ""
    while cursor is not None:
        page = api.get(f"/v1/players?q={quote(query)}&limit={limit}{cursor}").ok()
        ids += [it["player_id"] for it in page["players"]]
        cursor = page["next_cursor"] and f"&cursor={page['next_cursor']}"
    return ids


@pytest.mark.parametrize(
    ("name", "finds", "misses"),
    [
        ("Zoë de la Cruz", ["zoe", "ZOË", "cru", "la", " cruz  zo ", "Zoe\u0308"], ["oe", "zoe x"]),
        ("Søren Łaska-Weiß", ["soren", "lask", "WEISS", "laska-wei"], ["ren"]),
        ("O\u2019Brien", ["o'b", "brien"], ["rien"]),
        ("İpek Ayşe", ["ipek", "ayse"], []),
        ("Ольга 王小明", ["ОЛЬ", "王小"], ["小明"]),
        ("🎲Sam_99", ["sam", "🎲", "99", "s*"], ["*", "[", "\u200b"]),
        ("???", ["?"], ["!"]),
    ],
)
def test_any_word_of_a_name_is_found_by_its_start(api, name, finds, misses):
    Player.new(api, "p1", 0, name=name), Player.new(api, "p2", 0, name="Other")
    assert [it for it in finds if found(api, it) != ["p1"]] == []
    assert [it for it in misses if found(api, it)] == []


def test_it_has_those_with_a_wallet_a_token_or_a_past_seat_and_no_others(api, service, wind):
    Player(api, "wallet", "").adjust(5, "r").ok()
    wind(1)
    Player.new(api, "token", 0)
    wind(1)
    table = api.table()
    table.seat(player_id="seat", name="Sam Seated"), table.seat(bot="basic", name="Sam Bot")
    table.order("close").ok()
    api.call("PUT", "/v1/players/typo/limits", body={"daily_loss_limit": 5}).ok()
    Player.new(api_of(service, app="other"), "alien", name="Sam Alien")
    work(service)
    assert found(api) == ["seat", "token", "wallet"]
    assert (found(api, "wallet"), found(api, "wall")) == (["wallet"], [])
    assert api.get("/v1/players?q=sam").ok()["players"] == [
        {"player_id": "seat", "name": "Sam Seated", "chips": 0, "last_played_at": None}
        | {"limits": {"blocked_until": None, "daily_loss_limit": None}}
    ]


def test_the_latest_to_play_comes_first(api, service, wind):
    put_stacked_room(api, "T T | 9 8")
    first, second, _ = (Player.new(api, f"sam{n}", name=f"Sam {n}") for n in range(3))
    for player in (second, first):
        wind(60)
        table = play_round(player, service)
    [latest, *_] = api.get("/v1/players?q=sam").ok()["players"]
    assert (found(api, "sam"), latest["chips"]) == (["sam0", "sam1", "sam2"], 1010)
    assert latest["last_played_at"] == table.events(kind="hand_settled")[0]["at"]


def crowd(service, count, luck):
    """Players by id, latest first. Times repeat, and all the Olds are at the end."""
    names, times = {}, {}
    for n in range(count):
        owner = Owner("test", f"p{n}")
        names[f"p{n}"] = name = "Old" if n % 3 == 0 else f"{luck.choice(['Sam', 'Sara'])} N{n}"
        times[f"p{n}"] = at = luck.randrange(1, 40) + (name != "Old") * 100
        service.players.note_sighting(owner, at, True, name)
    return {it: names[it] for it in sorted(names, key=lambda it: (times[it], it), reverse=True)}


def test_pages_are_whole_and_in_order_however_many_match(api, service):
    names = crowd(service, 400, random.Random(1))
    for query in ("", "s", "sam", "old", "n1", "n11", "sara n2", "p7", "nobody"):
        wanted = [
            player_id
            for player_id, name in names.items()
            if player_id == query
            or all(any(it.startswith(start) for it in words_of(name)) for start in query.split())
        ]
        assert found(api, query, limit=17) == wanted, query


@pytest.mark.parametrize("query", ["", "s", "zed"])
def test_a_search_reads_hardly_more_among_ten_times_the_players(api, service, query):
    def bytes_read():
        start = service.client.info("stats")["total_net_output_bytes"]
        assert api.get(f"/v1/players?q={query}&limit=5").ok()["players"]
        return service.client.info("stats")["total_net_output_bytes"] - start

    Player.new(api, "zed", name="Zed")
    crowd(service, 120, random.Random(2))
    few = bytes_read()
    crowd(service, 1200, random.Random(2))
    assert bytes_read() < 1.3 * few


def test_an_erased_name_cannot_be_found_even_if_its_seat_is_swept_later(api, service, wind):
    Player.new(api, "own", name="Sam One")
    api.table().seat(player_id="seated", name="Sam Two")
    project(service.client)
    for player_id in ("own", "seated"):
        api.call("DELETE", f"/v1/players/{player_id}/name").ok()
    work(service)
    assert (found(api, "sam"), sorted(found(api))) == ([], ["own", "seated"])
    assert service.client.keys("*:player_words:*") == []


def test_erasing_needs_no_seat_and_no_chips_and_keeps_the_books_and_a_block(api, service, wind):
    def erase():
        project(service.client)
        return api.call("DELETE", "/v1/players/ann")

    put_stacked_room(api, "T T | 9 8")
    ann = Player.new(api, "ann", name="Ann Lee")
    table = play_round(ann, service)
    assert table.id in erase().json["detail"]
    table.play("1 leave")
    assert (erase().problem, found(api, "lee")) == ((409, "player_in_use"), ["ann"])
    assert "1,010 chips" in erase().json["detail"]
    ann.adjust(-1010, "paid-out").ok()
    limits = api.call("PUT", "/v1/players/ann/limits", body={"blocked_until": "2100-01-01"}).ok()
    assert (erase().status, erase().status) == (204, 204)
    work(service)
    assert (found(api), found(api, "ann"), api.get("/v1/leaderboard").ok()["players"]) == ([],) * 3
    assert api.get("/v1/players/me", ann.token).status == 401
    player = api.get("/v1/players/ann").ok()
    assert (player["name"], player["rank"], player["limits"]) == (None, None, limits)
    assert "Ann Lee" not in table.get("/ledger").text
    assert len(api.get("/v1/players/ann/wallet/entries").ok()["entries"]) == 4
    assert audited(api, service)["wallets"]["mismatches"] == 0

    ann.adjust(5, "back").ok()
    assert (found(api), api.get("/v1/players/ann").ok()["rank"]) == (["ann"], 1)
    assert audited(api, service)["wallets"]["mismatches"] == 0


def test_play_that_is_swept_after_an_erasure_does_not_list_a_guest_again(api, service):
    guest = api.post("/v1/guests", {}, create_public_key(service.apps, "test", True, 0)).ok()
    table = api.table(
        game="permanent_bank", auto_cut=True, stacked_packs=[["3C", "TC", "TD", "9C", "8C"]]
    )
    table.seat(player_id=guest["player_id"], name="Gus")
    table.play("1 start, 1 stake 10, 1 stand, 1 leave")
    project(service.client)
    api.call("DELETE", f"/v1/players/{guest['player_id']}").ok()
    work(service)
    assert found(api) == []


def test_a_join_that_races_with_an_erasure_keeps_no_name(api, service, wind, monkeypatch):
    def erase():
        api.call("DELETE", "/v1/players/ann/name").ok()
        wind(0.01)

    put_room(api)
    ann = Player.new(api, "ann", name="Ann Lee")
    before(monkeypatch, Seater, "seat", erase)
    table = ann.sit()
    work(service)
    assert (found(api, "lee"), table.view()["seats"][0]["name"]) == ([], None)
    ann.sit(name="Ann Ray")
    work(service)
    assert (found(api, "ray"), table.view()["seats"][0]["name"]) == (["ann"], "Ann Ray")


@pytest.mark.parametrize("erased", ["", "/name"])
@pytest.mark.parametrize("path", ["/v1/guests", "/v1/players/gus/token"])
def test_a_repeated_request_does_not_undo_an_erasure(api, service, path, erased):
    who = create_public_key(service.apps, "test", True, 0) if "guests" in path else None
    once = str(uuid.uuid4())
    api.post(path, {"name": "Gus"}, who, idempotency_key=once).ok()
    [player_id] = found(api, "gus")
    api.call("DELETE", f"/v1/players/{player_id}{erased}").ok()
    api.post(path, {"name": "Gus"}, who, idempotency_key=once).ok()
    names = [it["name"] for it in api.get("/v1/players").ok()["players"]]
    assert names == ([None] if erased else [])
