"""The JavaScript library's check of the rules of play, against bugs planted in the service's."""

import gzip

import msgspec
import pytest

from service.rules import events as e
from service.rules.actions import Hit
from service.rules.permanent_bank import dealer, drawing, first_cards, settling
from service.rules.permanent_bank.options import NATURAL_ODDS
from service.rules.rotating_bank import drawing as private_drawing
from service.rules.rotating_bank import settling as private_settling
from service.rules.rotating_bank import staking
from service.rules.rotating_bank.settling import Result
from tests.library.in_node import reports_on
from tests.support.buggy import WRONG_PAYOUTS
from tests.support.casino import casino_dealt
from tests.support.felt import dealt, played, staked
from tests.support.logs import lines
from tests.support.random_play import random_play, random_table
from tests.support.spec import ROOT

JOINT_CUT = {"joint_cut": True, "decks": 4, "decision_seconds": 30, "auto_cut": False}
TABLES = [
    ("rotating_bank", {}),
    ("permanent_bank", {}),
    ("permanent_bank", {"round_down": True, "min_stake": 1}),
    ("permanent_bank", JOINT_CUT),
]


def as_case(felt):
    return {"text": b"\n".join(lines(felt)).decode()}


def test_golden_logs_and_random_play_pass():
    golden = ROOT / "tests/golden"
    texts = [path.read_text() for path in golden.glob("*/*.ndjson")]
    texts += [gzip.decompress(it.read_bytes()).decode() for it in golden.glob("**/*.ndjson.gz")]
    cases = [{"text": text} for text in texts]
    for seed in range(3):
        for game, options in TABLES:
            felt = random_table(seed, 2 + seed % 5, game, **options)
            list(random_play(felt, seed, 150))
            cases.append(as_case(felt))
    assert len(texts) > 30
    assert [report["fault"] for report in reports_on(cases)] == [None] * len(cases)


def paying(true, bug):
    return private_settling, "Result", lambda *it: Result(*(bug if it == true else it))


def draws_below(least):
    return dealer, "must_draw", lambda cards, _: dealer.total(cards) < least


def timed_out(felt):
    felt.time_out()
    return felt


def stands_on(ranks, **options):
    return lambda: casino_dealt(ranks, **options).play("1 stand")


def by_other_options(module, **changes):
    true = module.own_options
    return module, "own_options", lambda table: msgspec.structs.replace(true(table), **changes)


# What to replace, the play that shows it, the event that is then false, and words of the fault.
BUGS = [
    *(
        (paying(true, bug), lambda hands=hands: played(*hands), e.HandSettled, f"is {true[0]} and")
        for hands, true, bug in WRONG_PAYOUTS
    ),
    (
        by_other_options(private_settling, bonus="always"),
        lambda: played("T 9", "2 3 2 4 5", bonus="winning_hands"),
        e.HandSettled, "before the cards have decided it",
    ),
    (
        by_other_options(private_settling, bonus="winning_hands"),
        lambda: played("T 8", "7 7 7", bonus="never"),
        e.HandSettled, "is higher and",
    ),
    (
        (staking, "stake_of", lambda player: 2 * player.hands[0].stake),
        lambda: dealt("T 8", "T 9").play("2 stake 10, 1 double"),
        e.StakesDoubled, "cannot make it 40",
    ),
    (
        (staking, "_ceiling", lambda table, player: 15),
        lambda: dealt("T 8", "T 9", chips=(99, 99), credit_limit=0).play("2 stake 10, 1 double"),
        e.StakesDoubled, "cannot make it 15",
    ),
    (
        (private_settling, "is_natural", lambda cards: False),
        lambda: played("A K", "T 6 Q"),
        e.HandSettled, "is banker_natural",
    ),
    (
        (private_settling, "is_natural", lambda cards: False),
        lambda: played("T 8", "A K 5"),
        e.HandSettled, "is natural",
    ),
    (
        (private_drawing, "hard_total", lambda cards: 0),
        lambda: played("T 8", "T 6 5 2"),
        e.HandSettled, "hard 21",
    ),
    (
        (private_drawing, "Stand", Hit),
        lambda: timed_out(staked("T 8", "T 9 5")),
        e.HandHit, "by default",
    ),
    (
        (private_drawing, "total", lambda cards: 21),
        lambda: played("T 5", "T 9"),
        e.HandSettled, "before the cards have decided it",
    ),
    (
        (settling, "NATURAL_ODDS", NATURAL_ODDS | {"3:2": (6, 5)}),
        lambda: casino_dealt("A 6 K 5"),
        e.HandSettled, "is owed 15",
    ),
    (
        (settling, "_compare", lambda count, to_beat: ("tie_to_bank", -1)),
        stands_on("T T 8 8"),
        e.HandSettled, "is push",
    ),
    (
        (settling, "_holds_natural", lambda play, player: len(player.hands) > 1),
        lambda: casino_dealt("A 9 A | K 5 | 9", hole_card=False).play("1 split"),
        e.HandSettled, "is higher",
    ),
    (draws_below(16), stands_on("T T 9 6"), e.HandSettled, "before the cards have decided it"),
    (draws_below(18), stands_on("T T 9 7"), e.CardDealt, "the dealer should take no card"),
    (
        draws_below(17),
        stands_on("T 6 9 A", dealer_hits_soft_17=True),
        e.HandSettled, "before the cards have decided it",
    ),
    (
        by_other_options(dealer, dealer_hits_soft_17=True),
        stands_on("T 6 9 A"),
        e.CardDealt, "the dealer should take no card",
    ),
    (
        (first_cards, "is_natural", lambda cards: False),
        lambda: casino_dealt("T A 6 K | K").play("1 insure, 1 hit"),
        e.InsuranceSettled, "is owed 10",
    ),
    (
        (first_cards, "_premium", lambda player: 10),
        lambda: casino_dealt("T A 6 5").play("1 insure"),
        e.InsuranceTaken, "half the stake",
    ),
    (
        (first_cards, "players", lambda table: drawing.players(table)[::-1]),
        lambda: casino_dealt("T 9 8 7 6 5", seats=2),
        e.CardDealt, "out of turn",
    ),
    (
        (drawing, "can_add", lambda *arguments: True),
        lambda: casino_dealt("5 T 6 9 2", credit_limit=0, starting_chips=10).play("1 double_down"),
        e.HandSettled, "all that is owed is paid",
    ),
    (
        (drawing, "_may_hit", lambda *arguments: False),
        lambda: casino_dealt("5 T 6 9"),
        e.HandStood, "without being asked",
    ),
    (
        by_other_options(drawing, double_on="any"),
        lambda: casino_dealt("5 T 3 9", double_on="9-11").play("1 double_down"),
        e.HandDoubled, "do not let",
    ),
    (
        by_other_options(drawing, surrender="late"),
        lambda: casino_dealt("T T 6 9").play("1 surrender"),
        e.HandSurrendered, "do not let",
    ),
    (
        by_other_options(drawing, max_hands=4),
        lambda: casino_dealt("8 T 8 9", max_hands=1).play("1 split"),
        e.HandSplit, "do not let",
    ),
]  # fmt: skip


def test_each_planted_bug_is_caught_at_the_event_that_it_makes_false():
    felts = []
    for patch, play, _, _ in BUGS:
        with pytest.MonkeyPatch.context() as planting:
            planting.setattr(*patch)
            felts.append(play())
    reports = reports_on([as_case(felt) for felt in felts])
    for felt, report, (_, _, kind, words) in zip(felts, reports, BUGS, strict=True):
        fault = report["fault"]
        assert fault, words
        assert words in fault["detail"]
        assert (fault["check"], type(felt.events[fault["seq"] - 1])) == ("chips", kind)
