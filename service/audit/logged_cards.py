"""The cards as a reader of the log can know them, which is by reading ahead."""

from collections import Counter

from service.log.entries import Entry
from service.rules import events as e
from service.rules.cards import PACK
from service.rules.seeds import order_of
from service.rules.shuffle import commitment_of
from service.rules.state import Dealt, Table

# The rules may ask for a card or digest that a false or cut log lacks. They get these, which go
# only into an event that the log lacks too. The jack of spades ends a draw for the bank.
_NO_CARD = "JS"
_NO_DIGEST = "0" * 64


class LoggedCards:
    """The rules' source of cards in a replay.

    A face comes from the seed if that is in sight, so that a forged card is itself the first bad
    event. Otherwise it is the face that the log shows, and failing that `stand_in`.
    """

    def __init__(self) -> None:
        self.stand_in = _NO_CARD
        self._commitments: dict[int, str] = {}
        self._seeds: dict[int, str] = {}
        self._shown: dict[int, dict[int, str]] = {}
        self._orders: dict[int, list[str]] = {}
        # By place, the seq that dealt each card which is not yet seen to be shown.
        self._face_down: dict[tuple[int, int], int] = {}

    def note(self, entry: Entry) -> None:
        """Learn from an event that is not yet checked. If two disagree, the first is kept."""
        event = entry.event
        if type(event) is e.CardDealt or type(event) is e.CardShown or type(event) is e.CardTurned:
            if event.card is None:
                self._face_down.setdefault((event.shuffle, event.position), entry.seq)
            else:
                self._face_down.pop((event.shuffle, event.position), None)
                self._shown.setdefault(event.shuffle, {}).setdefault(event.position, event.card)
        elif type(event) is e.CardBurned:
            self._shown.setdefault(event.shuffle, {}).setdefault(0, event.card)
        elif type(event) is e.ShuffleCommitted:
            self._commitments.setdefault(event.shuffle, event.commitment)
        elif type(event) is e.ShuffleRevealed:
            self._seeds.setdefault(event.shuffle, event.seed)

    def hides_a_card_at(self, seq: int) -> bool:
        """Whether a card dealt by then is still face down, as far as the log has been read."""
        return next(iter(self._face_down.values()), seq + 1) <= seq

    def forget(self, shuffle: int) -> None:
        for known in (self._commitments, self._seeds, self._shown, self._orders):
            known.pop(shuffle, None)

    def commit(self, shuffle: int) -> str:
        return self._commitments.get(shuffle, _NO_DIGEST)

    def reveal(self, shuffle: int) -> str:
        return self._seeds.get(shuffle, _NO_DIGEST)

    def face(self, table: Table, shuffle: int, position: int) -> str:
        if face := self._known(table, shuffle, position):
            return face
        return self.stand_in if (shuffle, position) in self._face_down else _NO_CARD

    def _known(self, table: Table, shuffle: int, position: int) -> str | None:
        if shuffle in self._seeds and shuffle not in self._orders:
            self._orders[shuffle] = self._order(table, shuffle)
        if order := self._orders.get(shuffle):
            return order[position]
        return self._shown.get(shuffle, {}).get(position)

    def _order(self, table: Table, shuffle: int) -> list[str]:
        """A pack's order from its seed, or empty if the log gives none. The card count says why."""
        pack = next(pack for pack in table.unrevealed() if pack.shuffle == shuffle)
        seed = bytes.fromhex(self._seeds[shuffle])
        held = Counter(self._held(table, card) for card in pack.withheld)
        too_many = max(held.values(), default=0) > table.options.full_pack // len(PACK)
        if commitment_of(seed) != pack.commitment or None in held or too_many:
            return []
        return order_of(table, pack, seed, self)

    def _held(self, table: Table, card: Dealt) -> str | None:
        return card.face or self._known(table, card.shuffle, card.position)
