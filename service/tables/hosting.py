"""What the service does, in the operator's place, at a room's table. Its state alone decides."""

from typing import NamedTuple

from service.rules import engine
from service.rules.actions import BuyIn, Close, OperatorAction, Start
from service.rules.state import Table

# Seats that are taken together then play the first round together.
PAUSE_MILLIS = 250
# Longer than a join is given to take its seat.
_FIRST_PERSON_MILLIS = 30_000


class Chore(NamedTuple):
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
        broke = seat.bot and table.seat_status(seat) == "cannot_cover"
        if broke and seat.number not in table.round_seats:
            lacking = table.options.min_stake - table.cover(seat)
            return Chore(soon, BuyIn(seat.player_id, max(table.options.starting_chips, lacking)))
    return Chore(soon, Start()) if table.phase == "waiting" and engine.can_start(table) else None
