"""What hands are owed in the casino game, worked out from docs/rules.md and not from its code."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from math import floor
from typing import Any

from service.audit.ranks import COUNTS, DOWN, best, low, rank_of
from service.audit.steps import Steps
from service.log.entries import Entry
from service.log.faults import Unsound
from service.rules import events as e


@dataclass(slots=True)
class _Hand:
    stake: int
    ranks: str = ""
    split: bool = False
    doubled: bool = False
    surrendered: bool = False


class PermanentBankWinnings:
    """Checks each stake, insurance and result of the casino game against the cards."""

    def __init__(self, options: Mapping[str, Any]) -> None:
        self.banker = 0
        self._natural_pays = Fraction(options["natural_pays"].replace(":", "/"))
        self._hits_soft_17: bool = options["dealer_hits_soft_17"]
        self._hole_card: bool = options["hole_card"]
        self._round_down: bool = options.get("round_down", False)
        self._dealer = _Hand(0)
        # By seat and number, until they are settled.
        self._hands: dict[tuple[int, int], _Hand] = {}
        self._insured: dict[int, int] = {}
        self._settled: list[Callable[[], None]] = []
        self.steps: Steps = {
            e.StakePlaced: self._staked,
            e.ShareWithheld: self._lapsed,
            e.CardDealt: self._dealt,
            e.CardShown: self._shown,
            e.HandDoubled: self._doubled,
            e.HandSplit: self._split,
            e.HandSurrendered: self._surrendered,
            e.InsuranceTaken: self._insure,
            e.InsuranceSettled: self._settle_insurance,
            e.HandSettled: self._settle,
            e.RoundVoided: self._voided,
            e.RoundEnded: self._ended,
        }

    def _hand(self, entry: Entry, seat: int, number: int) -> _Hand:
        if (seat, number) not in self._hands:
            raise _fault(entry, f"Seat {seat} has no hand {number} in play.")
        return self._hands[seat, number]

    def _staked(self, entry: Entry, event: e.StakePlaced) -> None:
        self._hands[event.seat, 0] = _Hand(event.amount)

    def _lapsed(self, entry: Entry, event: e.ShareWithheld) -> None:
        if self._hand(entry, event.seat, 0).ranks:
            raise _fault(entry, "A stake cannot lapse once its hand has a card.")
        del self._hands[event.seat, 0]

    def _dealt(self, entry: Entry, event: e.CardDealt) -> None:
        if event.seat == self.banker:
            hand = self._dealer
            finished = len(hand.ranks) > 1 and (DOWN in hand.ranks or self._dealer_stands())
        else:
            hand = self._hand(entry, event.seat, event.hand)
            if event.card is None:
                raise _fault(entry, "A player's card should be face up.")
            finished = best(hand.ranks) >= 21 or (hand.doubled and len(hand.ranks) > 2)
        if finished:
            raise _fault(entry, f"{' '.join(hand.ranks)} should take no card here.")
        hand.ranks += rank_of(event.card)

    def _shown(self, entry: Entry, event: e.CardShown) -> None:
        self._dealer.ranks = self._dealer.ranks.replace(DOWN, event.card[0])

    def _doubled(self, entry: Entry, event: e.HandDoubled) -> None:
        hand = self._hand(entry, event.seat, event.hand)
        if len(hand.ranks) != 2 or event.amount != 2 * hand.stake:
            raise _fault(entry, f"Only two cards may double, and this stake to {2 * hand.stake}.")
        hand.stake, hand.doubled = event.amount, True

    def _split(self, entry: Entry, event: e.HandSplit) -> None:
        hand = self._hand(entry, event.seat, event.hand)
        counts = [COUNTS[rank] for rank in hand.ranks]
        if len(counts) != 2 or counts[0] != counts[1] or event.amount != hand.stake:
            raise _fault(entry, f"Only a pair may split, and this stake as {hand.stake} again.")
        self._hands[event.seat, event.new_hand] = _Hand(hand.stake, hand.ranks[1], split=True)
        hand.ranks, hand.split = hand.ranks[0], True

    def _surrendered(self, entry: Entry, event: e.HandSurrendered) -> None:
        hand = self._hand(entry, event.seat, event.hand)
        if len(hand.ranks) != 2 or hand.split:
            raise _fault(entry, "Only the first two cards may be surrendered.")
        hand.surrendered = True

    def _insure(self, entry: Entry, event: e.InsuranceTaken) -> None:
        stake = self._hand(entry, event.seat, 0).stake
        premium = self._in_chips(Fraction(stake, 2))
        if not (self._dealer.ranks.startswith("A") and event.amount == premium > 0):
            raise _fault(entry, f"Insurance is against an ace, for half the stake of {stake}.")
        self._insured[event.seat] = event.amount

    def _settle_insurance(self, entry: Entry, event: e.InsuranceSettled) -> None:
        if event.seat not in self._insured:
            raise _fault(entry, f"Seat {event.seat} has no insurance to settle.")
        stake = self._insured.pop(event.seat)
        self._judge_twice(lambda: self._judge_insurance(entry, event, stake))

    def _settle(self, entry: Entry, event: e.HandSettled) -> None:
        hand = self._hand(entry, event.seat, event.hand)
        del self._hands[event.seat, event.hand]
        self._judge_twice(lambda: self._judge(entry, event, hand))

    def _judge_twice(self, judge: Callable[[], None]) -> None:
        """Run a check now, and again when the round ends and all the dealer's cards are known."""
        judge()
        self._settled.append(judge)

    def _voided(self, entry: Entry, event: e.RoundVoided) -> None:
        self._hands, self._insured, self._settled = {}, {}, []

    def _ended(self, entry: Entry, event: e.RoundEnded) -> None:
        for judge in self._settled:
            judge()
        if left := [*self._insured, *(seat for seat, _ in self._hands)]:
            raise _fault(entry, f"A bet of seat {min(left)} was never settled.")
        self._dealer, self._settled = _Hand(0), []

    def _judge_insurance(self, entry: Entry, event: e.InsuranceSettled, stake: int) -> None:
        due = 2 * stake if _is_natural(self._dealer) else -stake
        if (event.stake, event.paid) != (stake, due):
            raise _fault(
                entry,
                f"Insurance of {stake} against {' '.join(self._dealer.ranks)} is paid {due}, but "
                f"the log has {event.paid} on {event.stake}.",
            )

    def _judge(self, entry: Entry, event: e.HandSettled, hand: _Hand) -> None:
        result = self._result(hand)
        if result is None:
            raise _fault(entry, "The hand is settled before the dealer has finished.")
        outcome, owed = result[0], self._in_chips(result[1] * hand.stake)
        logged = (event.outcome, event.stake, event.owed, event.paid)
        if logged != (outcome, hand.stake, owed, owed):
            raise _fault(
                entry,
                f"{' '.join(hand.ranks)} against the dealer's {' '.join(self._dealer.ranks)} is "
                f"`{outcome}`, owed and paid {owed} on a stake of {hand.stake}, but the log has "
                f"`{event.outcome}`, owed {event.owed} and paid {event.paid} on {event.stake}.",
            )

    def _result(self, hand: _Hand) -> tuple[str, Fraction | int] | None:
        """The outcome, and the stakes that it wins. None if the dealer must first play on."""
        count = best(hand.ranks)
        # With no hole card, a hand can go bust before the dealer's natural is known.
        if _is_natural(self._dealer) and (self._hole_card or count <= 21):
            return ("push", 0) if _is_natural(hand) else ("banker_natural", -1)
        if _is_natural(hand):
            return "natural", self._natural_pays
        if hand.surrendered:
            return "surrendered", Fraction(-1, 2)
        if count > 21:
            return "bust", -1
        if DOWN in self._dealer.ranks or not self._dealer_stands():
            return None
        to_beat = best(self._dealer.ranks)
        if to_beat > 21:
            return "banker_bust", 1
        if count > to_beat:
            return "higher", 1
        return ("lower", -1) if count < to_beat else ("push", 0)

    def _in_chips(self, exact: Fraction | int) -> Fraction | int:
        """An amount as the table pays it. Without `round_down`, a fraction matches no log."""
        return floor(exact) if self._round_down else exact

    def _dealer_stands(self) -> bool:
        ranks = self._dealer.ranks
        soft_17 = (low(ranks), best(ranks)) == (7, 17)
        return best(ranks) >= 17 and not (soft_17 and self._hits_soft_17)


def _is_natural(hand: _Hand) -> bool:
    ranks = hand.ranks
    return len(ranks) == 2 and DOWN not in ranks and best(ranks) == 21 and not hand.split


def _fault(entry: Entry, detail: str) -> Unsound:
    return Unsound(entry.seq, "chips", detail)
