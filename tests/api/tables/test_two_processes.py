"""Two real web processes on one Redis."""

from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest


def together(apis, calls):
    """Make the calls at one moment, each at one of the two processes."""
    barrier = Barrier(len(calls))

    def send(index):
        barrier.wait()
        return calls[index](apis[index % 2])

    with ThreadPoolExecutor(len(calls)) as pool:
        return list(pool.map(send, range(len(calls))))


def acting(table, seat, action, idempotency_key=None):
    return lambda api: table.via(api).post(
        "/actions", action, seat, idempotency_key=idempotency_key
    )


def test_stakes_sent_together_all_land(apis):
    for _ in range(3):
        table = apis[0].table(10, max_seats=10, auto_cut=True, stacked_packs=[["JS"]])
        table.play("1 start, 1 deal")
        stakes = {seat: table.action(seat, "stake", amount=10 + seat) for seat in range(2, 11)}
        answers = together(apis, [acting(table, *each) for each in stakes.items()])
        assert [answer.status for answer in answers] == [200] * 9
        assert [seat["hands"][0]["stake"] for seat in table.view()["seats"][1:]] == [*range(12, 21)]


@pytest.mark.parametrize(
    ("idempotency_key", "statuses"), [(None, [200] + [409] * 7), ("k", [200] * 8)]
)
def test_eight_copies_of_one_hit_draw_one_card(apis, idempotency_key, statuses):
    table = apis[0].dealt("T 9", "2 3 4").play("2 stake 10, 1 pass")
    answers = together(apis, [acting(table, 2, table.action(2, "hit"), idempotency_key)] * 8)
    assert sorted(answer.status for answer in answers) == statuses
    assert len({str(answer.json["events"]) for answer in answers if answer.status == 200}) == 1
    assert table.view(2)["seats"][1]["hands"][0]["cards"] == ["2C", "3C", "4C"]


def test_equal_buy_ins_without_a_key_are_separate_and_with_a_reference_are_one(apis):
    table = apis[0].table(1, credit_limit=0)
    buy_in = {"type": "buy_in", "player_id": "p1", "amount": 5}
    together(apis, [acting(table, None, buy_in)] * 8)
    together(apis, [acting(table, None, buy_in | {"reference": "r"})] * 8)
    assert table.view()["seats"][0]["balance"] == 45


def test_copies_of_one_creation_make_one_table(apis):
    create = [
        lambda api: api.post("/v1/tables", {"game": "rotating_bank"}, idempotency_key="t")
    ] * 8
    assert len({answer.ok()["table"]["id"] for answer in together(apis, create)}) == 1


def test_a_stale_cache_is_never_the_ground_for_a_read_or_a_refusal(apis):
    here = apis[0].dealt("T 9", "T 8")
    there = here.via(apis[1])
    prompt_id = there.act(2, "stake", amount=10).ok()["table"]["waiting_on"][0]["prompt_id"]
    here.post("/actions", {"type": "pass", "prompt_id": prompt_id}, 1).ok()
    assert there.view()["phase"] == "drawing"
