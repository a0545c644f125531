"""Closing the tables of a room that is not open."""

from contextlib import suppress

from service.rooms.places import Places
from service.rooms.records import Rooms
from service.rules.actions import Close
from service.rules.refusals import Refusal
from service.tables.commands import Order, cause_of_order
from service.tables.writing import Writer


class Closer:
    """Orders tables to close, which each does when its round ends.

    The request that closes a room orders them all. The sweeper, as it looks at each place, finds
    any that were missed because that request died, or because a join raced it.
    """

    def __init__(self, rooms: Rooms, places: Places, writer: Writer) -> None:
        self._rooms = rooms
        self._places = places
        self._writer = writer

    def close_tables(self, app: str, room: str) -> None:
        for table_id in self._places.table_ids(app, room):
            self._close(table_id)

    def close_if_room_is_closed(self, app: str, room: str, table_id: str) -> None:
        record = self._rooms.get(app, room)
        if record and not record.open:
            self._close(table_id)

    def _close(self, table_id: str) -> None:
        # It may be closing already, or not have been created yet.
        with suppress(Refusal):
            self._writer.execute(Order(table_id, Close()), cause_of_order)
