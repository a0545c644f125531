"""What a table needs to know of a player who has left it, in case they come back.

A snapshot forgets such players, and so stays one size however many have come and gone. Each
departure is a row of its own instead, which is looked up when that player next takes a seat.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from service.log.commits import Commit, fold
from service.rules.events import Event, SeatLeft, SeatTaken
from service.rules.state import Table


class Absentee(NamedTuple):
    """A player as they left. `departure` counts the table's, from 1."""

    player_id: str
    departure: int
    owes: int
    reissued_seq: int


# A player's last departure among those that a table has forgotten, if they have one.
Recall = Callable[[str], Absentee | None]


def nobody(player_id: str) -> None:
    """The `Recall` of a table that has forgotten nothing."""


def may_have_forgotten(table: Table, player_id: str) -> bool:
    return bool(table.forgotten) and player_id not in table.debts and not table.seat_of(player_id)


def newcomer(events: Sequence[Event]) -> str | None:
    """The player whom a commit seats. That is always its first event."""
    return events[0].player_id if isinstance(events[0], SeatTaken) else None


def forget(table: Table, left: SeatLeft) -> Absentee:
    """Take a player who has just left out of the table, and give what it knew of them."""
    table.forgotten += 1
    table.debts, table.reissued_seq = {}, table.reissued_seq.copy()
    reissued_seq = table.reissued_seq.pop(left.player_id, 0)
    return Absentee(left.player_id, table.forgotten, left.owes, reissued_seq)


def restore_absentee(table: Table, player_id: str | None, recall: Recall) -> None:
    """Give a table what it forgot of a player who is about to sit."""
    found = recall(player_id) if player_id and may_have_forgotten(table, player_id) else None
    if found:
        table.debts = {**table.debts, found.player_id: found.owes}
    if found and found.reissued_seq:
        table.reissued_seq = {**table.reissued_seq, found.player_id: found.reissued_seq}


def fold_recalling(
    table_id: str, table: Table | None, commit: Commit, events: Sequence[Event], recall: Recall
) -> Table:
    """`fold`, for a table that came from a snapshot."""
    if table:
        restore_absentee(table, newcomer(events), recall)
    return fold(table_id, table, commit, events)
