"""What the service does at a room's table in the operator's place, such as start and close it."""

from typing import NamedTuple

from service.rules import engine
from service.rules.actions import BuyIn, Close, OperatorAction, RemovePlayer, Start
from service.rules.state import Table

# A short wait before a chore, so that players who join together share the first round.
PAUSE_MILLIS = 250
# A new table closes if no person sits down in this time, which is longer than a join may take.
_FIRST_PERSON_MILLIS = 30_000


class Chore(NamedTuple):
    """An action that the service will take at a room's table, and when."""

    due: int
    action: OperatorAction


def next_chore(table: Table) -> Chore | None:
    if table.closing:
        return None
    soon = table.at + PAUSE_MILLIS
    if all(seat.bot for seat in table.seats.values()):
        someone_left = table.sittings > len(table.seats)
        return Chore(soon if someone_left else table.created_at + _FIRST_PERSON_MILLIS, Close())
    for seat in table.seats.values():
        if table.is_staller(seat.player_id) and not seat.leaving:
            return Chore(table.at, RemovePlayer(seat.player_id))
        broke = seat.bot and table.seat_status(seat) == "cannot_cover"
        if broke and seat.number not in table.round_seats:
            lacking = table.options.min_stake - table.cover(seat)
            return Chore(soon, BuyIn(seat.player_id, max(table.options.starting_chips, lacking)))
    return Chore(soon, Start()) if table.phase == "waiting" and engine.can_start(table) else None
