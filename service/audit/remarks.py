"""What is within the rules, but what a reader of the audit should still be told."""

from collections.abc import Sequence
from typing import Any

from service.audit.report import MOST_LISTED, NumberTally, Reissue, ReissueTally
from service.log.entries import Entry
from service.rules import events as e


class Remarks:
    def __init__(self) -> None:
        self.shuffles = 0
        self.without_entropy = NumberTally(0, [])
        self.stacked = NumberTally(0, [])
        self.discarded = NumberTally(0, [])
        self.voided = NumberTally(0, [])
        self.reissued = ReissueTally(0, [])
        self._stacks: Sequence[Sequence[str]] = ()

    def follow(self, entry: Entry) -> None:
        event = entry.event
        if type(event) is e.PackCut:
            # The server runs its bots, so their entropy is its own.
            if not event.entropy or (entry.cause and entry.cause.by == "bot"):
                _add(self.without_entropy, event.shuffle)
        elif type(event) is e.ShuffleCommitted:
            self.shuffles = event.shuffle
            if event.shuffle <= len(self._stacks) and self._stacks[event.shuffle - 1]:
                _add(self.stacked, event.shuffle)
        elif type(event) is e.PackRetired and event.reason == "operator":
            _add(self.discarded, event.shuffle)
        elif type(event) is e.RoundVoided:
            _add(self.voided, event.round)
        elif type(event) is e.TokenReissued:
            _add(self.reissued, Reissue(entry.seq, event.seat, event.player_id))
        elif type(event) is e.TableCreated:
            self._stacks = event.options["stacked_packs"]


def tally_of(numbers: Sequence[int]) -> NumberTally:
    return NumberTally(len(numbers), list(numbers[:MOST_LISTED]))


def _add(tally: NumberTally | ReissueTally, item: Any) -> None:
    tally.count += 1
    if tally.count <= MOST_LISTED:
        tally.first.append(item)
