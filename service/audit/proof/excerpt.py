"""Picking out of a proof its round, and everything that the round rests on.

Anyone can get a receipt for any event. So whatever a choice of runs could bring about is `NoProof`
here, and never a fault of the house.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar

from service.audit.pack_order import FULL_PACK
from service.audit.proof.basis import basis_of, place_of
from service.audit.proof.runs import lacks
from service.log.entries import Entry
from service.log.faults import Unsound
from service.log.moves import is_signed_by
from service.log.proofs import NoProof
from service.rules import events as e
from service.rules.actions import Answer
from service.rules.state import Dealt
from service.rules.terms import PLAYER

_E = TypeVar("_E", bound=e.Event)


class CarriedPack(NamedTuple):
    """A shuffle from before the round, as the round found it."""

    committed: e.ShuffleCommitted
    cut: e.PackCut
    cut_entry: Entry
    left_out: tuple[Dealt, ...]
    drawn: int


class Excerpt:
    """The needed events of a proof. Raises `NoProof` if one is missing, or a run is not needed."""

    def __init__(self, number: int, runs: Sequence[Sequence[Entry]]) -> None:
        self._runs, self._entries = runs, [entry for run in runs for entry in run]
        self.first = self._entries[0]
        self._needed = {self.first.seq}
        self.round, self.opened = self._round(number)
        self.players = _players(self.opened, self.round)
        basis = basis_of(self.opened, self.round)
        self.prompt = None if basis.prompt_id is None else self._prompt(basis.prompt_id)
        self.keys = [self._key_set(seat, answers) for seat, answers in basis.signed.items()]
        self.seeds = dict(map(self._seed, basis.shuffles))
        self.carried = [self._carried(shuffle) for shuffle in basis.carried]
        for end in (entry for run in runs for entry in (run[0], run[-1])):
            if end.seq not in self._needed:
                detail = f"Round {number} does not rest on event {end.seq}, so the house would not"
                raise NoProof("runs", f"{detail} have put it in. Ask for the proof again.")

    def _round(self, number: int) -> tuple[list[Entry], e.RoundOpened]:
        start, opened = self._last(e.RoundOpened, lambda it: it.round == number, f"round {number}")
        run = next(run for run in self._runs if run[-1].seq >= start.seq)
        events = []
        for entry in run[start.seq - run[0].seq :]:
            events.append(entry)
            self._needed.add(entry.seq)
            if isinstance(entry.event, e.RoundEnded):
                return events, opened
        raise lacks(f"the rest of round {number}, after event {run[-1].seq}")

    def _prompt(self, seq: int) -> Entry:
        self._needed.add(seq)
        if not (found := self._at(seq)):
            raise lacks(f"event {seq}, the prompt at which the banker dealt")
        return found

    def _key_set(self, seat: int, answers: Sequence[Answer]) -> Entry:
        what = f"the key with which seat {seat} signed"
        entry, event = self._last(e.KeySet, lambda it: it.seat == seat, what, self.round[0].seq)

        def is_by_it(answer: Answer) -> bool:
            key, prompt = event.key, self._at(answer.prompt_id)
            return bool(key and prompt and is_signed_by(key, entry.table_id, prompt.hash, answer))

        own = self.players.get(seat, event.player_id) == event.player_id
        if not (own and any(map(is_by_it, answers))):
            detail = f"The key in event {entry.seq} did not sign for seat {seat} in this round."
            either = "Either the seat had set another since, or its moves are forged."
            raise NoProof("runs", f"{detail} {either} Only the table's whole log can tell which.")
        return entry

    def _seed(self, shuffle: int) -> tuple[int, Entry]:
        what = f"the seed of shuffle {shuffle}"
        return shuffle, self._last(e.ShuffleRevealed, lambda it: it.shuffle == shuffle, what)[0]

    def _carried(self, shuffle: int) -> CarriedPack:
        def is_its(event: e.ShuffleCommitted | e.PackCut) -> bool:
            return event.shuffle == shuffle

        start, name = self.round[0].seq, f"shuffle {shuffle}"
        made, committed = self._last(e.ShuffleCommitted, is_its, f"the commitment of {name}", start)
        cut_entry, cut = self._last(e.PackCut, is_its, f"the cut of {name}", start)
        if cut_entry.seq < made.seq:
            raise Unsound(cut_entry.seq, "cards", f"This cuts {name} before its commitment.")
        places = [(it.seq, place_of(it.event)) for it in self._entries]
        draws = [(seq, place[1]) for seq, place in places if place and place[0] == shuffle]
        earlier = [draw for draw in draws if draw[0] < start]
        in_round = [position for seq, position in draws if start < seq < self.round[-1].seq]
        drawn = in_round[0] if in_round else committed.size
        if not earlier or earlier[-1][1] != drawn - 1:
            raise lacks(f"the card at position {drawn - 1} of {name}, where earlier play left off")
        self._needed.add(earlier[-1][0])
        return CarriedPack(committed, cut, cut_entry, self._left_out(made, committed), drawn)

    def _left_out(self, made: Entry, committed: e.ShuffleCommitted) -> tuple[Dealt, ...]:
        """The cards that were in hands when a pack was shuffled."""
        assert isinstance(self.first.event, e.TableCreated)
        if committed.size >= len(FULL_PACK) * self.first.event.options.get("decks", 1):
            return ()
        events = self._round(made.round)[0]
        shown = {
            (it.event.shuffle, it.event.position): it.event.card
            for it in events
            if isinstance(it.event, e.CardShown)
        }
        dealt = [it.event for it in events if it.seq < made.seq]
        return tuple(
            Dealt(it.shuffle, it.position, it.card or shown.get((it.shuffle, it.position)))
            for it in dealt
            if isinstance(it, e.CardDealt)
        )

    def _last(
        self, kind: type[_E], fits: Callable[[_E], bool], what: str, before: int | None = None
    ) -> tuple[Entry, _E]:
        for entry in reversed(self._entries):
            in_time = before is None or entry.seq < before
            if in_time and isinstance(entry.event, kind) and fits(entry.event):
                self._needed.add(entry.seq)
                return entry, entry.event
        raise lacks(what)

    def _at(self, seq: int) -> Entry | None:
        runs = (run for run in self._runs if run[0].seq <= seq <= run[-1].seq)
        return next((run[seq - run[0].seq] for run in runs), None)


def _players(opened: e.RoundOpened, events: Sequence[Entry]) -> dict[int, str]:
    """The players whom a round names. An earlier `seat_taken` could be from any sitting."""
    named: dict[int, str] = {}
    settled = None
    for event in (entry.event for entry in events):
        if isinstance(event, e.HandSettled | e.InsuranceSettled | e.KeySet | e.TokenReissued):
            named.setdefault(event.seat, event.player_id)
        if isinstance(event, e.HandSettled):
            settled = event
        elif isinstance(event, e.ChipsMoved) and event.reason == "hand" and settled:
            bank = event.payer if settled.paid > 0 else event.payee
            named.setdefault(opened.seat, bank.removeprefix(PLAYER))
    return {seat: named[seat] for seat in opened.seats if seat in named}
