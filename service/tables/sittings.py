"""What a commit must tell the wallets, the room and the list of players."""

from collections.abc import Sequence

from service.rules.actions import BuyIn, Cause, TakeSeat
from service.rules.events import ChipsMoved, Event, HandSettled, SeatLeft, SeatTaken
from service.rules.terms import CASHIER, PLAYER
from service.store.events.follow_ups import Departure, Played, SatDown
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


def departures(before: Loaded, events: Sequence[Event]) -> list[Departure]:
    gone = tuple(event.player_id for event in events if isinstance(event, SeatLeft))
    seq = before.head.seq + len(events)
    return [Departure(before.app, before.table.id, seq, before.names.room, gone)] if gone else []


def who_played(event: Event) -> list[str]:
    """The ids of the players who won, lost or tied in this event. Some may be bots."""
    if isinstance(event, ChipsMoved) and CASHIER not in (event.payer, event.payee):
        accounts = event.payer, event.payee
        return [it.removeprefix(PLAYER) for it in accounts if it.startswith(PLAYER)]
    return [event.player_id] if isinstance(event, HandSettled) else []


def sightings(before: Loaded, after: Loaded, events: Sequence[Event]) -> list[SatDown | Played]:
    """The people who sat down or played in a commit, at a table of any kind."""
    table, played = after.table, set[str]()
    found: list[SatDown | Played] = []
    for event in events:
        if isinstance(event, SeatTaken) and not event.bot:
            found.append(SatDown(after.app, table.id, table.at, event.player_id))
        played.update(who_played(event))
    for seat in before.table.seats.values() if played else ():
        if seat.player_id in played and not seat.bot:
            # The cash-out counts the chips of a seat that has gone.
            still = table.seat_of(seat.player_id) if table.options.wallet else None
            chips = (still.taken_seq, table.seq, still.balance) if still else None
            found.append(Played(after.app, table.id, table.at, seat.player_id, chips))
    return found
