"""Coming back to a table, and what an outside wallet or an auditor can learn of a sitting."""

import pytest

from service.store.events.streams import PAGE, Streams
from tests.support.services import api_of


@pytest.fixture
def table(api):
    table = api.dealt("T 8", "5 6 9", starting_chips=100)
    table.post("/invite").ok()
    return table


def finish_round(table):
    table.order("void_round").ok()


def comes_back(table, token):
    return table.post("/seats", {}, token)


@pytest.mark.parametrize("then_leaves", [False, True])
def test_a_removed_players_token_never_seats_them_again(table, then_leaves):
    table.play("2 stake 10")
    table.order("remove_player", player_id="p2").ok()
    if then_leaves:
        table.play("2 leave")
    finish_round(table)
    for _ in range(2):
        assert comes_back(table, 2).problem == (403, "forbidden")
        table.post("/invite").ok()
    assert [seat["player_id"] for seat in table.view(2)["seats"]] == ["p1"]


def test_nor_does_their_token_from_an_earlier_sitting(table):
    finish_round(table)
    table.play("2 leave")
    second = comes_back(table, 2).ok()["token"]
    table.order("remove_player", player_id="p2").ok()
    assert [comes_back(table, token).status for token in (2, second)] == [403, 403]


def test_the_operator_can_seat_them_and_that_token_is_like_any_other(table):
    finish_round(table)
    removed = table.tokens[2]
    table.order("remove_player", player_id="p2").ok()
    assert comes_back(table, removed).status == 403
    table.seat(player_id="p2")
    table.play("2 leave, 1 leave")
    assert [comes_back(table, token).status for token in (removed, 2, 1)] == [403, 201, 201]


def test_seating_someone_again_keeps_their_name(api):
    table = api.table(1)

    def again(**wish):
        table.play("1 leave").seat(player_id="p1", **wish)
        return table.view()["seats"][0]["name"], table.get("?at=2").ok()["seats"][0]["name"]

    assert again() == again(name=None) == ("Player 1", "Player 1")
    assert again(name="New")[0] == "New"


def sittings(table):
    left = table.events(kind="seat_left")
    return [table.get(f"/sittings/{event['seq']}").ok() for event in left]


def test_each_seat_left_leads_to_its_own_buy_ins(api):
    table = api.table(starting_chips=7, credit_limit=None)
    table.seat(player_id="ann", buy_in=100, reference="a1")
    table.seat(bot="basic")
    table.seat(table.post("/invite").ok()["invite_token"])
    table.order("buy_in", player_id="ann", amount=20, reference="a2").ok()
    table.play("1 leave").seat(player_id="ann", buy_in=0)
    table.order("buy_in", player_id="ann", amount=5).ok()
    table.order("close").ok()
    found = sittings(table)
    assert [
        (it["via"], it["bot"], [(b["amount"], b["reference"]) for b in it["buy_ins"]])
        for it in found
    ] == [
        ("operator", None, [(100, "a1"), (20, "a2")]),
        ("operator", None, [(5, None)]),
        ("bot", "basic", [(7, None)]),
        ("invite", None, [(7, None)]),
    ]
    assert [it["bought_in"] for it in found] == [it["cashed_out"] for it in found] == [120, 5, 7, 7]
    assert (found[0]["taken_seq"], found[0]["buy_ins"][0]["seq"]) == (2, 3)
    for seq in (0, 2, 10**6):
        assert table.get(f"/sittings/{seq}").problem == (404, "not_found")


def test_a_key_sees_what_a_player_saw_once_the_round_has_ended(service, table):
    auditor, seq = table.via(api_of(service, role="auditor")), table.view()["seq"]
    seen = table.get(f"?at={seq}", 2).ok()
    assert seen["seats"][1]["hands"][0]["cards"] == ["5C"]
    for key in (table, auditor):
        assert key.get(f"?at={seq}&as_player=p2").problem == (403, "forbidden")
    table.play("2 stake 10, 1 pass, 2 hit, 2 stand, 1 stand, 1 deal")
    assert auditor.get(f"?at={seq}&as_player=p2").ok() == seen
    now = table.view()["seq"]
    assert auditor.get(f"?at={now}&as_player=p2").problem == (403, "forbidden")
    assert auditor.get(f"?at={seq}&as_player=nobody").problem == (404, "player_not_seated")
    assert auditor.get("?as_player=p2").problem == (422, "invalid_request")
    for token in (1, table.watch_token):
        assert table.get(f"?at={seq}&as_player=p2", token).problem == (403, "forbidden")


def test_a_long_log_is_searched_for_removals_only_once(service, table):
    finish_round(table)
    table.order("remove_player", player_id="p2").ok()
    for _ in range(PAGE):
        table.order("buy_in", player_id="p1", amount=1).ok()
    assert [comes_back(table, 2).status for _ in range(2)] == [403, 403]
    read_to = Streams(service.client).metadata(table.id, ["removals_read_to"])
    assert [int(seq) for seq in read_to] == [table.view()["seq"]]
