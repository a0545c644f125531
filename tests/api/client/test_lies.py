"""The Python client at a house that lies, in its signed events or in its views."""

import json
from functools import reduce

import pytest

from tests.api.client.lies import AFTER_THE_SHARE, LIES, OTHER, LyingWire, first, signed
from tests.api.client.playing import FAIR, Wire, asked, at_round, play_until, started
from tests.support.casino import shoe
from tests.support.felt import stack
from tests.support.services import api_of, new_service
from vingtun_client import Cheating, MemoryStore, verify_log

# With signed moves, a log that the test had chained afresh would hold no true signature.
UNSIGNED = FAIR | {"signed_moves": False}


@pytest.fixture(scope="module")
def house(_redis_server):
    return api_of(new_service(_redis_server.url))


@pytest.mark.parametrize("name", LIES)
def test_a_lie_is_refused_before_another_stake(house, name):
    lie, complaint = LIES[name]
    table = started(house, 2, **UNSIGNED)
    wire, seats = LyingWire(table, lie), []

    def play():
        seats.append(wire.seat(table))
        play_until(at_round(2), *seats, Wire(house).seat(table, 2))

    with pytest.raises(Cheating, match=complaint):
        play()
    # A caller who pays no heed still gives away neither a share nor a stake.
    for seat in seats:
        for call in (seat.refresh, lambda seat=seat: seat.act("stake", amount=10)):
            with pytest.raises(Cheating):
                call()
    assert len(wire.sent("stake")) <= 1
    assert len(wire.sent("cut")) == (name in AFTER_THE_SHARE)


def test_a_share_is_kept_back_from_a_stake_that_is_not_the_one_sent(house):
    @signed
    def raise_stake(events):
        stake = first(events, "stake_placed")
        stake["data"]["amount"] = stake["cause"]["action"]["amount"] = 100

    def lie(events, view):
        raise_stake(events, view)
        if view["pack"]:
            view["seats"][0]["hands"][0]["stake"] = 100

    table = started(house, **UNSIGNED)
    seat = (wire := LyingWire(table, lie)).seat(table)
    seat.act("stake", amount=10)
    assert seat.refresh()["waiting_on"][0]["kind"] == "cut"
    assert (seat.view["you"]["prompt"], wire.sent("cut")) == (None, [])


def shown_as(path, value):
    *way, last = [int(it) if it.isdecimal() else it for it in path.split(".")]
    return lambda events, view: reduce(lambda it, key: it[key], way, view).__setitem__(last, value)


def in_mid_hand(house):
    """Seat 1 is asked about 8 8 against a 9, and seat 2 has T 7."""
    packs = [shoe("8 T 9 8 7 T")]
    options = {"auto_cut": True, "signed_moves": True, "stacked_packs": packs}
    table = started(house, 2, **options, decision_seconds=600)
    return table.play("1 stake 10, 2 stake 10")


def at_private_stakes(house):
    packs = [["JS"], stack("T 8", "5 4")]
    table = house.table(2, auto_cut=True, stacked_packs=packs, credit_limit=50)
    table.play("1 start, 1 deal").tokens.update({1: table.tokens[2]})
    return table


IN_THE_CASINO = {
    "options.dealer_hits_soft_17": True,
    "options.surrender": "late",
    "game": "rotating_bank",
    "status": "closed",
    "phase": "staking",
    "round": 2,
    "rounds_left": 1,
    "pack.remaining": 12,
    "pack.burned": "AS",
    "pack.commitment": OTHER,
    "dealer.cards": ["6C", None],
    "dealer.cards.1": "5C",
    "dealer.total": 15,
    "seats.0.hands.0.cards.0": "TS",
    "seats.0.hands.0.total": 17,
    "seats.0.hands.0.soft": True,
    "seats.0.hands.0.stake": 100,
    "seats.0.hands.0.outcome": "lower",
    "seats.0.hands.0.net": -10,
    "seats.0.balance": 5,
    "seats.0.insurance": {"stake": 5, "net": None},
    "seats.0.status": "leaving",
    "seats.1.hands": [],
    "seats.1.player_id": "p3",
    "waiting_on": [],
    "you.seat": 2,
    "you.key": "O2onvM62pC1io6jQKm8Nc2UyFXcd4kOmOsBIoYtZ2ik=",
    "you.actions": [],
    "you.prompt": None,
    "you.prompt.id": 3,
    "you.prompt.kind": "insurance",
    "you.prompt.hand": 1,
    "you.prompt.hash": OTHER,
    "you.prompt.deadline": "2999-01-01T00:00:00.000Z",
    "you.prompt.actions": [{"type": "hit"}, {"type": "stand"}],
    "seats": None,
}
IN_THE_PRIVATE_GAME = {
    "banker": 2,
    "bids": [{"seat": 1, "amount": 5}],
    "you.prompt.actions.0.max": 10,
    "you.prompt.actions.0.min": 50,
    "seats.0.hands.0.cards.0": "2C",
    "seats.1.hands.0.cards.0": "AS",
    "seats.1.hands.0.cards": [None],
}


@pytest.mark.parametrize(
    ("arrange", "lies"), [(in_mid_hand, IN_THE_CASINO), (at_private_stakes, IN_THE_PRIVATE_GAME)]
)
def test_each_lie_in_a_view_is_cheating(house, arrange, lies):
    table, believed = arrange(house), []
    for path, value in lies.items():
        seat = (wire := LyingWire(table)).seat(table)
        wire.lie = shown_as(path, value)
        try:
            seat.refresh()
            believed.append(path)
        except Cheating:
            pass
    assert believed == []


def test_a_face_down_card_must_turn_up_as_it_was_shown(house):
    def as_a_five_of_spades(events, view):
        first(events, "card_dealt", seat=2)["private"]["card"] = "5S"
        view["seats"][1]["hands"][0]["cards"][0] = "5S"

    table = at_private_stakes(house)
    seat = (wire := LyingWire(table, as_a_five_of_spades)).seat(table)
    wire.lie = None
    table.order("void_round").ok()
    with pytest.raises(Cheating, match="shown this card as 5S, not 5C"):
        seat.refresh()


def test_what_a_later_release_adds_to_a_view_is_no_lie(house):
    def add(events, view):
        view["mood"] = view["seats"][0]["mood"] = view["you"]["prompt"]["mood"] = "calm"
        view["you"]["actions"].append({"type": "wave"})

    table = in_mid_hand(house)
    assert asked("hand")(LyingWire(table, add).seat(table).view)


def test_the_evidence_is_kept_and_convinces_a_stranger_and_the_player_can_leave(house):
    table, store = started(house, **UNSIGNED), MemoryStore()
    seat = LyingWire(table, LIES["a wrong seed"][0]).seat(table, store=store)
    with pytest.raises(Cheating) as caught:
        play_until(at_round(2), seat)
    evidence = caught.value.evidence
    assert any(json.loads(text).get("cases") == [evidence] for text in store.texts.values())
    log = [json.dumps(event).encode() for event in evidence["events"]]
    report = verify_log(log, keys=evidence["keys"], receipts=evidence["receipts"])
    assert (report["signature"], report["fault"]["check"]) == ("pinned", "cards")
    assert table.tokens[1] not in json.dumps(evidence)
    seat.leave()
    assert table.view()["seats"] == []
