"""What happens by itself at a room's table."""

import pytest

from service.audit.verify import verify
from tests.support.casino import shoe
from tests.support.rooms import Killed, Player, die_at, occupancy, put_room, work
from tests.support.services import project


@pytest.fixture
def ann(api):
    return Player.new(api, "ann")


@pytest.fixture
def later(service, wind):
    def wait(seconds=1):
        wind(seconds)
        work(service)

    return wait


def test_play_starts_again_after_a_round_in_which_nobody_staked(api, later, ann):
    put_room(api).ok()
    table = ann.sit()
    for number in (1, 2):
        later()
        assert (table.view()["round"], table.view(1)["you"]["prompt"]["kind"]) == (number, "stake")
        table.play("1 pass")


def test_the_private_game_waits_for_a_second_player(api, later, ann):
    put_room(api, game="rotating_bank").ok()
    table = ann.sit()
    later(5)
    assert table.view()["status"] == "waiting"
    Player.new(api, "bob").sit()
    later()
    assert table.view()["status"] == "playing"


def test_a_player_who_walks_away_gets_their_chips_and_the_table_closes(api, later, ann):
    put_room(api).ok()
    table = ann.sit()
    for seconds in (1, 30, 120, 1):
        later(seconds)
    assert (ann.entries()[-1], occupancy(api)) == (("cash_out", 100), (0, 0))
    assert verify(table.get("/log").text.encode().splitlines(), []).verdict == "sound"


def test_bots_do_not_keep_a_table_open(api, later, ann):
    put_room(api, options={"wallet": False}, bots=2).ok()
    table = ann.sit()
    assert [seat["name"] for seat in table.view()["seats"]] == ["Bot 1", "Bot 2", None]
    table.act("me", "leave").ok()
    later()
    assert table.view()["status"] == "closed"


def test_a_table_that_is_about_to_close_stays_for_a_newcomer(api, service, later, ann):
    put_room(api).ok()
    table = ann.sit().play("1 leave")
    assert Player.new(api, "bob").sit().id == table.id
    later()
    assert table.view()["status"] == "playing"


def test_a_table_at_which_nobody_ever_sat_closes(api, service, monkeypatch, later, ann):
    put_room(api).ok()
    die_at(monkeypatch, service.wallets, "debit")
    with pytest.raises(Killed):
        ann.join()
    for seconds, status in ((29, "waiting"), (1, "closed")):
        later(seconds)
        project(service.client)
        assert [it["status"] for it in api.get("/v1/tables").ok()["tables"]] == [status]


def test_a_bot_that_goes_broke_is_bought_in_again(api, later, ann):
    packs = [shoe("T T T | 8 8 T")]
    options = {"wallet": False, "credit_limit": 0, "stacked_packs": packs}
    put_room(api, options=options, bots=1, buy_in={"default": 10}).ok()
    table = ann.sit()
    later()
    table.play("2 stake 10")
    for _ in range(2):
        later(2)
    table.play("2 stand")
    assert [seat["balance"] for seat in table.view()["seats"]] == [0, 0]
    later()
    assert [seat["balance"] for seat in table.view()["seats"]] == [10, 0]
