"""`round_down`: any whole stake, with fractions of a chip going to the house."""

import pytest

from service.audit.verify import verify
from service.rules.permanent_bank import first_cards, settling
from service.rules.refusals import Refusal
from tests.support.casino import casino
from tests.support.logs import closed, lines


def staked(ranks, stake, **options):
    return casino(ranks, round_down=True, min_stake=1, **options).play(f"1 stake {stake}")


@pytest.mark.parametrize("least", [5, 25])
def test_the_common_minimums_need_it_and_the_refusal_says_so(least):
    with pytest.raises(Refusal, match="round_down"):
        casino(min_stake=least)
    offer = casino(min_stake=least, max_stake=99, round_down=True).offers(1)["stake"]
    assert (offer.min, offer.max, offer.step) == (least, 99, 1)


@pytest.mark.parametrize(
    ("ranks", "stake", "moves", "options", "net"),
    [
        ("A 9 K 9", 25, "", {}, 37),
        ("A 9 K 9", 1, "", {}, 1),
        ("A 9 K 9", 24, "", {"natural_pays": "6:5"}, 28),
        ("T K 6 9", 25, "1 surrender", {"surrender": "late"}, -13),
        ("T K 6 9", 1, "1 surrender", {"surrender": "late"}, -1),
        ("T A 9 K", 25, "1 insure", {}, 24 - 25),
        ("T A 9 8", 25, "1 insure, 1 stand", {}, -12),
    ],
)
def test_what_an_odd_stake_is_paid(ranks, stake, moves, options, net):
    felt = staked(ranks, stake, **options)
    if moves:
        felt.play(moves)
    assert felt.balances() == [net]
    assert verify(lines(closed(felt))).verdict == "sound"


@pytest.mark.parametrize(("stake", "asked"), [(1, "hand"), (2, "insurance")])
def test_insurance_is_not_offered_where_it_would_cost_nothing(stake, asked):
    assert staked("T A 9 8", stake).asked() == {1: asked}


def test_the_verifier_finds_a_server_that_rounds_otherwise(monkeypatch):
    monkeypatch.setattr(first_cards, "_premium", lambda player: 13)
    monkeypatch.setitem(settling.NATURAL_ODDS, "3:2", (38, 25))
    felts = [staked("T A 9 K", 25).play("1 insure"), staked("A 9 K 9", 25)]
    assert [verify(lines(felt)).fault.check for felt in felts] == ["chips", "chips"]
