"""Seats, invites and tokens."""

import uuid

import pytest


def test_the_lowest_free_seat_and_the_starting_chips_are_the_default(api):
    table = api.table(starting_chips=50)
    table.seat(seat=1, buy_in=0)
    table.seat(seat=3, buy_in=7)
    assert table.seat(name="Zoë 🂡")["seat"] == 2
    seats = table.view()["seats"]
    assert [(seat["balance"], seat["name"]) for seat in seats] == [
        (0, None), (50, "Zoë 🂡"), (7, None),
    ]  # fmt: skip
    assert "Zo" not in table.get("/log").text


@pytest.mark.parametrize(
    ("wish", "problem"),
    [
        ({"seat": 1}, (409, "seat_taken")),
        ({"player_id": "p1"}, (409, "already_seated")),
        ({"seat": 3}, (422, "invalid_request")),
        ({"player_id": "house"}, (422, "invalid_request")),
        ({"player_id": "a b"}, (422, "invalid_request")),
        ({"player_id": "p2\n"}, (422, "invalid_request")),
        ({"name": "x" * 65}, (422, "invalid_request")),
        ({"name": "bell\a"}, (422, "invalid_request")),
        ({"reference": "for-no-chips"}, (422, "invalid_request")),
        ({"bot": "psychic"}, (422, "invalid_request")),
        ({"buy_in": 10**12 + 1}, (422, "invalid_request")),
    ],
)
def test_a_seat_is_refused(api, wish, problem):
    table = api.table(1, max_seats=2, credit_limit=0)
    assert table.post("/seats", wish).problem == problem
    assert table.view()["seq"] == 2


def test_a_full_or_closed_table_seats_nobody(api):
    table = api.table(2, max_seats=2)
    assert table.post("/seats", {}).problem == (409, "table_full")
    table.order("close").ok()
    assert table.post("/seats", {}).problem == (409, "table_closed")
    assert table.act(1, "leave").problem == (409, "table_closed")


def test_a_left_seats_token_only_reads_and_never_sees_the_next_occupants_cards(api):
    table = api.table(2, auto_cut=True, stacked_packs=[["JS"]])
    old = table.tokens[2]
    table.play("2 leave").seat(player_id="p2")
    table.play("1 start, 1 deal")
    view = table.view(old)
    assert (view["you"], view["seats"][1]["hands"][0]["cards"]) == (None, [None])
    assert not any("private" in event for event in table.events(old))
    assert table.post("/actions", {"type": "sit_out"}, old).problem == (403, "forbidden")


def test_a_reissue_is_public_and_ends_the_old_token_for_good(api):
    table = api.dealt("T 9", "A 8")
    old = table.tokens[2]
    table.tokens[2] = table.post("/players/p2/token").ok()["token"]
    assert table.get("", old).problem == (401, "token_revoked")
    assert table.events(table.watch_token)[-1]["type"] == "token_reissued"
    assert table.events(2, "card_dealt")[1]["private"] == {"card": "AC"}
    table.play("2 leave, 1 pass, 1 stand").post("/invite").ok()
    assert table.post("/seats", {}, old).problem == (401, "token_revoked")
    assert table.post("/players/p2/token").problem == (404, "player_not_seated")


def test_a_guest_gets_the_starting_chips_and_a_made_up_id(api):
    table = api.table(starting_chips=200)
    invite = table.post("/invite").ok()["invite_token"]
    guest = table.seat(invite, name="Guest")
    assert table.view(1)["seats"][0]["balance"] == 200
    [taken] = table.events(invite, "seat_taken")
    assert taken["data"] == {"seat": 1, "player_id": guest["player_id"], "via": "invite"}
    for wish in ({"buy_in": 999}, {"player_id": "p9"}, {"reference": "r"}, {"bot": "basic"}):
        assert table.post("/seats", wish, invite).problem == (422, "invalid_request")
    assert table.post("/seats", {}, table.watch_token).problem == (403, "forbidden")
    assert table.post("/invite", None, invite).problem == (403, "forbidden")


def test_an_invite_can_be_rotated_and_ended(api):
    table = api.table()
    first, second = (table.post("/invite").ok()["invite_token"] for _ in range(2))
    assert table.post("/seats", {}, first).problem == (401, "token_revoked")
    table.seat(second)
    assert [api.call("DELETE", f"{table.path}/invite").status for _ in range(2)] == [204, 204]
    assert table.get("", second).problem == (401, "token_revoked")
    assert (table.view(1)["you"]["seat"], len(table.events(kind="invite_ended"))) == (1, 1)


def test_a_leaver_comes_back_as_the_same_player_while_an_invite_is_open(api):
    table = api.dealt("T 9", "T 8").play("2 leave, 1 pass, 1 stand")
    old = table.tokens[2]
    assert table.post("/seats", {}, old).problem == (403, "forbidden")
    table.post("/invite").ok()
    assert table.seat(old)["player_id"] == "p2"
    seat = table.view(2)["seats"][1]
    assert (seat["name"], seat["balance"]) == ("Player 2", -10)
    assert table.post("/seats", {}, old).problem == (409, "already_seated")


def test_guests_must_use_uuids_as_idempotency_keys_which_outlast_the_invite(api):
    table = api.table()
    invite, key = table.post("/invite").ok()["invite_token"], str(uuid.uuid4())
    assert table.post("/seats", {}, invite, idempotency_key="1").problem == (422, "invalid_request")
    first = table.post("/seats", {}, invite, idempotency_key=key).ok()
    api.call("DELETE", f"{table.path}/invite")
    again = table.post("/seats", {}, invite, idempotency_key=key).ok()
    assert table.post("/seats", {}, invite, idempotency_key=str(uuid.uuid4())).status == 401
    assert (first, len(table.view()["seats"])) == (again, 1)
