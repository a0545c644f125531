"""What a read model is: a name, and a fold of each commit into rows."""

from collections.abc import Mapping, Sequence
from typing import ClassVar, NamedTuple, TypeVar, cast

from msgspec import Struct

from service.books.absentee import Absentee
from service.books.rows import Index, Rows
from service.log.commits import Commit
from service.rules.events import Event
from service.rules.state import Table
from service.store import keys

# Each table's hash: its snapshot, the state of each read model, and a version.
TABLE = Index("table", "hash")
SNAPSHOT, VERSION = "snapshot", "version"

_Model = TypeVar("_Model", bound="ReadModel")


class Home(NamedTuple):
    """A table's app and room, which its log leaves out. A table made by hand has the room ""."""

    app: str
    room: str


class Step(NamedTuple):
    """One commit, with all that the runner has worked out about it. A fold changes none of it."""

    home: Home
    commit: Commit
    events: Sequence[Event]
    # None for the commit that creates the table.
    before: Table | None
    after: Table
    departures: Sequence[Absentee]
    models: Mapping[type["ReadModel"], "ReadModel"]

    @property
    def table_id(self) -> str:
        return self.after.id

    @property
    def partition(self) -> int:
        return keys.partition_of(self.after.id)

    def state_of(self, model: type[_Model]) -> _Model:
        """Another model's state. It has folded this commit only if it is earlier in `MODELS`."""
        return cast(_Model, self.models[model])


class ReadModel(Struct, array_like=True):
    """One read model at one table. Its fields are what it remembers from commit to commit.

    Its rows and its fields must follow from the log alone, since a rebuild compares them.
    """

    # As it stands in "The ...: 1 row differs", and its field in the table's hash.
    name: ClassVar[str]
    indexes: ClassVar[tuple[Index, ...]]

    def fold(self, step: Step) -> Rows:
        """The rows that a commit adds or changes, and with None those that it removes."""
        return {}

    @classmethod
    def once_archived(cls, rows: Rows) -> Rows:
        """The rows to keep for an archived table, given all that it had."""
        return rows
