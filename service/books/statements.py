"""An app's books across its tables: ledger entries, players' statements, and erasing a name."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from msgspec import Struct, field

from service.books.books import Books
from service.books.posting_index import Postings, Span
from service.books.postings import LedgerPosition
from service.books.reading import ReadModels
from service.books.rollups import Sums
from service.log.commits import Commit, read_event
from service.rules.events import ChipsMoved, HandSettled, InsuranceSettled, TableCreated
from service.rules.instants import to_instant
from service.rules.refusals import bad_field
from service.rules.terms import CASHIER, HOUSE, PLAYER, GameName, Instant, PaymentReason
from service.store.events.streams import PAGE, Streams

# A page gives up after this many entries, so that a filter which matches little stays cheap.
_MOST_SCANNED = 10_000
# Few enough that an archive's blocks are still cached when the stakes are read from them.
_ROUNDS_AT_ONCE = 10
# A commit, and the numbers of a player's rounds that it ended.
_Ended = tuple[LedgerPosition, list[int]]


class LedgerEntry(Struct):
    """One movement of chips. `id` is `{table_id}:{seq}`, and never changes."""

    id: str
    at: Instant
    table_id: str
    seq: int
    round: int
    payer: str = field(name="from")
    payee: str = field(name="to")
    amount: int
    reason: PaymentReason
    reference: str | None


class EntryPage(Struct):
    """Entries, oldest first. A page may be short, or empty, and still have a `next_cursor`."""

    entries: list[LedgerEntry]
    next_cursor: str | None


class StatementRound(Struct):
    """A round that the player was in, and the chips that they gained in it. `staked` is their final
    stakes, with doubles, splits and insurance: 0 for the banker, and in a voided round."""

    table_id: str
    game: GameName
    round: int
    ended_at: Instant
    seat: int
    was_banker: bool
    voided: bool
    staked: int
    net: int


class StatementTotals(Struct):
    """For the whole period. `net` is from play and from `bank_sales`, which are in no round."""

    rounds: int
    bought_in: int
    cashed_out: int
    bank_sales: int
    net: int


class Statement(Struct):
    """One player's period across the app's tables. `rounds` are those that ended in it.
    `totals` come with the first page, and are null on the rest."""

    player_id: str
    totals: StatementTotals | None
    rounds: list[StatementRound]
    next_cursor: str | None


class EntryFilter(NamedTuple):
    """Which ledger entries a request wants."""

    table_id: str | None = None
    player_id: str | None = None
    reason: str | None = None
    since: int = 0
    until: int | None = None
    cursor: LedgerPosition | None = None

    def admits(self, entry: LedgerEntry) -> bool:
        account = HOUSE if self.player_id == HOUSE else f"{PLAYER}{self.player_id}"
        theirs = not self.player_id or account in (entry.payer, entry.payee)
        return theirs and self.reason in (None, entry.reason)


class Statements:
    """The reads that span an app's tables."""

    def __init__(
        self, postings: Postings, models: ReadModels, store: Streams, books: Books
    ) -> None:
        self._postings = postings
        self._models = models
        self._store = store
        self._books = books

    def page(self, app: str, wanted: EntryFilter, limit: int) -> EntryPage:
        entries: list[LedgerEntry] = []
        last = None
        for scanned, (position, entry) in enumerate(self._scan(app, wanted)):
            admitted = wanted.admits(entry)
            if scanned == _MOST_SCANNED or (admitted and len(entries) == limit):
                return EntryPage(entries, str(last))
            if admitted:
                entries.append(entry)
            last = position
        return EntryPage(entries, None)

    def all_entries(self, app: str, wanted: EntryFilter) -> Iterator[LedgerEntry]:
        return (entry for _, entry in self._scan(app, wanted) if wanted.admits(entry))

    def statement(self, app: str, player_id: str, span: Span, limit: int) -> Statement:
        self._books.require_whole(app)
        page = list(islice(self._ends(app, player_id, span), limit + 1))
        cursor = str(page[limit - 1][0]) if len(page) > limit else None
        totals = None if span.start else self._totals(app, player_id, span)
        return Statement(player_id, totals, self._rounds(player_id, page[:limit]), cursor)

    def all_rounds(self, app: str, player_id: str, span: Span) -> Iterator[StatementRound]:
        self._books.require_whole(app)
        ends = self._ends(app, player_id, span)
        while page := list(islice(ends, PAGE)):
            yield from self._rounds(player_id, page)

    def refuse_an_account(self, app: str, player_id: str) -> None:
        """Refuse the name of an account in place of a player's id, unless a player has that id."""
        if player_id == CASHIER:
            cure = "Its entries are those of /v1/ledger/entries with reason=buy_in and cash_out."
        elif player_id.startswith(PLAYER):
            cure = f"Leave out `{PLAYER}`."
        else:
            return
        self._books.require_whole(app)
        if next(self._postings.of_player(app, player_id, Span()), None) is None:
            raise bad_field("player_id", f"That is an account, and no player's id. {cure}")

    def erase_name(self, app: str, player_id: str) -> None:
        self._books.require_whole(app)
        for table_id in self._postings.sums_by_table(app, player_id, Span()):
            self._store.set_name(table_id, player_id, None)

    def _ends(self, app: str, player_id: str, span: Span) -> Iterator[_Ended]:
        for position, own in self._postings.of_player(app, player_id, span):
            if own.rounds_ended and position != span.start:
                yield position, sorted(own.rounds_ended, reverse=span.newest_first)

    def _totals(self, app: str, player_id: str, span: Span) -> StatementTotals:
        by_table = self._postings.sums_by_table(app, player_id, span)
        return StatementTotals(**Sums.total(by_table.values())._asdict())

    def _rounds(self, player_id: str, ends: list[_Ended]) -> list[StatementRound]:
        wanted = [(position.table_id, number) for position, numbers in ends for number in numbers]
        by_table, found = iter(sorted(wanted)), dict[tuple[str, int], StatementRound]()
        while batch := list(islice(by_table, _ROUNDS_AT_ONCE)):
            found.update(zip(batch, self._read_rounds(player_id, batch), strict=True))
        return [found[each] for each in wanted]

    def _read_rounds(
        self, player_id: str, wanted: list[tuple[str, int]]
    ) -> Iterator[StatementRound]:
        """Rounds by table and number. The index has no stakes, so they come from the logs."""
        found = list(zip((it for it, _ in wanted), self._models.rounds(wanted), strict=True))
        games = dict(self._games({table_id for table_id, _ in wanted}))
        logs = self._store.commits_over([(table, it.first_seq, it.last_seq) for table, it in found])
        for (table_id, indexed), commits in zip(found, logs, strict=True):
            assert indexed.ended_at is not None
            seat, net = indexed.players[player_id]
            yield StatementRound(
                table_id=table_id,
                game=games[table_id],
                round=indexed.round,
                ended_at=to_instant(indexed.ended_at),
                seat=seat,
                was_banker=seat == indexed.banker,
                voided=indexed.voided,
                staked=0 if indexed.voided else _staked_by(player_id, indexed.round, commits),
                net=net,
            )

    def _games(self, table_ids: set[str]) -> Iterator[tuple[str, GameName]]:
        firsts = [(table_id, 1) for table_id in table_ids]
        for (table_id, _), commit in zip(firsts, self._store.commits_at(firsts), strict=True):
            created = read_event(commit.bodies[0])
            assert isinstance(created, TableCreated)
            yield table_id, created.game

    def _scan(self, app: str, wanted: EntryFilter) -> Iterator[tuple[LedgerPosition, LedgerEntry]]:
        """The entries of a period, in order.

        Refuses now, rather than when it is first read, if the books are not whole.
        """
        self._books.require_whole(app)
        cursor = wanted.cursor
        span = Span(wanted.since, wanted.until, cursor)
        if wanted.table_id:
            positions = self._postings.of_table(wanted.table_id, span)
        elif wanted.player_id and wanted.player_id != HOUSE:
            positions = (
                position for position, _ in self._postings.of_player(app, wanted.player_id, span)
            )
        else:
            positions = self._postings.of_app(app, span)
        return (found for found in self._entries(positions) if not cursor or found[0] > cursor)

    def _entries(
        self, positions: Iterator[LedgerPosition]
    ) -> Iterator[tuple[LedgerPosition, LedgerEntry]]:
        """The entries of these commits.

        The indexes only point: each is read from its table's log.
        """
        while batch := list(islice(positions, PAGE)):
            commits = self._store.commits_at(
                [(position.table_id, position.seq) for position in batch]
            )
            for (at, table_id, _), commit in zip(batch, commits, strict=True):
                for seq, body in enumerate(commit.bodies, commit.first_seq):
                    if body.type == "chips_moved" and isinstance(
                        move := read_event(body), ChipsMoved
                    ):
                        position = LedgerPosition(at, table_id, seq)
                        yield position, _entry(position, body.round, move)


def _staked_by(player_id: str, round_number: int, commits: Iterable[Commit]) -> int:
    """A player's final stakes in a round, from the commits that hold it."""
    bodies = (body for commit in commits for body in commit.bodies if body.round == round_number)
    settled = (read_event(body) for body in bodies if body.type.endswith("_settled"))
    return sum(
        event.stake
        for event in settled
        if isinstance(event, HandSettled | InsuranceSettled) and event.player_id == player_id
    )


def _entry(position: LedgerPosition, round_number: int, move: ChipsMoved) -> LedgerEntry:
    return LedgerEntry(
        id=f"{position.table_id}:{position.seq}",
        at=to_instant(position.at),
        table_id=position.table_id,
        seq=position.seq,
        round=round_number,
        payer=move.payer,
        payee=move.payee,
        amount=move.amount,
        reason=move.reason,
        reference=move.reference,
    )
