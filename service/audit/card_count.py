"""Accounting for every card, with none of the rules' code: a replay would repeat its bugs."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import chain

from service.audit.pack_order import FULL_PACK, pack_order
from service.audit.steps import Steps
from service.log.entries import Entry
from service.log.faults import Unsound
from service.rules import events as e


@dataclass(slots=True)
class _Card:
    shuffle: int
    position: int
    holder: tuple[int, int] | None = None
    face: str | None = None
    shown_seq: int = 0


@dataclass(slots=True)
class _Pack:
    committed: e.ShuffleCommitted
    # In a hand when this pack was shuffled.
    left_out: list[_Card]
    cut: e.PackCut | None = None
    # Drawn before the events that are checked.
    gone: int = 0
    drawn: dict[int, _Card] = field(default_factory=dict)
    faces: Counter[str] = field(default_factory=Counter)
    rounds: set[int] = field(default_factory=set)


class CardCount:
    """Follows every card of a log, and checks each against its shuffle's seed."""

    def __init__(self) -> None:
        self._stacks: Sequence[Sequence[str]] = ()
        self._decks = 1
        self._lanes = 0
        self._sealed: dict[int, _Pack] = {}
        self._in_hands: list[_Card] = []
        self.steps: Steps = {
            e.TableCreated: self._created,
            e.ShuffleCommitted: self._committed,
            e.PackCut: self._cut,
            e.CardBurned: self._burned,
            e.CardTurned: self._turned,
            e.CardDealt: self._dealt,
            e.CardShown: self._shown,
            e.RoundEnded: self._round_ended,
            e.ShuffleRevealed: self._revealed,
            e.TableClosed: self._closed,
        }

    def sealed_shuffles(self) -> list[int]:
        return list(self._sealed)

    def sealed_rounds(self) -> list[int]:
        return sorted({number for pack in self._sealed.values() for number in pack.rounds})

    def carry(
        self, cut: Entry, committed: e.ShuffleCommitted, left_out: Sequence[str | None], gone: int
    ) -> None:
        """Start just before a round, with a pack that was shuffled without these cards."""
        assert isinstance(cut.event, e.PackCut)
        copies = Counter(left_out)
        if None in copies or max(copies.values(), default=0) > self._decks:
            raise _fault(cut, "A card left out of this shuffle was never shown, or was out twice.")
        self._in_hands = [_Card(0, n, face=face) for n, face in enumerate(left_out)]
        self._committed(cut, committed)
        self._cut(cut, cut.event)
        self._sealed[committed.shuffle].gone, self._in_hands = gone, []

    def _created(self, entry: Entry, event: e.TableCreated) -> None:
        self._stacks = event.options["stacked_packs"]
        self._decks = event.options.get("decks", 1)
        if event.options.get("joint_cut"):
            self._lanes = event.options["max_seats"] + 1

    def _committed(self, entry: Entry, event: e.ShuffleCommitted) -> None:
        size = self._decks * len(FULL_PACK) - len(self._in_hands)
        if event.size != size:
            raise _fault(entry, f"{size} cards are in no hand, but {event.size} are shuffled.")
        faces = Counter(card.face for card in self._in_hands if card.face)
        self._sealed[event.shuffle] = _Pack(event, self._in_hands.copy(), faces=faces)

    def _cut(self, entry: Entry, event: e.PackCut) -> None:
        self._pack(entry, event.shuffle).cut = event

    def _burned(self, entry: Entry, event: e.CardBurned) -> None:
        self._draw(entry, _Card(event.shuffle, 0), event.card)

    def _turned(self, entry: Entry, event: e.CardTurned) -> None:
        self._draw(entry, _Card(event.shuffle, event.position), event.card)

    def _dealt(self, entry: Entry, event: e.CardDealt) -> None:
        card = _Card(event.shuffle, event.position, (event.seat, event.hand))
        self._draw(entry, card, event.card).rounds.add(entry.round)
        self._in_hands.append(card)

    def _shown(self, entry: Entry, event: e.CardShown) -> None:
        card = self._pack(entry, event.shuffle).drawn.get(event.position)
        if card is None or card.face or card.holder != (event.seat, event.hand):
            raise _fault(entry, f"Seat {event.seat} holds no such card face down.")
        self._turn_up(entry, card, event.card)

    def _round_ended(self, entry: Entry, event: e.RoundEnded) -> None:
        if not all(card.face for card in self._in_hands):
            raise _fault(entry, "Every card should be face up when a round ends.")
        self._in_hands = []

    def _revealed(self, entry: Entry, event: e.ShuffleRevealed) -> None:
        pack, seed = self._pack(entry, event.shuffle), bytes.fromhex(event.seed)
        if hashlib.sha256(seed).hexdigest() != pack.committed.commitment:
            promise = f"the commitment of shuffle {event.shuffle}, {pack.committed.commitment}"
            raise _fault(entry, f"The SHA-256 of this seed should be {promise}.")
        if not all(card.face for card in self._in_hands):
            raise _fault(entry, "No seed should be revealed while a card is face down.")
        if pack.cut:
            self._check_order(entry, pack, pack.cut, seed)
        del self._sealed[event.shuffle]

    def _closed(self, entry: Entry, event: e.TableClosed) -> None:
        if self._sealed:
            raise _fault(entry, f"The seed of shuffle {min(self._sealed)} should come first.")

    def _pack(self, entry: Entry, shuffle: int) -> _Pack:
        if shuffle not in self._sealed:
            raise _fault(entry, f"Shuffle {shuffle} is not in use.")
        return self._sealed[shuffle]

    def _draw(self, entry: Entry, card: _Card, face: str | None) -> _Pack:
        pack = self._pack(entry, card.shuffle)
        if pack.cut is None or pack.gone + len(pack.drawn) == pack.committed.size:
            raise _fault(entry, f"Shuffle {card.shuffle} has no card to give: uncut, or used up.")
        if card.position != (due := self._next_position(pack, card)):
            raise _fault(entry, f"The next card is at {due}, not {card.position}.")
        pack.drawn[card.position] = card
        if face:
            self._turn_up(entry, card, face)
        return pack

    def _next_position(self, pack: _Pack, card: _Card) -> int:
        if not (self._lanes and card.holder):
            return pack.gone + len(pack.drawn)
        seat, size = card.holder[0], pack.committed.size
        held = sum(1 for each in self._in_hands if each.holder and each.holder[0] == seat)
        own = range(1 + seat, size, self._lanes)[held : held + 1]
        return next(n for n in chain(own, reversed(range(size))) if n not in pack.drawn)

    def _turn_up(self, entry: Entry, card: _Card, face: str) -> None:
        card.face, card.shown_seq = face, entry.seq
        for shuffle, pack in self._sealed.items():
            if shuffle == card.shuffle or (shuffle > card.shuffle and card in pack.left_out):
                if pack.faces[face] == self._decks:
                    raise _fault(entry, f"A deck has one {face}, and each deck's is already out.")
                pack.faces[face] += 1

    def _check_order(self, entry: Entry, pack: _Pack, cut: e.PackCut, seed: bytes) -> None:
        order = pack_order(
            seed,
            table_id=entry.table_id,
            shuffle=cut.shuffle,
            entropy=cut.entropy,
            cut=cut.position,
            decks=self._decks,
            without=[card.face for card in pack.left_out],
            stack=self._stacks[cut.shuffle - 1] if cut.shuffle <= len(self._stacks) else (),
        )
        if wrong := [card for n, card in pack.drawn.items() if card.face != order[n]]:
            card = min(wrong, key=lambda card: card.shown_seq)
            place = f"{order[card.position]} at position {card.position} of shuffle {cut.shuffle}"
            detail = f"The seed in event {entry.seq} puts {place}, but the log has {card.face}."
            raise Unsound(card.shown_seq, "cards", detail)


def _fault(entry: Entry, detail: str) -> Unsound:
    return Unsound(entry.seq, "cards", detail)
