"""Moves that come with no HTTP request, and how often a move's credential is checked."""

import pytest

from service.api.idempotency import digest_key
from service.api.moves import make_move
from service.auth.apps import App, KeyRecord
from service.auth.tokens import SeatToken
from service.rules.refusals import Refusal
from service.tables import access

TABLE_ID = "tbl_" + "0" * 20


def move(service, table, seat, action, key=None):
    return make_move(service, service.tokens.read(table.tokens[seat]), table.id, action, key)


def refusal_of(*arguments):
    with pytest.raises(Refusal) as caught:
        move(*arguments)
    return caught.value


@pytest.mark.parametrize(
    ("caller", "stored"),
    [
        (SeatToken(TABLE_ID, "ann", 2), "9QGPL7NmKaSio2K7Eg_giQ"),
        (KeyRecord("id", "digest", App("shop", False), "operator", 0), "6LMgJDnI7ps75jC4JS106A"),
    ],
)
def test_the_digests_of_a_key_are_those_that_are_already_stored(caller, stored):
    path = f"/v1/tables/{TABLE_ID}/actions"
    assert digest_key("k", caller, "POST", path, {"type": "leave"}) == (stored, "1enZHT6yNzRy")


def test_a_move_made_with_no_request_is_repeated_over_http(api, service):
    table = api.table(2)
    made = move(service, table, 1, {"type": "sit_out"}, "k")
    again = table.post("/actions", {"type": "sit_out"}, 1, idempotency_key="k").ok()
    assert ([it.seq for it in made.lines], again["table"]["seq"]) == ([4], made.loaded.head.seq)
    assert again["events"] == table.events(kind="seat_sat_out")
    assert refusal_of(service, table, 1, {"type": "leave"}, "k").code == "idempotency_key_reused"


def test_it_meets_the_same_refusals(api, service):
    table, other = api.dealt("T 9", "T 8"), api.table(1)
    assert refusal_of(service, table, 2, {"type": "hit"}).code == "invalid_request"
    stale = refusal_of(service, table, 2, {"type": "stake", "amount": 10, "prompt_id": 1})
    assert (stale.code, stale.facts["prompt"].kind) == ("stale_prompt", "stake")
    other.tokens[1] = table.tokens[1]
    assert refusal_of(service, other, 1, {"type": "leave"}).code == "not_found"


def test_a_repeat_is_refused_once_its_token_is_reissued(api):
    table = api.table(2)
    table.post("/actions", {"type": "sit_out"}, 1, idempotency_key="k").ok()
    table.post("/players/p1/token").ok()
    again = table.post("/actions", {"type": "sit_out"}, 1, idempotency_key="k")
    assert again.problem == (401, "token_revoked")


def test_a_seats_token_is_checked_once_for_a_move(api, monkeypatch):
    table, checks, check = api.table(2), [], access._reissued_seq
    monkeypatch.setattr(access, "_reissued_seq", lambda *it: checks.append(it) or check(*it))
    table.post("/actions", {"type": "sit_out"}, 1).ok()
    assert len(checks) == 1
