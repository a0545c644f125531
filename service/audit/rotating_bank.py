"""What hands are owed in the private game, worked out from docs/rules.md and not from its code."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from service.audit.ranks import DOWN, best, low, rank_of
from service.audit.steps import Steps
from service.log.entries import Entry
from service.log.faults import Unsound
from service.rules import events as e


class RotatingBankWinnings:
    """Checks each stake and result of the private game against the cards."""

    def __init__(self, options: Mapping[str, Any]) -> None:
        self.banker = 0
        self._bonus: str = options["bonus"]
        self._on_a_tab = options["credit_limit"] is None
        self._hands: defaultdict[int, str] = defaultdict(str)
        self._stakes: dict[int, int] = {}
        self._unsettled: set[int] = set()
        self._settled: list[tuple[Entry, e.HandSettled]] = []
        self.steps: Steps = {
            e.RoundOpened: self._opened,
            e.CardDealt: self._dealt,
            e.CardShown: self._shown,
            e.StakePlaced: self._staked,
            e.StakesDoubled: self._doubled,
            e.StakeRedoubled: self._redoubled,
            e.HandSettled: self._settle,
            e.RoundVoided: self._voided,
            e.RoundEnded: self._ended,
        }

    def _opened(self, entry: Entry, event: e.RoundOpened) -> None:
        self.banker, self._unsettled = event.seat, set(event.seats) - {event.seat}
        self._hands, self._stakes, self._settled = defaultdict(str), {}, []

    def _dealt(self, entry: Entry, event: e.CardDealt) -> None:
        self._hands[event.seat] += rank_of(event.card)

    def _shown(self, entry: Entry, event: e.CardShown) -> None:
        self._hands[event.seat] = self._hands[event.seat].replace(DOWN, event.card[0])

    def _staked(self, entry: Entry, event: e.StakePlaced) -> None:
        self._stakes[event.seat] = event.amount

    def _doubled(self, entry: Entry, event: e.StakesDoubled) -> None:
        for stake in event.stakes:
            self._double(entry, stake.seat, stake.amount, capped=not self._on_a_tab)

    def _redoubled(self, entry: Entry, event: e.StakeRedoubled) -> None:
        self._double(entry, event.seat, event.amount, capped=False)

    def _double(self, entry: Entry, seat: int, amount: int, *, capped: bool) -> None:
        before = self._stakes.get(seat, 0)
        if not (before if capped else 2 * before) <= amount <= 2 * before:
            raise _fault(entry, f"Doubling a stake of {before} cannot make it {amount}.")
        self._stakes[seat] = amount

    def _settle(self, entry: Entry, event: e.HandSettled) -> None:
        if event.seat not in self._unsettled:
            raise _fault(entry, f"Seat {event.seat} has no hand left to settle.")
        self._unsettled.remove(event.seat)
        self._settled.append((entry, event))
        self._judge(entry, event)

    def _voided(self, entry: Entry, event: e.RoundVoided) -> None:
        self._unsettled, self._settled = set(), []

    def _ended(self, entry: Entry, event: e.RoundEnded) -> None:
        # Once more, since some were settled with the banker's card still down.
        for settled in self._settled:
            self._judge(*settled)
        if self._unsettled:
            raise _fault(entry, f"The hand of seat {min(self._unsettled)} was never settled.")

    def _judge(self, entry: Entry, event: e.HandSettled) -> None:
        own, bank = self._hands[event.seat], self._hands[self.banker]
        result = None if DOWN in own else _result(own, bank, self._bonus)
        if result is None:
            raise _fault(entry, "The hand is settled while a card that decides it is face down.")
        if low(own[:-1]) >= 21:
            raise _fault(entry, f"{' '.join(own)} drew its last card on a hard 21 or more.")
        outcome, stake = result[0], self._stakes.get(event.seat, 0)
        if (event.outcome, event.stake, event.owed) != (outcome, stake, result[1] * stake):
            raise _fault(
                entry,
                f"{' '.join(own)} against the banker's {' '.join(bank)} is `{outcome}`, owed "
                f"{result[1] * stake} on a stake of {stake}, but the log has `{event.outcome}`, "
                f"owed {event.owed} on {event.stake}.",
            )


def _result(own: str, bank: str, bonus_option: str) -> tuple[str, int] | None:
    """The outcome, and the stakes that it wins. None if it turns on the banker's hidden card."""
    count, bank_count = best(own), None if DOWN in bank else best(bank)
    natural = (len(own), count) == (2, 21)
    if (len(bank), bank_count) == (2, 21):
        return ("both_naturals", -1) if natural else ("banker_natural", -2)
    if natural:
        return "natural", 2
    if count > 21:
        return "bust", -1
    bonus = None if bonus_option == "never" else _bonus(own)
    if bonus and bonus_option == "always":
        return bonus
    if bank_count is None:
        return None
    if bank_count > 21:
        return bonus or ("banker_bust", 1)
    if count > bank_count:
        return bonus or ("higher", 1)
    return ("lower", -1) if count < bank_count else ("tie_to_bank", -1)


def _bonus(ranks: str) -> tuple[str, int] | None:
    if ranks == "777":
        return "three_sevens", 2
    return ("card_bonus", 2 << (len(ranks) - 5)) if len(ranks) > 4 else None


def _fault(entry: Entry, detail: str) -> Unsound:
    return Unsound(entry.seq, "chips", detail)
