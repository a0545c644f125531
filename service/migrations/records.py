"""The small stored forms that have changed. Each conversion is safe to repeat."""

from rq import Queue

from service.books.reading import ReadModels
from service.store import keys
from service.store.connection import Client
from service.store.events.deadlines import Deadlines
from service.store.events.streams import ROOM, Streams
from service.tables.presence import idle_lone_seat
from service.tables.timekeeping import next_turn

_ARCHIVE_QUEUE = "vingtun-archives"


def reset_guest_counts(client: Client) -> None:
    """A public key had one count for its whole life, which says nothing of the last 30 days."""
    client.unlink(keys.GUEST_COUNTS)


def schedule_lone_seats(client: Client, read_models: ReadModels) -> None:
    """Call the timekeeper to each room's table that has a lone seat, as its last commit did not."""
    deadlines, streams = Deadlines(client), Streams(client)
    for table_id in deadlines.open_tables():
        [room] = streams.metadata(table_id, [ROOM])
        snapshot = read_models.snapshot(table_id) if room else None
        if snapshot and idle_lone_seat(snapshot.table) and (due := next_turn(snapshot.table, room)):
            deadlines.reschedule(table_id, snapshot.head, due)


def delete_archive_queue(queue: Client) -> None:
    """Archiving was an RQ job. The jobs process now finds the tables that are due by itself."""
    Queue(_ARCHIVE_QUEUE, queue).delete()
    queue.delete(*(f"rq:{it}:{_ARCHIVE_QUEUE}" for it in ("wip", "finished", "failed", "workers")))
