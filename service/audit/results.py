"""One player's wins and losses, with marked and protected rounds apart."""

from collections.abc import Set

from msgspec import Struct

from service.audit.luck import is_beyond_luck
from service.audit.report import Luck, MarkKind, RoundResults

# After one of these, the cards alone did not decide the round.
_INTERRUPTED: set[MarkKind] = {"default", "voided", "unfinished"}


class PlayedRound(Struct):
    """What is known so far of the player's part in one round."""

    played: bool = False
    protected: bool = False
    gave_share: bool = False
    has_cards: bool = False
    net: int = 0


class Results:
    """Adds up the rounds that a player has played."""

    def __init__(self) -> None:
        self.protected, self.marked = RoundResults(), RoundResults()
        self._luck = Luck()

    def add(self, played: PlayedRound, marks: Set[MarkKind]) -> None:
        if played.protected or marks:
            results = self.protected if played.protected else self.marked
            results.rounds += 1
            results.wins += played.net > 0
            results.losses += played.net < 0
            results.net += played.net
        if played.gave_share and played.has_cards:
            self._add_to_luck(played.net < 0, set() if played.protected else marks)

    def luck(self) -> Luck:
        luck = self._luck
        counts = (luck.withheld, luck.withheld_lost, luck.others, luck.others_lost)
        return Luck(*counts, is_beyond_luck(*counts))

    def _add_to_luck(self, lost: bool, marks: Set[MarkKind]) -> None:
        # An interrupted round counts in the house's favour, so that absence cannot accuse it.
        interrupted = not _INTERRUPTED.isdisjoint(marks)
        if "share_withheld" in marks:
            self._luck.withheld += 1
            self._luck.withheld_lost += lost and not interrupted
        else:
            self._luck.others += 1
            self._luck.others_lost += lost or interrupted
