"""Comparing a table's stored rows with those that its log gives, while play goes on."""

from collections import Counter
from collections.abc import Iterable, Mapping

from service.books import totals
from service.books.model import SNAPSHOT, TABLE, VERSION, Home
from service.books.models import MODELS
from service.books.projection import Projection
from service.books.rows import MEMBER, Row, Rows, look_up, rows_in
from service.books.snapshots import decode_snapshot
from service.log.commits import Head
from service.store.connection import Client
from service.store.events.streams import APP, ROOM, Streams

_NAME_OF_KIND = {index.kind: model.name for model in MODELS for index in model.indexes}
_FIELDS = {SNAPSHOT, *(model.name for model in MODELS)}


class Expected:
    """The rows that one table should have, worked out from its log alone."""

    def __init__(self, client: Client, streams: Streams, table_id: str) -> None:
        self._client, self._streams, self.table_id = client, streams, table_id
        app, room = streams.metadata(table_id, [APP, ROOM])
        assert app is not None
        self.home = Home(app, room or "")
        self.rows: Rows = {}
        self._projection, self._archived = Projection(table_id, self.home), False

    def reach(self, head: Head) -> None:
        """Fold the log to this head at least. Raises if it does not lead there."""
        self._fold_to(head.seq)
        # An archive is folded to its end, which is later if the table has closed meanwhile.
        reached = self._projection.head
        if reached != head and not (self._archived and reached.seq > head.seq):
            raise ValueError(f"it does not lead to its head, event {head.seq}")

    def wrong_rows(self, stored: Mapping[Row, bytes | None], extra: Iterable[Row] = ()) -> set[Row]:
        """The rows that Redis has wrong, among those expected and some `extra` ones.

        `stored` is an earlier reading, which only says where to look. The projector may have
        written since, so a row is judged only if no commit touched it while it was read again.
        """
        self._catch_up()
        suspects = {row for row, value in self.rows.items() if stored.get(row) != value}
        suspects.update(row for row in extra if row not in self.rows)
        wrong: set[Row] = set()
        while suspects:
            found = look_up(self._client, suspects)
            touched = self._catch_up()
            wrong.update(row for row in suspects - touched if found[row] != self.rows.get(row))
            suspects &= touched
        return wrong

    def rows_nearby(self) -> Rows:
        """The table's stored rows, in the keys where it should have some, and during its life."""
        assert self._projection.snapshot is not None
        table, found = self._projection.snapshot.table, Rows()
        since, until = f"[{table.created_at:013d}", f"({table.at + 1:013d}"
        for shape, key in {row[:2] for row in self.rows}:
            if key.endswith(table.id):
                found.update(rows_in(self._client, key))
            elif shape == "zset" and self._client.type(key) == b"zset":
                members = map(bytes.decode, self._client.zrangebylex(key, since, until))
                found |= {Row(shape, key, name): MEMBER for name in members if table.id in name}
        return without_versions(found)

    def parts_keys(self) -> set[str]:
        return {key for key in {row.key for row in self.rows} if totals.holds_parts(key)}

    def _catch_up(self) -> set[Row]:
        """Fold as far as the projector has, and give the rows that this touched."""
        [raw] = look_up(self._client, [TABLE.row(TABLE.key_of(self.table_id), SNAPSHOT)]).values()
        snapshot = decode_snapshot(raw)
        return self._fold_to(snapshot.head.seq if snapshot else 0)

    def _fold_to(self, seq: int) -> set[Row]:
        if self._archived:
            return set()
        if log := self._streams.archive.log(self.table_id):
            self._projection, self._archived = Projection(self.table_id, self.home), True
            rows = self._projection.archived(log.commits(0, log.last_seq))
        else:
            commits = self._streams.commits(self.table_id, self._projection.head.seq, seq)
            rows = self._projection.advance(commits)
        self.rows |= rows
        return set(rows)


def without_versions(rows: Rows) -> Rows:
    """A version is random, and so is the one field that no log gives."""
    return {row: it for row, it in rows.items() if row.name != VERSION or row.kind != TABLE.kind}


def in_words(wrong: Iterable[Row]) -> list[str]:
    return [
        f"The {name}: {count:,} {'row differs' if count == 1 else 'rows differ'} from the log."
        for name, count in sorted(Counter(map(_model_name, wrong)).items())
    ]


def _model_name(row: Row) -> str:
    if row.kind == TABLE.kind:
        return row.name if row.name in _FIELDS else SNAPSHOT
    return _NAME_OF_KIND.get(row.kind, "unknown keys")
