from collections import defaultdict
from random import Random

import pytest

from service.audit.verify import verify
from service.bots.strategies import choose
from service.rules import events as e
from service.rules.permanent_bank.joint_cut import mix_of, pledge_of
from service.rules.refusals import Refusal
from service.rules.shuffle import commitment_of
from tests.support.casino import casino
from tests.support.felt import TABLE_ID, Felt, dealt
from tests.support.joint_cut import entropy, joint_table, opened, pledge, pledged, stood
from tests.support.logs import lines

EXAMPLE = "00112233445566778899aabbccddeeff"


def refused(attempt):
    with pytest.raises(Refusal) as caught:
        attempt()
    assert caught.value.code == "invalid_request"
    return caught.value.detail


def kinds(events):
    return [e.TYPE_NAMES[type(event)] for event in events]


def test_the_published_pledge_and_mix():
    assert pledge_of(TABLE_ID, 1, 1, EXAMPLE) == (
        "617bede332b855479a488a90a63deb90fef510eccb175278be9d7c25c32f7baa"
    )
    assert mix_of({3: "f" * 32, 1: EXAMPLE}) == (
        "393ef9abaaf0ab15910da96007ae383623f3e787dd35b6340e7331a1f4e5695c"
    )


@pytest.mark.parametrize(
    "option",
    [{"decks": 3}, {"decision_seconds": None}, {"auto_cut": True}, {"stacked_packs": [[]]}],
)
def test_an_option_that_would_undo_it_is_refused(option):
    assert refused(lambda: joint_table(**option)).startswith(f"options.{next(iter(option))}: With")


def test_the_commitment_comes_after_every_pledge_and_before_every_share():
    felt = pledged(joint_table(3), 3, 1)
    assert felt.table.pack is None
    events = felt.act(2, "stake", amount=10)
    assert kinds(events)[2:] == ["shuffle_committed", "prompt_opened", "prompt_opened"]
    assert felt.asked() == {1: "cut", 3: "cut"}
    assert not opened(felt, 3).all(e.PackCut)
    [cut] = opened(felt, 1).all(e.PackCut)
    mix = mix_of({1: entropy(1, 1), 3: entropy(1, 3)})
    assert cut == e.PackCut(0, shuffle=1, position=156, entropy=mix)
    assert {card.seat for card in felt.all(e.CardDealt)} == {0, 1, 2, 3}


def test_each_round_has_a_shoe_of_its_own_which_is_revealed_as_it_ends():
    felt = joint_table()
    for number in (1, 2):
        stood(opened(pledged(felt)))
        revealed, committed = felt.all(e.ShuffleRevealed)[-1], felt.all(e.ShuffleCommitted)[-1]
        assert (revealed.shuffle, committed.size) == (number, 312)
        assert commitment_of(bytes.fromhex(revealed.seed)) == committed.commitment
        felt.time_out()


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        ({"entropy": entropy(1, 2)}, "entropy: Does not match your pledge"),
        ({"entropy": entropy(1, 1).upper()}, "entropy: Must be the 32 lower-case"),
        ({}, "entropy: Must be the 32 lower-case"),
        ({"entropy": entropy(1, 1), "position": 156}, "position: Must be left out"),
    ],
)
def test_only_the_pledged_entropy_opens_a_pledge(answer, words):
    felt = pledged(joint_table())
    assert refused(lambda: felt.act(1, "cut", **answer)).startswith(words)
    assert opened(felt).all(e.PackCut)


def test_a_copied_pledge_cannot_be_opened_with_its_owners_share():
    felt = pledged(joint_table(), 1)
    felt.act(2, "stake", amount=10, pledge=pledge(felt, 1))
    assert "Does not match" in refused(lambda: felt.act(2, "cut", entropy=entropy(1, 1)))


@pytest.mark.parametrize(("table", "seat"), [(casino, 1), (lambda: dealt("T 8", "T 9"), 2)])
def test_no_other_table_takes_a_pledge_or_logs_the_field(table, seat):
    felt = table()
    assert "joint_cut" in refused(lambda: felt.act(seat, "stake", amount=10, pledge="0" * 64))
    felt.act(seat, "stake", amount=10, pledge=None)
    assert b"pledge" not in b"".join(lines(felt))


@pytest.mark.parametrize(
    ("end", "status"),
    [(lambda felt: felt.time_out(), "sitting_out"), (lambda felt: felt.act(2, "leave"), "leaving")],
)
def test_a_seat_that_gives_no_share_is_not_dealt_in_and_loses_nothing(end, status):
    felt = opened(pledged(joint_table()), 1)
    end(felt)
    assert felt.all(e.ShareWithheld) == [e.ShareWithheld(2, True, shuffle=1)]
    assert felt.all(e.PackCut)[0].entropy == mix_of({1: entropy(1, 1)})
    assert (felt.view().seats[1].status, felt.view().seats[1].hands) == (status, [])
    stood(felt)
    assert {event.seat for event in felt.all(e.CardDealt | e.HandSettled)} == {0, 1}


def test_with_no_seat_left_the_round_ends_and_the_uncut_shoe_is_revealed():
    felt = pledged(joint_table(max_rounds=1))
    assert kinds(felt.time_out())[:8] == [
        *["share_withheld", "seat_sat_out"] * 2,
        *["round_ended", "phase_entered", "pack_retired", "shuffle_revealed"],
    ]
    assert (felt.balances(), felt.table.rounds_left) == ([0, 0], 1)
    felt.time_out()
    stood(opened(pledged(felt.play("2 sit_in"))))
    assert verify(lines(felt)).verdict == "sound"


def test_with_no_share_one_seat_that_is_dealt_in_cuts():
    felt = pledged(joint_table(), 1).play("2 stake 10")
    felt.time_out()
    assert (felt.asked(), felt.offers(2)["cut"].max) == ({2: "cut"}, 311)
    felt.act(2, "cut", position=9, entropy="mine")
    assert felt.all(e.PackCut) == [e.PackCut(2, shuffle=1, position=9, entropy="mine")]
    assert felt.all(e.CardDealt)[0].position == 3


def test_a_void_withdraws_the_prompts_for_shares_and_sits_nobody_out():
    felt = opened(pledged(joint_table()), 1)
    assert "share_withheld" not in kinds(felt.operator("void_round"))
    assert (felt.table.in_play(), felt.table.unrevealed()) == ([1, 2], ())


@pytest.mark.parametrize(("bought", "may_double"), [("before", True), ("after", False)])
def test_chips_bought_after_the_commitment_count_from_the_next_round(bought, may_double):
    felt = pledged(joint_table(seed=1, credit_limit=0, starting_chips=10, insurance=False), 1)
    if bought == "after":
        felt.act(2, "pass")
    felt.operator("buy_in", player_id="p1", amount=100)
    if bought == "before":
        felt.act(2, "pass")
    assert ("double_down" in opened(felt).offers(1)) == may_double
    stood(felt).time_out()
    assert "double_down" in opened(pledged(felt, 1).play("2 pass")).offers(1)


def lanes_of(felt):
    """The faces that each seat was dealt, in order."""
    shown = {card.position: card.card for card in felt.all(e.CardShown)}
    lanes = defaultdict(list)
    for card in felt.all(e.CardDealt):
        lanes[card.seat].append(card.card or shown[card.position])
    return lanes


@pytest.mark.parametrize("seed", range(30))
def test_card_k_of_a_lane_is_the_same_whatever_the_seats_do(seed):
    seats, longest, rounds = 2 + seed % 6, defaultdict(list), set()
    options = {"decks": 4, "surrender": "late"} if seed % 2 else {"hole_card": False}
    for attempt in range(12):
        felt, luck = pledged(joint_table(seats, seed, **options), 1), Random(attempt)
        for seat in list(felt.asked()):
            felt.play(f"{seat} {luck.choice(['stake 10', 'stake 50', 'pass'])}")
        opened(felt)
        while felt.table.in_round:
            seat = luck.choice(list(felt.asked()))
            choice = choose("random", felt.view(seat), luck) if luck.random() < 0.9 else {}
            felt.act(seat, choice.pop("type", "leave"), **choice)
        for seat, lane in lanes_of(felt).items():
            shorter, longest[seat] = sorted([lane, longest[seat]], key=len)
            assert longest[seat][: len(shorter)] == shorter
        rounds.add(tuple(card.position for card in felt.all(e.CardDealt)))
    assert len(rounds) > 1


def test_the_lanes_are_where_the_format_says_and_split_hands_share_one():
    tables = (opened(pledged(joint_table(2, seed, max_seats=3))) for seed in range(200))
    felt = next(it for it in tables if it.asked() == {1: "hand"} and "split" in it.offers(1))
    stood(felt.play("1 split"))
    for seat in (0, 1, 2):
        positions = [card.position for card in felt.all(e.CardDealt) if card.seat == seat]
        assert positions == [1 + seat + k * 4 for k in range(len(positions))]
    assert {card.hand for card in felt.all(e.CardDealt) if card.seat == 1} == {0, 1}


def test_a_lane_that_runs_out_goes_on_from_the_bottom_of_the_shoe(monkeypatch):
    # No seed could be found for 28 aces and twos in a row, so the shoe is set by hand.
    lane = [*range(8, 208, 8), 207, 206, 205]
    small = [rank + suit for rank in "2A" for suit in "CDHS" for _ in range(4)][:28]
    monkeypatch.setattr("service.rules.seeds.shuffled", lambda cards, *_: arranged(cards))
    monkeypatch.setattr("service.audit.card_count.pack_order", lambda *_, **__: order)

    def arranged(cards):
        rest = list(cards)
        for card in small:
            rest.remove(card)
        rest.sort(key=lambda card: card[0] != "9")
        order[:] = [small[lane.index(n)] if n in lane else rest.pop(0) for n in range(208)]
        return order

    order = []
    felt = Felt(game="permanent_bank", joint_cut=True, decks=4)
    felt.operator("take_seat", player_id="p", seat=7)
    opened(pledged(felt.play("7 start"))).play("7 split, 7 split, 7 split")
    while len(lanes_of_seat := [it for it in felt.all(e.CardDealt) if it.seat == 7]) < 27:
        felt.act(7, "hit" if len(felt.view().seats[0].hands[prompted(felt)].cards) < 8 else "stand")
    assert [card.position for card in lanes_of_seat][:27] == lane[:27]
    assert verify(lines(stood(felt))).fault is None


def prompted(felt):
    return felt.table.prompts[7].hand


def test_a_hand_prompt_logs_its_offers_so_that_a_view_cannot_hide_one():
    seen = set()
    for seed in range(40):
        felt = pledged(joint_table(1, seed, insurance=False, surrender="late"))
        last = felt.act(1, "cut", entropy=entropy(1, 1))[-1]
        if felt.asked() == {1: "hand"}:
            assert last.offers == tuple(offer.type for offer in felt.view(1).you.prompt.actions)
            seen.update(last.offers)
    assert seen == {"hit", "stand", "double_down", "split", "surrender"}
