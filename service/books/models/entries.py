"""The index of ledger entries: the commits in which chips moved. The entries are in the logs."""

from service.books.model import ReadModel, Step
from service.books.postings import LedgerPosition
from service.books.rollups import position_rollups, rolled_up
from service.books.rows import MEMBER, Index, Rows
from service.rules.events import ChipsMoved

APP_POSTINGS, APP_ROLLUPS = Index("app_postings", "zset"), Index("app_rollups", "zset")
TABLE_POSTINGS, TABLE_ROLLUPS = Index("table_postings", "zset"), Index("table_rollups", "zset")


class EntryIndex(ReadModel):
    """Lists each commit that moved chips, under its app and under its table."""

    name = "index of entries"
    indexes = (APP_POSTINGS, APP_ROLLUPS, TABLE_POSTINGS, TABLE_ROLLUPS)

    def fold(self, step: Step) -> Rows:
        if not any(isinstance(event, ChipsMoved) for event in step.events):
            return {}
        position = LedgerPosition(step.commit.at, step.table_id, step.after.seq)
        return {
            APP_POSTINGS.row(APP_POSTINGS.key(step.partition, step.home.app), position): MEMBER,
            TABLE_POSTINGS.row(TABLE_POSTINGS.key_of(step.table_id), position): MEMBER,
        }

    @classmethod
    def once_archived(cls, rows: Rows) -> Rows:
        return rolled_up(rows, position_rollups)
