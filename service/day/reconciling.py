"""Holding wallet entries to each other, and to the tables' buy-ins and cash-outs.

Whatever happened in the period, on either side, needs its other half. That half may lie outside
the period: in the rest of a log, or in a wallet that was saved whole.
"""

import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator

from msgspec import Struct

from service.day.figures import Adjustments
from service.day.folder import Manifest, WalletEntry
from service.day.sittings import Move
from service.rules.instants import to_instant, to_millis

# A debit is refunded after 10 seconds. This also allows for a sweeper that was stopped a while.
_LONGEST_WAIT_MILLIS = 3_600_000

_TABLES = """
CREATE TABLE entries (
    player, seq, id, at, amount, balance, reason, reference, table_id,
    listed,  -- It is among the period's entries.
    confirmed DEFAULT 0  -- It is in the wallet that was saved whole, after the logs.
);
CREATE INDEX in_order ON entries (player, seq);
CREATE INDEX by_reference ON entries (player, reference, reason);
CREATE TABLE moves (table_id, reason, player, sitting, at, amount, reference);
CREATE INDEX by_debit ON moves (table_id, reference);
CREATE INDEX by_sitting ON moves (table_id, sitting, reason, reference);
CREATE TABLE unread (table_id PRIMARY KEY);
CREATE VIEW judged AS SELECT * FROM entries WHERE listed AND table_id NOT IN unread;
"""

_STRANDED = """
FROM judged e WHERE reason = 'buy_in'
AND NOT EXISTS (SELECT 1 FROM moves m WHERE (m.table_id, m.reference, m.player)
    = (e.table_id, e.reference, e.player))
AND NOT EXISTS (SELECT 1 FROM entries r WHERE (r.player, r.reference, r.reason)
    = (e.player, e.reference, 'refund'))
"""
_ON_ITS_WAY = "(confirmed AND at >= :lately)"

# Each query gives a player, a table, and the blanks of its sentence.
_CHECKS = {
    "Entry {} is dated {}, outside the period.": """
        SELECT player, table_id, id, at FROM entries
        WHERE listed AND NOT (:since <= at AND at < :until)""",
    "Entry {} is not one that a wallet can have.": """
        SELECT player, table_id, id FROM entries
        WHERE id != player || ':' || seq OR balance < 0 OR (seq = 1 AND balance != amount)
        OR (reason = 'adjustment') != (table_id IS NULL)""",
    "Entry {} is followed by {}: an entry is missing or repeated.": """
        SELECT player, NULL, last_id, id FROM (
            SELECT player, id, seq, lag(id) OVER w AS last_id, lag(seq) OVER w AS last_seq
            FROM entries WINDOW w AS (PARTITION BY player ORDER BY seq))
        WHERE seq != last_seq + 1""",
    "Entry {} takes a balance of {:,} by {:+,} to {:,}.": """
        SELECT b.player, b.table_id, b.id, a.balance, b.amount, b.balance
        FROM entries b JOIN entries a ON (a.player, a.seq) = (b.player, b.seq - 1)
        WHERE a.balance + b.amount != b.balance""",
    "Entry {} is dated before the one that it follows.": """
        SELECT b.player, b.table_id, b.id
        FROM entries b JOIN entries a ON (a.player, a.seq) = (b.player, b.seq - 1)
        WHERE b.at < a.at""",
    "The reference {} has {} entries of the kind {}, and may have one.": """
        SELECT player, table_id, reference, count(*), reason FROM entries
        GROUP BY player, reference, reason HAVING count(*) > 1 AND max(listed)""",
    "The buy-in {}, of {:,}, has no such debit in the wallet.": """
        SELECT player, table_id, reference, amount FROM moves m
        WHERE reason = 'buy_in' AND :since <= at AND at < :until
        AND NOT EXISTS (SELECT 1 FROM entries e
            WHERE (e.player, e.reference, e.reason, e.table_id, e.amount)
            = (m.player, m.reference, 'buy_in', m.table_id, -m.amount))""",
    "Entry {} is a debit of {:,}, and its buy-in was of {:,}.": """
        SELECT e.player, e.table_id, e.id, -e.amount, m.amount FROM judged e JOIN moves m
        ON (m.table_id, m.reference, m.player) = (e.table_id, e.reference, e.player)
        WHERE e.reason = 'buy_in' AND m.amount != -e.amount
        AND NOT (:since <= m.at AND m.at < :until)""",
    "Entry {} is a debit of {:,} that neither reached its table nor was refunded.": f"""
        SELECT player, table_id, id, -amount {_STRANDED} AND NOT {_ON_ITS_WAY}""",
    "Entry {} is a refund of {:,}, and the wallet has no such debit.": """
        SELECT player, table_id, id, amount FROM entries r WHERE listed AND reason = 'refund'
        AND NOT EXISTS (SELECT 1 FROM entries e
            WHERE (e.player, e.reference, e.reason, e.table_id, e.amount)
            = (r.player, r.reference, 'buy_in', r.table_id, -r.amount) AND e.seq < r.seq)""",
    "The buy-in {}, of {:,}, reached the table and was refunded too.": """
        SELECT m.player, m.table_id, m.reference, m.amount FROM moves m JOIN entries r
        ON (r.player, r.reference, r.reason) = (m.player, m.reference, 'refund')
        WHERE r.listed OR (:since <= m.at AND m.at < :until)""",
    "A sitting was cashed out for {:,} at {}, and the wallet has {} such credits.": """
        SELECT * FROM (SELECT player, table_id, amount, at, (
            SELECT count(*) FROM moves b CROSS JOIN entries e
            WHERE (b.table_id, b.sitting, b.reason) = (m.table_id, m.sitting, 'buy_in')
            AND (e.player, e.reference, e.reason, e.table_id, e.amount)
            = (m.player, b.reference, 'cash_out', m.table_id, m.amount)) AS credits
            FROM moves m WHERE reason = 'cash_out')
        WHERE credits > 1 OR (credits = 0 AND :since <= at AND at < :until)""",
    "Entry {} is a cash-out of {:,}, and the table's log has no such end.": """
        SELECT player, table_id, id, amount FROM judged e WHERE reason = 'cash_out'
        AND NOT EXISTS (SELECT 1 FROM moves b CROSS JOIN moves m
            WHERE (b.table_id, b.reference, b.player) = (e.table_id, e.reference, e.player)
            AND (m.table_id, m.sitting, m.reason, m.amount)
            = (b.table_id, b.sitting, 'cash_out', e.amount))""",
}


class Mismatch(Struct):
    """Where a wallet disagrees with a table's log, or with itself."""

    player_id: str
    table_id: str | None
    detail: str


class Reconciliation:
    """A period's entries and moves, in an unnamed SQLite database, which spills to a file."""

    def __init__(self, manifest: Manifest) -> None:
        self._manifest = manifest
        lately = to_instant(to_millis(manifest.began_at) - _LONGEST_WAIT_MILLIS)
        self._times = {"since": manifest.since, "until": manifest.until, "lately": lately}
        self._db = sqlite3.connect("")
        self._db.executescript(_TABLES)

    def close(self) -> None:
        self._db.close()

    def add_entries(self, entries: Iterable[WalletEntry]) -> None:
        """The period's entries."""
        insert = "INSERT INTO entries VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, 1, 0)"
        self._db.executemany(insert, map(_row, entries))

    def add_edges(self, entries: Iterable[WalletEntry]) -> None:
        """Whole wallets, after the period's entries."""
        manifest, run = self._manifest, self._db.execute
        for entry in entries:
            row = _row(entry)
            known = run("UPDATE entries SET confirmed = 1 WHERE (player, seq) = (?, ?)", row[:2])
            # The entries of days that were over are all listed, so no other may stand in for one.
            was_due = manifest.whole_days and manifest.since <= entry.at < manifest.until
            if not (known.rowcount or was_due):
                run("INSERT INTO entries VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, 0, 1)", row)

    def add_move(self, table_id: str, move: Move) -> None:
        self._db.execute("INSERT INTO moves VALUES (?, ?, ?, ?, ?, ?, ?)", (table_id, *move))

    def pass_over(self, table_id: str) -> None:
        """This table's log is missing or false, so its entries cannot be judged by it."""
        self._db.execute("INSERT OR IGNORE INTO unread VALUES (?)", (table_id,))

    def tables_named(self) -> list[str]:
        query = "SELECT DISTINCT table_id FROM entries WHERE listed AND table_id NOT NULL"
        return [table_id for (table_id,) in self._db.execute(query)]

    def mismatches(self) -> Iterator[Mismatch]:
        for sentence, query in _CHECKS.items():
            for player_id, table_id, *blanks in self._db.execute(query, self._times):
                yield Mismatch(player_id, table_id, sentence.format(*blanks))

    def debits_on_their_way(self) -> int:
        """Those that had neither reached a table nor been refunded, but still had time to."""
        return self._count(f"SELECT count(*) {_STRANDED} AND {_ON_ITS_WAY}")

    def entries(self) -> int:
        return self._count("SELECT count(*) FROM entries WHERE listed")

    def wallets(self) -> int:
        return self._count("SELECT count(DISTINCT player) FROM entries WHERE listed")

    def adjustments(self) -> dict[str, Adjustments]:
        """By day."""
        days: dict[str, Adjustments] = defaultdict(Adjustments)
        query = "SELECT at, amount FROM entries WHERE listed AND reason = 'adjustment'"
        for at, amount in self._db.execute(query):
            day = days[at[:10]]
            day.count += 1
            day.given += max(amount, 0)
            day.taken += max(-amount, 0)
        return days

    def _count(self, query: str) -> int:
        return int(self._db.execute(query, self._times).fetchone()[0])


def _row(it: WalletEntry) -> tuple[object, ...]:
    seq = int(it.id.rpartition(":")[2])
    where = (it.reason, it.reference, it.table_id)
    return (it.player_id, seq, it.id, it.at, it.amount, it.balance, *where)
