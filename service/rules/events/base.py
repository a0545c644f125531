"""What every event is."""

from msgspec import Struct


class Event(Struct, frozen=True, omit_defaults=True):
    pass


class Decision(Event, frozen=True):
    """A seat's answer, which closes its prompt. `by_default` if the table answered for it."""

    seat: int
    by_default: bool = False
