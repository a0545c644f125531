"""What is within the rules, but what a reader of the audit should still be told."""

from collections.abc import Sequence
from typing import Any

from service.audit.report import MOST_LISTED, NumberTally, Reissue, ReissueTally
from service.audit.steps import Steps
from service.log.entries import Entry
from service.rules import events as e


class Remarks:
    """Collects what is allowed but worth reporting, such as voided rounds and reissued tokens."""

    def __init__(self) -> None:
        self.shuffles = 0
        self.without_entropy = NumberTally(0, [])
        self.stacked = NumberTally(0, [])
        self.discarded = NumberTally(0, [])
        self.voided = NumberTally(0, [])
        self.reissued = ReissueTally(0, [])
        self._stacks: Sequence[Sequence[str]] = ()
        self.steps: Steps = {
            e.TableCreated: self._created,
            e.ShuffleCommitted: self._committed,
            e.PackCut: self._cut,
            e.PackRetired: self._retired,
            e.RoundVoided: self._voided,
            e.TokenReissued: self._reissued,
        }

    def _created(self, entry: Entry, event: e.TableCreated) -> None:
        self._stacks = event.options["stacked_packs"]

    def _committed(self, entry: Entry, event: e.ShuffleCommitted) -> None:
        self.shuffles = event.shuffle
        if event.shuffle <= len(self._stacks) and self._stacks[event.shuffle - 1]:
            _add(self.stacked, event.shuffle)

    def _cut(self, entry: Entry, event: e.PackCut) -> None:
        if is_without_entropy(entry, event):
            _add(self.without_entropy, event.shuffle)

    def _retired(self, entry: Entry, event: e.PackRetired) -> None:
        if event.reason == "operator":
            _add(self.discarded, event.shuffle)

    def _voided(self, entry: Entry, event: e.RoundVoided) -> None:
        _add(self.voided, event.round)

    def _reissued(self, entry: Entry, event: e.TokenReissued) -> None:
        _add(self.reissued, Reissue(entry.seq, event.seat, event.player_id))


def is_without_entropy(entry: Entry, cut: e.PackCut) -> bool:
    # The server runs its bots, so their entropy is its own.
    return not cut.entropy or bool(entry.cause and entry.cause.by == "bot")


def tally_of(numbers: Sequence[int]) -> NumberTally:
    return NumberTally(len(numbers), list(numbers[:MOST_LISTED]))


def _add(tally: NumberTally | ReissueTally, item: Any) -> None:
    tally.count += 1
    if tally.count <= MOST_LISTED:
        tally.first.append(item)
