"""A bug in the rules is there for both the server and the replay, so only the counts can see it."""

import pytest

from service.audit.verify import verify
from service.rules import chips, dealing, rounds, seating, seeds
from service.rules import events as e
from service.rules.rotating_bank import drawing, settling, staking
from service.rules.rotating_bank.settling import Result
from tests.support.buggy import WRONG_PAYOUTS
from tests.support.counts import caught
from tests.support.felt import Felt, dealt, played, staked
from tests.support.logs import closed, lines


@pytest.mark.parametrize(
    ("hands", "true", "bug"),
    WRONG_PAYOUTS,
)
def test_a_wrong_payout_that_conserves_chips(monkeypatch, hands, true, bug):
    assert verify(lines(closed(played(*hands)))).verdict == "sound"
    monkeypatch.setattr(settling, "Result", lambda *it: Result(*(bug if it == true else it)))
    felt = played(*hands)
    assert sum(felt.balances()) == 0
    assert f"`{true[0]}`, owed {10 * true[1]} on" in caught(felt, "chips", e.HandSettled)


@pytest.mark.parametrize(
    "bug",
    [
        lambda payer, payee, amount: [("cashier", payee, amount)],
        lambda payer, payee, amount: [(payer, "player:nobody", amount)],
        lambda payer, payee, amount: [(payer, payee, amount + 1)],
        lambda payer, payee, amount: [(payer, payee, amount)] * 2,
    ],
    ids=["from thin air", "into thin air", "one too many", "twice"],
)
def test_a_payment_that_makes_or_loses_chips(monkeypatch, bug):
    def move(play, payer, payee, amount, reason):
        for entry in bug(payer, payee, amount):
            play.emit(e.ChipsMoved(*entry, reason, None))

    monkeypatch.setattr(chips, "move_chips", move)
    assert "but the log moves" in caught(played("T 8", "T 9"), "chips", e.ChipsMoved)


def test_a_payment_that_is_never_made(monkeypatch):
    monkeypatch.setattr(chips, "move_chips", lambda *arguments: None)
    detail = caught(played("T 8", "T 9"), "chips", e.RoundEnded)
    assert "10 from player:p1 to player:p2" in detail


def test_a_payment_past_the_credit_limit(monkeypatch):
    monkeypatch.setattr("service.rules.state.Table.cover", lambda table, seat: 1000)
    felt = played("T 8", "A K", chips=(15, 15), credit_limit=0)
    assert "`paid` is 15, not 20" in caught(felt, "chips", e.HandSettled)


def test_a_cash_out_that_keeps_a_chip_back(monkeypatch):
    def move(play, payer, payee, amount, reason, reference=None):
        chips.move_chips(play, payer, payee, amount - (reason == "cash_out"), reason, reference)

    monkeypatch.setattr(seating, "move_chips", move)
    assert "due is 50" in caught(closed(Felt(2, starting_chips=50)), "chips", e.ChipsMoved)


def test_a_void_that_reverses_nothing(monkeypatch):
    monkeypatch.setattr(rounds, "move_chips", lambda *arguments: None)
    felt = staked("T 8", "A K", "T 9")
    felt.operator("void_round")
    assert "20 from player:p2 to player:p1 (void)" in caught(felt, "chips", e.CardShown)


def test_a_double_that_quadruples(monkeypatch):
    monkeypatch.setattr(staking, "stake_of", lambda player: 2 * player.hands[0].stake)
    felt = dealt("T 8", "T 9").play("2 stake 10, 1 double")
    assert "cannot make it 40" in caught(felt, "chips", e.StakesDoubled)


def test_a_bankers_natural_that_goes_unnoticed(monkeypatch):
    monkeypatch.setattr(settling, "is_natural", lambda cards: False)
    assert "`banker_natural`" in caught(played("A K", "T 6 Q"), "chips", e.HandSettled)


def test_a_hit_on_a_hard_21(monkeypatch):
    monkeypatch.setattr(drawing, "hard_total", lambda cards: 0)
    assert "hard 21" in caught(played("T 8", "T 6 5 2"), "chips", e.HandSettled)


def test_a_card_dealt_twice(monkeypatch):
    monkeypatch.setattr(dealing, "card_at", lambda play, pack, position: "9C")
    assert "one 9C" in caught(staked("T 8", "T 7"), "cards", e.CardDealt)


def test_a_shuffle_that_ignores_the_entropy(monkeypatch):
    true = seeds.shuffled
    monkeypatch.setattr(seeds, "shuffled", lambda *given: true(*given[:4], "", given[5]))
    felt = Felt(2).play("1 start")
    felt.act(2, "cut", entropy="mine")
    assert "at position 0 of shuffle 1" in caught(felt, "cards", e.CardTurned)


def test_a_round_that_ends_with_a_card_face_down(monkeypatch):
    monkeypatch.setattr(rounds, "show", lambda *arguments: None)
    felt = dealt("T 8", "T 9")
    felt.operator("void_round")
    assert "face up" in caught(felt, "cards", e.RoundEnded)
