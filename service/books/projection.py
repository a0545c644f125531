"""One table's log, folded through every read model. Projecting, comparing and archiving use it."""

from collections.abc import Iterable, Mapping, Sequence

import msgspec

from service.books.absentee import Absentee, Recall, forget, newcomer, nobody, restore_absentee
from service.books.model import SNAPSHOT, TABLE, Home, ReadModel, Step
from service.books.models import MODELS
from service.books.rows import Rows
from service.books.snapshots import Snapshot, decode_snapshot
from service.log.commits import EMPTY, Commit, Head, fold
from service.rules.events import SeatLeft

_encode = msgspec.json.Encoder().encode
# Only a model that remembers something has a field in the table's hash.
_STATES = {it: msgspec.json.Decoder(it).decode for it in MODELS if it.__struct_fields__}


class Projection:
    """A table and its read models at one event. With no snapshot, that is the log's start."""

    def __init__(
        self,
        table_id: str,
        home: Home,
        snapshot: Snapshot | None = None,
        models: Sequence[ReadModel] = (),
    ) -> None:
        self.table_id, self.home, self.snapshot = table_id, home, snapshot
        self._models = {type(it): it for it in models or [model() for model in MODELS]}
        self._recall: Recall = nobody
        # Those who have left since `_recall` was given.
        self._left: dict[str, Absentee] = {}

    @classmethod
    def from_stored(cls, table_id: str, home: Home, stored: Mapping[bytes, bytes]) -> "Projection":
        """From a table's hash, or at the log's start if any of that cannot be read."""
        try:
            states = {it: read(stored[it.name.encode()]) for it, read in _STATES.items()}
            snapshot = decode_snapshot(stored[SNAPSHOT.encode()])
        except (KeyError, msgspec.DecodeError, UnicodeDecodeError):
            snapshot = None
        models = [states.get(model) or model() for model in MODELS] if snapshot else ()
        return cls(table_id, home, snapshot, models)

    @property
    def head(self) -> Head:
        return self.snapshot.head if self.snapshot else EMPTY

    @property
    def forgotten(self) -> int:
        return self.snapshot.table.forgotten if self.snapshot else 0

    def recall_with(self, recall: Recall) -> None:
        """Give it the way to find everyone who has left so far."""
        self._recall, self._left = recall, {}

    def advance(self, commits: Iterable[Commit]) -> Rows:
        """Fold the next commits, and give the rows that they change. The table's hash is last."""
        rows, began = Rows(), self.head
        for commit in commits:
            step = self._step(commit)
            for model in self._models.values():
                rows |= model.fold(step)
        if self.head != began:
            key = TABLE.key_of(self.table_id)
            rows[TABLE.row(key, SNAPSHOT)] = _encode(self.snapshot)
            for model in self._models.values():
                if type(model) in _STATES:
                    rows[TABLE.row(key, model.name)] = _encode(model)
        return rows

    def archived(self, whole_log: Iterable[Commit]) -> Rows:
        """Fold a whole log into the rows of an archived table. Those that it gives up are None."""
        rows, kept = self.advance(whole_log), Rows()
        for model in MODELS:
            kinds = {index.kind for index in model.indexes}
            own: Rows = {
                row: it for row, it in rows.items() if it is not None and row.kind in kinds
            }
            kept |= dict.fromkeys(own) | model.once_archived(own)
        return rows | kept

    def absentee(self, player_id: str) -> Absentee | None:
        return self._left.get(player_id) or self._recall(player_id)

    def _step(self, commit: Commit) -> Step:
        if not commit.follows(self.head):
            raise ValueError(f"its chain breaks after event {self.head.seq}")
        events, before = commit.read_events(), self.snapshot.table if self.snapshot else None
        if before:
            restore_absentee(before, newcomer(events), self.absentee)
        after = fold(self.table_id, before and before.fork(), commit, events)
        departures = [forget(after, it) for it in events if isinstance(it, SeatLeft)]
        self._left.update((it.player_id, it) for it in departures)
        self.snapshot = Snapshot(after, commit.hash)
        return Step(self.home, commit, events, before, after, departures, self._models)
