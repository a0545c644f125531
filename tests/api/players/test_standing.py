"""What the leaderboard counts, and a player's name at their tables."""

import pytest

from service.auth.api_keys import create_public_key
from service.store import keys
from service.store.events.follow_ups import Played, read_follow_up
from tests.support.rooms import (
    Killed,
    Player,
    before,
    die_at,
    play_round,
    put_room,
    put_stacked_room,
    work,
)
from tests.support.services import project


def board(api, limit=200):
    rows, cursor = [], ""
    while cursor is not None:
        page = api.get(f"/v1/leaderboard?limit={limit}{cursor}").ok()
        rows += [(it["rank"], it["player_id"], it["chips"]) for it in page["players"]]
        cursor = page["next_cursor"] and f"&cursor={page['next_cursor']}"
    return rows


def queued_play(service):
    due = service.follow_ups.due(10**13, keys.PARTITIONS)
    return [it for _, text in due if isinstance(it := read_follow_up(text), Played)]


def wallets_are_right(service):
    return not any(it.differences for it in service.wallet_reconciler.everything(repair=False))


def test_a_seat_counts_as_of_its_last_round_with_its_top_ups(api, service):
    put_stacked_room(api, "T T | 7 9")
    ann = Player.new(api, "ann", 500)
    table = ann.sit().play("1 start, 1 stake 100")
    work(service)
    assert board(api) == [(1, "ann", 500)]
    table.play("1 stand")
    table.post("/actions", {"type": "buy_in", "amount": 30}, 1).ok()
    work(service)
    assert ann.get("/wallet") == {
        "player_id": "ann",
        "balance": 370,
        "at_tables": 130,
        "in_play": 30,
    }
    ann.adjust(7, "gift").ok()
    assert (board(api), wallets_are_right(service)) == ([(1, "ann", 407)], True)
    table.play("1 leave")
    assert (ann.get("/wallet")["in_play"], board(api)) == (0, [(1, "ann", 407)])
    assert wallets_are_right(service)


def test_rounds_count_in_any_order_and_not_for_a_later_sitting(api, service, wind):
    packs = [["3C", "TC", "TD", "7C", "9C", "TH", "TS", "7D", "9D"]]
    options = {
        "wallet": True,
        "auto_cut": True,
        "stacked_packs": packs,
        "next_round_seconds": 0,
    }
    ann, table = Player.new(api, "ann"), api.table(game="permanent_bank", **options)
    table.seat(player_id="ann", buy_in=100)
    table.play("1 start, 1 stake 10, 1 stand, 1 stake 20, 1 stand")
    first, second = sorted(queued_play(service), key=lambda it: it.chips)
    work(service)
    for each in (second, first, first):
        service.sightings.played(each)
    assert board(api) == [(1, "ann", 970)]
    table.order("remove_player", player_id="ann").ok()
    table.seat(player_id="ann", buy_in=500)
    work(service)
    service.sightings.played(second)
    assert (board(api), ann.get("/wallet")["in_play"]) == ([(1, "ann", 970)], 500)


def test_a_banker_counts_too_and_a_voided_round_is_taken_back(api, service):
    players = [Player.new(api, f"p{n}") for n in (1, 2, 3)]
    table = api.dealt("T 9", "T 8 T", "T 7", wallet=True, starting_chips=300)
    table.play("2 stake 50, 3 stake 10, 1 pass, 2 hit")
    work(service)
    assert [it.get("/wallet")["in_play"] for it in players] == [350, 250, 300]
    table.order("void_round").ok()
    work(service)
    assert board(api) == [(1, it.id, 1000) for it in players]


def test_equal_chips_share_a_rank_across_pages_and_a_player_can_learn_theirs(api, service):
    chips = [50, 40, 40, 40, 40, 30, 30, 10]
    players = [Player.new(api, f"p{n}", amount) for n, amount in enumerate(chips)]
    ranks = [1, 2, 2, 2, 2, 6, 6, 8]
    assert [[it[0] for it in board(api, size)] for size in (1, 3, 8)] == [ranks] * 3
    project(service.client)
    assert [(it.get()["rank"], it.get()["chips"]) for it in players] == [
        *zip(ranks, chips, strict=True)
    ]
    assert Player.new(api, "no-wallet", 0).get()["rank"] is None


@pytest.mark.parametrize("wallet", [True, False])
def test_a_guest_is_ranked_once_they_have_played(api, service, wallet):
    put_stacked_room(api, "T T | 9 8", wallet=wallet)
    made = api.post("/v1/guests", {}, create_public_key(service.apps, "test", True, 700)).ok()
    guest = Player(api, made["player_id"], made["token"])
    guest.sit().play("1 leave")
    guest.adjust(1, "daily").ok()
    work(service), project(service.client)
    assert (board(api), guest.get()["rank"], wallets_are_right(service)) == ([], None, True)
    play_round(guest, service)
    assert (board(api), wallets_are_right(service)) == ([(1, guest.id, 701 + 10 * wallet)], True)


def rename(player, name, who=None):
    return player.api.call("PUT", f"/v1/players/{player.id}/name", who, {"name": name})


def shown(table):
    return [seat["name"] for seat in table.view()["seats"]]


def test_a_new_name_reaches_the_players_seats_in_rooms(api, service):
    put_room(api).ok(), put_room(api, "second").ok()
    ann, by_hand = Player.new(api, "ann", name="Ann"), api.table()
    table = ann.sit()
    by_hand.seat(player_id="ann", name="North")
    rename(ann, "Annie", ann.token).ok()
    assert (shown(table), shown(by_hand)) == (["Annie"], ["North"])
    ann = Player.new(api, "ann", 0, name="Ms Lee")
    assert shown(table) == ["Ms Lee"]
    other = ann.sit("second", name="Lee")
    work(service)
    assert (shown(table), shown(other)) == (["Lee"], ["Lee"])
    assert [
        api.get(f"/v1/players?q={it}").ok()["players"] != [] for it in ("ann+", "ms", "lee")
    ] == [True, False, True]


def test_a_name_reaches_a_seat_after_a_race_or_a_death(api, service, monkeypatch):
    put_room(api).ok()
    ann = Player.new(api, "ann", name="Ann")
    work(service)
    before(monkeypatch, service.writer, "execute", lambda: rename(ann, "Raced").ok())
    table = ann.sit()
    work(service)
    assert shown(table) == ["Raced"]
    die_at(monkeypatch, service.player_seats, "rename")
    with pytest.raises(Killed):
        rename(ann, "Died")
    work(service)
    assert shown(table) == ["Died"]


def test_a_name_must_be_given_and_its_player_known(api):
    ann = Player.new(api, "ann")
    assert {rename(ann, it).problem for it in (None, " ", "")} == {(422, "invalid_request")}
    assert rename(ann._replace(id="typo"), "Ann").problem == (404, "not_found")
