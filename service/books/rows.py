"""Read models as rows, which lets one piece of code write, compare and repair all of them.

A row is a field of a hash with its value, or a member of a sorted set, whose value is empty.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

import msgspec
from redis import WatchError

from service.books.lobby import place_of
from service.books.postings import player_posting_text
from service.books.projection import Progress, Projection
from service.store import keys
from service.store.connection import Client, watching

MEMBER = b""
# Even, to keep pairs together, and well below the 8,000 that a script can pass on.
_MOST_ARGUMENTS = 2000
_HASHES = {"table", "milestones", "rounds", "bookmarks", "guard", "tallies", "table_days", "days"}
_encode = msgspec.json.Encoder().encode


class Row(NamedTuple):
    key: str
    name: str

    @property
    def kind(self) -> str:
        return self.key.split(":")[3]

    @property
    def in_hash(self) -> bool:
        return self.kind in _HASHES

    @property
    def changes(self) -> bool:
        """Whether later events can alter it. The rest are written once."""
        return self.kind in ("table", "lobby")


# None stands for a row that should not be there.
Rows = dict[Row, bytes | None]


def rows_of(app: str, projection: Projection, progress: Progress) -> Rows:
    assert projection.snapshot is not None
    table_id = projection.table_id
    partition, own = keys.partition_of(table_id), keys.projected(table_id)
    rows: Rows = {
        Row(own, "snapshot"): _encode(projection.snapshot),
        Row(own, "ledger"): _encode(projection.ledger),
        Row(own, "round"): _encode(projection.open_round),
    }
    place = place_of(projection.snapshot.table)
    for listings, value in ((progress.listed, MEMBER), (progress.unlisted, None)):
        rows.update({Row(keys.lobby(partition, app, each), place): value for each in listings})
    if projection.snapshot.table.closed:
        rows[Row(keys.closed(partition), f"{projection.snapshot.table.at:013d}.{table_id}")] = (
            MEMBER
        )
    for number, snapshot in progress.milestones.items():
        rows[Row(keys.milestones(table_id), str(number))] = _encode(snapshot)
    for indexed in progress.rounds:
        rows[Row(keys.rounds(table_id), str(indexed.round))] = _encode(indexed)
    for absentee in progress.absentees:
        rows[Row(keys.absentees(table_id), str(absentee))] = MEMBER
    for position, moved_chips, by_player in progress.postings:
        if moved_chips:
            rows[Row(keys.app_postings(partition, app), str(position))] = MEMBER
            rows[Row(keys.table_postings(table_id), str(position))] = MEMBER
        for player_id, theirs in by_player.items():
            member = player_posting_text(position, theirs)
            rows[Row(keys.player_postings(partition, app, player_id), member)] = MEMBER
    return rows


def write_if_unchanged(
    client: Client, watched: Sequence[str], work_out: Callable[[], Rows]
) -> bool:
    """Write all the rows, or none if one of some keys of their partition is written meanwhile."""
    with watching(client, *watched) as transaction:
        rows = work_out()
        transaction.multi()
        write_rows(transaction, rows)
        try:
            transaction.execute()
        except WatchError:
            return False
    return True


def write_rows(pipe: Client, rows: Mapping[Row, bytes | None]) -> None:
    for command, key, arguments in commands_for(rows):
        pipe.execute_command(command, key, *arguments)


def commands_for(rows: Mapping[Row, bytes | None]) -> Iterator[tuple[str, str, list[str | bytes]]]:
    """The commands that write these rows.

    Few for each key, as a command costs this process far more than it costs Redis.
    """
    batches: dict[tuple[str, str], list[str | bytes]] = {}
    for row, value in rows.items():
        if value is None and not row.name:
            yield "UNLINK", row.key, []
        elif value is None:
            batches.setdefault(("HDEL" if row.in_hash else "ZREM", row.key), []).append(row.name)
        elif row.in_hash:
            batches.setdefault(("HSET", row.key), []).extend((row.name, value))
        else:
            batches.setdefault(("ZADD", row.key), []).extend(("0", row.name))
    for (command, key), arguments in batches.items():
        for start in range(0, len(arguments), _MOST_ARGUMENTS):
            yield command, key, arguments[start : start + _MOST_ARGUMENTS]
