"""What every event is."""

from msgspec import Struct


class Event(Struct, frozen=True, omit_defaults=True):
    """The `data` of something that happened at a table."""


class Decision(Event, frozen=True):
    """A seat's answer, which closes its prompt. `by_default` if the table answered for it."""

    seat: int
    by_default: bool = False
