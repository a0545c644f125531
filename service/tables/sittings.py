"""What a commit at a wallet table, or a room's, must tell the wallets and the room."""

from collections.abc import Sequence

from service.rules.actions import BuyIn, Cause, TakeSeat
from service.rules.events import Event, SeatLeft, SeatTaken
from service.store.events.follow_ups import Departure
from service.store.events.references import cashed_out_field, sitting_field
from service.tables.cache import Loaded
from service.tables.presence import sign_of_move


def metadata(
    loaded: Loaded, cause: Cause, events: Sequence[Event], reference: str | None
) -> dict[str, str]:
    """The fields to store: the reference's sitting, any cash-outs, and the mover's sign of life."""
    before = loaded.table
    sittings = {seat.player_id: seat.taken_seq for seat in before.seats.values()}
    found = {}
    for seq, event in enumerate(events, before.seq + 1):
        if isinstance(event, SeatTaken):
            sittings[event.player_id] = seq
        elif isinstance(event, SeatLeft):
            found[cashed_out_field(sittings[event.player_id])] = str(event.cashed_out)
    if reference and isinstance(cause.action, BuyIn | TakeSeat):
        found[sitting_field(reference)] = str(sittings[cause.action.player_id])
    if loaded.names.room and cause.by == "seat" and cause.seat:
        found |= sign_of_move(before, before.seats[cause.seat])
    return found


def departure(before: Loaded, events: Sequence[Event]) -> Departure | None:
    gone = tuple(event.player_id for event in events if isinstance(event, SeatLeft))
    if not gone:
        return None
    seq = before.head.seq + len(events)
    return Departure(before.app, before.table.id, seq, before.names.room, gone)
