"""Actions, idempotency keys and buy-in references."""

import pytest

from tests.support.services import api_of, new_service


def test_an_action_answers_with_its_events_and_the_view_after_them(api):
    table = api.dealt("T 9", "T 8")
    result = table.act(2, "stake", amount=25).ok()
    first, last = result["events"][0], result["events"][-1]
    assert (first["type"], first["data"]) == ("stake_placed", {"seat": 2, "amount": 25})
    action = {"type": "stake", "amount": 25, "prompt_id": first["seq"] - 1}
    assert first["cause"] == {"by": "seat", "seat": 2, "action": action}
    assert (result["table"]["seq"], result["table"]["hash"]) == (last["seq"], last["hash"])
    assert result["events"] == table.events(2)[first["seq"] - 1 :]


@pytest.mark.parametrize("amount", [0, -10, 10.5, 10.0001, "10", True, None, [10], 9, 101, 10**30])
def test_a_bad_stake_appends_nothing(api, amount):
    table = api.dealt("T 9", "T 8")
    before = table.events()
    answer = table.act(2, "stake", amount=amount)
    assert answer.status == 422
    assert [error["field"] for error in answer.json["errors"]] == ["amount"]
    assert table.events() == before


def test_refusals_against_the_state_of_play_carry_the_open_prompt(api):
    table = api.dealt("T 9", "T 8")
    before, prompt = table.events(), table.view(2)["you"]["prompt"]
    for seat, action, code, carried in [
        (1, {"type": "stake", "amount": 10, "prompt_id": prompt["id"]}, "not_your_turn", None),
        (2, {"type": "stake", "amount": 10, "prompt_id": 1}, "stale_prompt", prompt),
        (2, {"type": "hit", "prompt_id": prompt["id"]}, "illegal_action", prompt),
        (2, {"type": "sit_in"}, "illegal_action", prompt),
    ]:
        answer = table.post("/actions", action, seat)
        assert (answer.problem, answer.json["prompt"]) == ((409, code), carried)
    assert table.events() == before


@pytest.mark.parametrize(
    "action",
    [
        {},
        {"type": "shuffle"},
        {"type": ["hit"]},
        {"type": "time_out", "prompt_ids": [1]},
        {"type": "hit"},
        {"type": "leave", "now": True},
        {"type": "cut", "prompt_id": 1, "entropy": "two words"},
    ],
)
def test_a_malformed_action_is_refused(api, action):
    assert api.table(2).post("/actions", action, 1).problem == (422, "invalid_request")


def test_a_repeat_changes_nothing_and_gives_the_same_events_from_any_process(api, redis):
    table = api.dealt("T 9", "2 3").play("2 stake 10, 1 pass")
    hit = table.action(2, "hit")
    first = table.post("/actions", hit, 2, idempotency_key="k").ok()
    table.play("2 stand")
    for process in (api, api_of(new_service(redis.url))):
        again = (
            table.via(process)
            .post("/actions", dict(reversed(hit.items())), 2, idempotency_key="k")
            .ok()
        )
        assert again["events"] == first["events"]
    assert len(table.events(kind="hand_hit")) == 1
    reused = table.post("/actions", {"type": "leave"}, 2, idempotency_key="k")
    assert reused.problem == (422, "idempotency_key_reused")


def test_a_repeat_gives_the_same_private_card_after_its_seed_is_revealed(api):
    table = api.table(2, auto_cut=True, stacked_packs=[["JS"], ["2C", "KD"]]).play("1 start")
    deal = table.action(1, "deal")
    first = table.post("/actions", deal, 1, idempotency_key="k").ok()["events"]
    table.order("void_round").ok()
    assert table.post("/actions", deal, 1, idempotency_key="k").ok()["events"] == first
    assert [event["private"] for event in first if "private" in event] == [{"card": "KD"}]


def test_a_key_is_scoped_to_its_caller_and_path_and_kept_for_a_day(api, redis):
    table, other = api.table(2), api.table(1)
    for each, seat in ((table, 1), (table, 2), (other, 1)):
        assert each.post("/actions", {"type": "sit_out"}, seat, idempotency_key="k").ok()["events"]
    assert len(table.events(kind="seat_sat_out")) == 2
    lives = [redis.client.ttl(key) for key in redis.client.keys("*:once:*")]
    assert [round(seconds / 3600) for seconds in lives] == [24] * 3


def test_a_refusal_does_not_use_up_its_key(api):
    table = api.table(1)
    assert table.post("/actions", {"type": "start"}, idempotency_key="k").status == 409
    table.seat()
    assert table.post("/actions", {"type": "start"}, idempotency_key="k").status == 200


def test_every_post_can_be_repeated(api, service):
    body = {"game": "rotating_bank"}
    first, again = (api.post("/v1/tables", body, idempotency_key="k").ok() for _ in range(2))
    assert (first["table"]["id"], first["watch_token"]) == (
        again["table"]["id"],
        again["watch_token"],
    )
    assert (
        api_of(service, "b").post("/v1/tables", body, idempotency_key="k").ok()["table"]
        != first["table"]
    )
    table = api.table(1)
    for path in ("/seats", "/invite", "/players/p1/token"):
        assert (
            table.post(path, {}, idempotency_key="k").ok()
            == table.post(path, {}, idempotency_key="k").ok()
        )
    assert table.view()["seq"] == 5


def test_a_reference_is_used_once_even_after_the_table_has_closed(api, service):
    table = api.table(credit_limit=0)
    table.seat(player_id="p1", buy_in=5, reference="r1")
    table.order("buy_in", player_id="p1", amount=5, reference="r2").ok()
    assert table.post("/seats", {"buy_in": 5, "reference": "r2"}).json["seq"] == 4
    table.order("close").ok()
    repeat = {"type": "buy_in", "player_id": "p1", "amount": 5, "reference": "r1"}
    answer = table.post("/actions", repeat)
    assert (answer.problem, answer.json["seq"]) == ((409, "duplicate_reference"), 3)
    for other in ({"amount": 9}, {"player_id": "p2"}):
        answer = table.post("/actions", repeat | other)
        assert (answer.problem, answer.json["seq"]) == ((409, "reference_conflict"), 3)
    for wish, code in (
        ({"buy_in": 5}, "duplicate_reference"),
        ({"buy_in": 6}, "reference_conflict"),
        ({"buy_in": 5, "player_id": "p2"}, "reference_conflict"),
    ):
        assert table.post("/seats", wish | {"reference": "r1"}).problem == (409, code)
    assert table.events()[2]["data"]["reference"] == "r1"
    assert table.via(api_of(service, "other")).post("/actions", repeat).status == 404
    assert api.table(1, credit_limit=0).post("/actions", repeat).status == 200
