"""Checking that each answer of a seat with a key was signed with that key."""

from service.audit.steps import Steps, at_every_event
from service.log.entries import Entry
from service.log.faults import Unsound
from service.log.moves import is_signed_by
from service.rules import events as e
from service.rules.actions import Answer


class Signatures:
    """Follows each seat's key and prompt, and raises `Unsound` at an answer that is not signed."""

    def __init__(self) -> None:
        self._keys: dict[int, str | None] = {}
        self._prompt_hashes: dict[int, str] = {}
        self._following: Steps = {
            e.KeySet: self._key_set,
            e.SeatLeft: self._seat_left,
            e.PromptOpened: self._prompt_opened,
        }
        self.parts = (at_every_event(self._check), self._following)

    def note(self, entry: Entry) -> None:
        """Learn of a key or a prompt from before the events that are checked."""
        if step := self._following.get(type(entry.event)):
            step(entry, entry.event)

    def _key_set(self, entry: Entry, event: e.KeySet) -> None:
        self._keys[event.seat] = event.key

    def _seat_left(self, entry: Entry, event: e.SeatLeft) -> None:
        self._keys.pop(event.seat, None)

    def _prompt_opened(self, entry: Entry, event: e.PromptOpened) -> None:
        self._prompt_hashes[event.seat] = entry.hash

    def _check(self, entry: Entry, event: e.Event) -> None:
        cause = entry.cause
        if cause and cause.seat and isinstance(cause.action, Answer):
            key, prompt_hash = self._keys.get(cause.seat), self._prompt_hashes[cause.seat]
            if key and not is_signed_by(key, entry.table_id, prompt_hash, cause.action):
                move = f"This `{cause.action.name()}` is logged as seat {cause.seat}'s"
                raise Unsound(entry.seq, "conduct", f"{move}, but its key did not sign it.")
