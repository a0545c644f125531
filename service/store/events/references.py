"""What became of a buy-in's reference at a wallet table or a room's, and closing an unused one.

The append notes in the table's metadata which sitting each reference went into, and how each
sitting ended. So no log is read, and the answer outlasts archiving.
"""

from collections.abc import Sequence
from importlib.resources import files
from typing import NamedTuple

from service.store import keys
from service.store.connection import Client
from service.store.durability import Durability
from service.store.events.batching import BatchedScript
from service.store.events.streams import reference_field

_STATES = files(__package__).joinpath("reference_states.lua").read_bytes()
_CLOSED = "closed"


def sitting_field(reference: str) -> str:
    return f"sitting:{reference}"


def cashed_out_field(sitting: int) -> str:
    return f"cashed_out:{sitting}"


class ReferenceState(NamedTuple):
    """What became of a reference: it is pending, closed unused, or part of a sitting."""

    closed: bool = False
    # The sitting that it went into, by the seq of its `seat_taken`.
    sitting: int | None = None
    # None until that sitting has ended.
    cashed_out: int | None = None
    # The event that used it.
    seq: int | None = None

    @property
    def pending(self) -> bool:
        return not self.closed and self.sitting is None

    @property
    def over(self) -> bool:
        return self.closed or self.cashed_out is not None


class References:
    """Reads and closes the references in tables' metadata."""

    def __init__(self, client: Client, durability: Durability) -> None:
        self._client = client
        self._states = BatchedScript(client, _STATES)
        self._durability = durability

    def state(self, table_id: str, reference: str) -> ReferenceState:
        return self.states(table_id, [reference])[reference]

    def states(self, table_id: str, references: Sequence[str]) -> dict[str, ReferenceState]:
        replies = self._states([keys.metadata(table_id)], references)
        return {
            reference: ReferenceState(closed=True)
            if used == _CLOSED.encode()
            else ReferenceState(False, _number(sitting), _number(cashed_out), _number(used))
            for reference, (used, sitting, cashed_out) in zip(references, replies, strict=True)
        }

    def close(self, table_id: str, reference: str) -> None:
        """Make `append.lua` refuse a reference from now on, unless it has already been used."""
        self._client.hsetnx(keys.metadata(table_id), reference_field(reference), _CLOSED)

    def confirm_over(self, table_id: str, reference: str, state: ReferenceState) -> None:
        """Wait until replicas have the closing or cash-out, before a wallet or room acts on it."""
        if state.sitting is None:
            field, value = reference_field(reference), _CLOSED
        else:
            field, value = cashed_out_field(state.sitting), str(state.cashed_out)
        self._durability.confirm_field(keys.metadata(table_id), field, value)


def _number(text: bytes | None) -> int | None:
    return int(text) if text else None
