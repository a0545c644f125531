"""What a round rests on. The maker of a proof and its verifier both ask here."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from service.rules import events as e
from service.rules.actions import Answer, Cause


class Logged(Protocol):
    """An event, with the cause that it carries."""

    @property
    def cause(self) -> Cause | None: ...

    @property
    def event(self) -> e.Event: ...


class Basis(NamedTuple):
    """What lies outside a round, and is needed to check it."""

    # The prompt at which the banker chose to deal.
    prompt_id: int | None
    # For each seat, the answers that it signed with a key from before the round.
    signed: dict[int, list[Answer]]
    # The shuffles that it uses, and those of them that were committed before it.
    shuffles: list[int]
    carried: list[int]


def basis_of(opened: e.RoundOpened, events: Sequence[Logged]) -> Basis:
    """The basis of a round, given its events from `round_opened` to `round_ended`."""
    signed: dict[int, list[Answer]] = {}
    keyed_before = set(opened.seats)
    for it in events:
        match it.cause:
            case Cause(_, int(seat), Answer() as answer) if seat in keyed_before:
                if answer.signature:
                    signed.setdefault(seat, []).append(answer)
        if isinstance(it.event, e.KeySet):
            keyed_before.discard(it.event.seat)
    drawn = _shuffles(events, e.CardBurned) | _shuffles(events, e.CardDealt)
    carried = (drawn | _shuffles(events, e.PackRetired)) - _shuffles(events, e.ShuffleCommitted)
    action = events[0].cause.action if events[0].cause else None
    prompt_id = action.prompt_id if isinstance(action, Answer) else None
    return Basis(prompt_id, signed, sorted(drawn | carried), sorted(carried))


def place_of(event: e.Event) -> tuple[int, int] | None:
    """The shuffle and position of the card that an event draws, if it draws one."""
    if isinstance(event, e.CardBurned):
        return event.shuffle, 0
    return (event.shuffle, event.position) if isinstance(event, e.CardDealt) else None


def _shuffles(
    events: Sequence[Logged],
    kind: type[e.CardBurned | e.CardDealt | e.PackRetired | e.ShuffleCommitted],
) -> set[int]:
    return {it.event.shuffle for it in events if isinstance(it.event, kind)}
