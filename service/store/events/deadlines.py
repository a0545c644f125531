"""When each open table next needs the timekeeper. The append keeps these in step with the log."""

from collections.abc import Iterator, Sequence
from importlib.resources import files

from service.log.commits import Head
from service.store import keys
from service.store.connection import Client, master_of
from service.store.events.batching import BatchedScript
from service.store.events.nudges import nudge_workers
from service.store.events.queues import count_until, earliest

_RESCHEDULE = files(__package__).joinpath("reschedule.lua").read_bytes()


class Deadlines:
    """Each partition's open tables, sorted by when they next need the timekeeper."""

    def __init__(self, client: Client) -> None:
        self._client = client
        self._reschedule = BatchedScript(client, _RESCHEDULE)

    def until(
        self, millis: int, partitions: Sequence[int] = keys.PARTITIONS
    ) -> list[tuple[int, str]]:
        """Times and tables, earliest first; up to 100 from each partition."""
        pipe = self._client.pipeline(transaction=False)
        for partition in partitions:
            pipe.zrangebyscore(keys.deadlines(partition), 0, millis, 0, 100, withscores=True)
        return sorted(
            (int(due), table.decode()) for found in pipe.execute() for table, due in found
        )

    def first(self, partitions: Sequence[int]) -> int | None:
        """The time of the earliest deadline, if any table is open."""
        return earliest(self._client, map(keys.deadlines, partitions))

    def probe(self, partitions: Sequence[int]) -> None:
        """Send each master a write that changes nothing, which it refuses if it would a move."""
        by_master = {master_of(self._client, key): key for key in map(keys.deadlines, partitions)}
        pipe = self._client.pipeline(transaction=False)
        for key in by_master.values():
            pipe.zadd(key, {"no table": 0}, xx=True)
        pipe.execute()

    def count_until(self, millis: int) -> int:
        return count_until(self._client, map(keys.deadlines, keys.PARTITIONS), millis)

    def open_tables(self, partitions: Sequence[int] = keys.PARTITIONS) -> Iterator[str]:
        """Every open table. Each has a deadline, if only that for being idle."""
        for partition in partitions:
            yield from map(bytes.decode, self._client.zrange(keys.deadlines(partition), 0, -1))

    def reschedule(self, table_id: str, head: Head, millis: int) -> None:
        """Set a table's deadline, if its log still ends at `head`."""
        partition = keys.partition_of(table_id)
        names = (keys.heads(partition), keys.deadlines(partition))
        self._reschedule(names, (table_id, str(head), millis))

    def make_due(self, table_id: str, head: Head, now: int) -> None:
        """Reschedule a table for now, and wake the timekeeper, which sleeps until its old time."""
        self.reschedule(table_id, head, now)
        nudge_workers(self._client)

    def put_off(self, table_id: str, millis: int) -> None:
        self._client.zadd(keys.deadlines(keys.partition_of(table_id)), {table_id: millis}, xx=True)
