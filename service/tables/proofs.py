"""Making the proof of a round, from a few short reads of a log of any length."""

from collections.abc import Callable, Collection, Iterable, Iterator
from functools import partial

from service.audit.proof.basis import basis_of, place_of
from service.audit.round_detail import Record, records_of
from service.auth.signing import Signer
from service.books.models.milestones import MILESTONE_EVENTS
from service.books.reading import ReadModels
from service.books.segments import SEGMENT_EVENTS
from service.log.commits import Head
from service.log.proofs import MAX_BODY, MAX_EVENTS, Proof, Run, TooLarge, write_proof
from service.rules import events as e
from service.rules.refusals import Refusal
from service.rules.state import Pack, Seat, Table
from service.store.events.streams import Streams
from service.tables.cache import Loaded
from service.tables.history import History
from service.tables.reading import Reader

# So few events take less room than the receipt of another run.
_BRIDGED = 3
_TOO_LARGE = (
    f"A proof may hold {MAX_EVENTS:,} events in {MAX_BODY:,} characters, and this round needs "
    "more. Use the table's signed log."
)

# Finds the seq of an event, given a test of the table after it, a test of it, and two bounds.
_Find = Callable[[Callable[[Table], bool], Callable[[e.Event], bool], int, int], int]


class Proofs:
    """Makes proofs. They hold only lines of the public log, so every reader gets the same one."""

    def __init__(
        self, store: Streams, models: ReadModels, reader: Reader, history: History, signer: Signer
    ) -> None:
        self._store = store
        self._models = models
        self._reader = reader
        self._history = history
        self._signer = signer

    def text(self, loaded: Loaded, number: int) -> str:
        table_id = loaded.table.id
        try:
            runs = [self._run(table_id, *span) for span in _spans(self._needed(loaded, number))]
            return write_proof(Proof(table_id, number, self._signer.key, runs))
        except TooLarge:
            raise Refusal("limit_reached", _TOO_LARGE) from None

    def _needed(self, loaded: Loaded, number: int) -> set[int]:
        """The seq of each event that the proof must hold."""
        now = loaded.table
        if now.in_round and number == now.round:
            detail = f"Round {number} is still being played. Ask again when it has ended"
            raise Refusal("seed_sealed", f"{detail} and its seed is revealed.")
        records = self._round(loaded, number)
        first, last, opened = records[0].seq, records[-1].seq, records[0].event
        assert isinstance(opened, e.RoundOpened)
        basis = basis_of(opened, records)
        if any(pack.shuffle in basis.shuffles for pack in now.unrevealed()):
            raise Refusal("seed_sealed", _when_to_come_back(now, number))
        find = partial(self._find, now.id)
        needed = {1, basis.prompt_id or 1, *range(first, last + 1)}
        needed |= {_seed(find, shuffle, last, now.seq) for shuffle in basis.shuffles}
        if not (basis.signed or basis.carried):
            return needed
        then, _ = self._history.table_at(now.id, first)
        if basis.carried and then.pack:
            committed, cut, latest = _making_of(find, then.pack, first)
            needed |= {committed, cut, latest}
            if then.pack.withheld:
                earlier = self._history.table_at(now.id, committed)[0].round
                needed |= {record.seq for record in self._round(loaded, earlier)}
        return needed | self._key_sets(then, basis.signed, needed)

    def _key_sets(self, then: Table, seats: Collection[int], others: set[int]) -> set[int]:
        """For each seat, a `key_set` of the key that it has `then`.

        A verifier takes the last in the proof. So if the runs happen to hold a later one for that
        seat, the search goes on from there.
        """
        find, found = partial(self._find, then.id), dict.fromkeys(seats, 0)
        after = {seat: then.seats[seat].taken_seq for seat in seats}
        while after:
            found |= {n: _key_set(find, then.seats[n], seq, then.seq) for n, seq in after.items()}
            after = {
                it.event.seat: it.seq - 1
                for first, last in _spans([*others, *found.values()])
                for it in self._records(then.id, first - 1, min(last, then.seq))
                if isinstance(it.event, e.KeySet) and it.seq > found.get(it.event.seat, it.seq)
            }
        return set(found.values())

    def _round(self, loaded: Loaded, number: int) -> list[Record]:
        summary, records = self._history.summary(loaded, number), []
        for record in self._records(loaded.table.id, summary.first_seq - 1, summary.last_seq):
            records.append(record)
            if len(records) > MAX_EVENTS:
                raise TooLarge
            if isinstance(record.event, e.RoundEnded):
                break
        return records

    def _records(self, table_id: str, after: int, until: int) -> Iterator[Record]:
        for commit in self._store.commits(table_id, after, until):
            yield from (record for record in records_of(commit) if after < record.seq <= until)

    def _find(
        self,
        table_id: str,
        has_happened: Callable[[Table], bool],
        is_it: Callable[[e.Event], bool],
        after: int,
        until: int,
    ) -> int:
        """Halve the span by its milestones, and read only what is left."""
        # An archived table has only the wider ones at hand, so those go first.
        for stride in (SEGMENT_EVENTS, MILESTONE_EVENTS):
            marks = range(after + stride - after % stride, until + 1, stride)
            while marks:
                middle = len(marks) // 2
                snapshot = self._models.snapshot_before(table_id, marks[middle])
                if snapshot and has_happened(snapshot.table):
                    until, marks = snapshot.head.seq, marks[:middle]
                else:
                    after = max(after, snapshot.head.seq if snapshot else 0)
                    marks = marks[middle + 1 :]
        return max(it.seq for it in self._records(table_id, after, until) if is_it(it.event))

    def _run(self, table_id: str, first: int, last: int) -> Run:
        lines = list(self._reader.lines(table_id, first - 1, last))
        return Run.of(lines, self._signer.receipt(table_id, Head(last, lines[-1].hash)))


def _seed(find: _Find, shuffle: int, after: int, until: int) -> int:
    return find(
        lambda table: table.seq > after and all(it.shuffle != shuffle for it in table.unrevealed()),
        lambda event: isinstance(event, e.ShuffleRevealed) and event.shuffle == shuffle,
        after,
        until,
    )


def _key_set(find: _Find, seat: Seat, after: int, until: int) -> int:
    """An event between these bounds that gave a seat the key which it has at `until`."""

    def has_the_key(table: Table) -> bool:
        then = table.seats.get(seat.number)
        return table.seq > after and then is not None and then.key == seat.key

    wanted = e.KeySet(seat.number, seat.player_id, seat.key)
    return find(has_the_key, lambda event: event == wanted, after, until)


def _making_of(find: _Find, pack: Pack, until: int) -> tuple[int, int, int]:
    """The commitment, the cut and the latest draw of the pack that is in use at `until`."""
    number = pack.shuffle

    def has_given(cards: int) -> Callable[[Table], bool]:
        return lambda table: bool(
            table.pack and table.pack.shuffle == number and table.pack.drawn >= cards
        )

    def is_its(kind: type[e.ShuffleCommitted | e.PackCut]) -> Callable[[e.Event], bool]:
        return lambda event: isinstance(event, kind) and event.shuffle == number

    committed = find(has_given(0), is_its(e.ShuffleCommitted), 0, until)
    # The command that cuts a pack also burns its first card.
    cut = find(has_given(1), is_its(e.PackCut), committed, until)
    latest = (number, pack.drawn - 1)
    return (
        committed,
        cut,
        find(has_given(pack.drawn), lambda it: place_of(it) == latest, cut, until),
    )


def _spans(seqs: Iterable[int]) -> list[tuple[int, int]]:
    spans: list[tuple[int, int]] = []
    for seq in sorted(set(seqs)):
        joins = spans and seq - spans[-1][1] <= _BRIDGED + 1
        spans.append((spans.pop()[0] if joins else seq, seq))
    return spans


def _when_to_come_back(table: Table, number: int) -> str:
    sealed = f"The cards of round {number} come from a shuffle whose seed is still sealed."
    pack, penetration = table.pack, getattr(table.options, "penetration", None)
    if pack is None or table.retired:
        return f"{sealed} Ask again when round {table.round} has ended, and that is revealed."
    left = (pack.size * penetration // 100 if penetration else pack.size) - pack.drawn
    sooner = "the table closes" if penetration else "the bank passes or the table closes"
    when = f"once about {max(left, 1)} more cards are dealt and their round has ended"
    return f"{sealed} Ask again when it is retired: {when}, or when {sooner}."
