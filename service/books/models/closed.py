"""The closed tables that are still in Redis, by time of closing, for the archiver."""

from service.books.model import ReadModel, Step
from service.books.rows import MEMBER, Index, Rows

CLOSED = Index("closed", "zset")


class ClosedTables(ReadModel):
    """Lists a table from its close until it is archived."""

    name = "list of tables to archive"
    indexes = (CLOSED,)

    def fold(self, step: Step) -> Rows:
        if not step.after.closed:
            return {}
        member = f"{step.commit.at:013d}.{step.table_id}"
        return {CLOSED.row(CLOSED.key(step.partition), member): MEMBER}

    @classmethod
    def once_archived(cls, rows: Rows) -> Rows:
        return {}
