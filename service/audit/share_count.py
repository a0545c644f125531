"""Accounting for a joint cut's shares, with none of the rules' code: a replay repeats its bugs."""

import hashlib

from service.audit.steps import Steps
from service.log.entries import Entry
from service.log.faults import Unsound
from service.rules import events as e


class ShareCount:
    """Checks each share against its pledge, and each joint cut against its shares."""

    def __init__(self) -> None:
        self._unopened: dict[int, str] = {}
        self._shares: dict[int, str] = {}
        self.steps: Steps = {
            e.StakePlaced: self._staked,
            e.ShareGiven: self._given,
            e.ShareWithheld: self._withheld,
            e.PackCut: self._check_cut,
            e.RoundEnded: self._round_ended,
        }

    def _staked(self, entry: Entry, event: e.StakePlaced) -> None:
        if event.pledge:
            self._unopened[event.seat] = event.pledge

    def _given(self, entry: Entry, event: e.ShareGiven) -> None:
        opened = _digest("pledge", entry.table_id, entry.round, event.seat, event.entropy)
        if self._unopened.pop(event.seat, None) != opened:
            raise _fault(entry, f"This is not the entropy that seat {event.seat} pledged.")
        self._shares[event.seat] = event.entropy

    def _withheld(self, entry: Entry, event: e.ShareWithheld) -> None:
        self._unopened.pop(event.seat, None)

    def _round_ended(self, entry: Entry, event: e.RoundEnded) -> None:
        self._unopened, self._shares = {}, {}

    def _check_cut(self, entry: Entry, cut: e.PackCut) -> None:
        if self._unopened:
            raise _fault(entry, f"The cut should wait for the share of seat {min(self._unopened)}.")
        if self._shares:
            lines = [f"{seat}:{entropy}" for seat, entropy in sorted(self._shares.items())]
            if cut.entropy != (mix := _digest("cut", *lines, "")):
                raise _fault(entry, f"The shares mix to {mix}, which is not the cut's entropy.")


def _digest(purpose: str, *lines: object) -> str:
    text = "\n".join([f"vingtun {purpose} 1", *map(str, lines)])
    return hashlib.sha256(text.encode()).hexdigest()


def _fault(entry: Entry, detail: str) -> Unsound:
    return Unsound(entry.seq, "cards", detail)
