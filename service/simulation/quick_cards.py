"""Cards for a simulation, whose shuffles need no commitment or proof."""

from random import Random

from service.rules.cards import PACK, sorted_pack
from service.rules.seeds import faces
from service.rules.state import Hand, Table

_NO_DIGEST = "0" * 64


class QuickCards:
    """Random cards.

    Each card is drawn at random when it is first needed, so a shuffle costs only those.
    """

    def __init__(self, luck: Random, full_pack: int) -> None:
        self._random = luck.random
        self._full_pack = sorted_pack(full_pack // len(PACK))
        # For each shuffle, the cards drawn so far and the rest.
        self._packs: dict[int, tuple[list[str], list[str]]] = {}

    def commit(self, shuffle: int) -> str:
        return _NO_DIGEST

    def reveal(self, shuffle: int) -> str:
        self._packs.pop(shuffle, None)
        return _NO_DIGEST

    def face(self, table: Table, shuffle: int, position: int) -> str:
        if shuffle not in self._packs:
            self._packs[shuffle] = [], self._cards_of(table, shuffle)
        drawn, rest = self._packs[shuffle]
        while len(drawn) <= position:
            drawn.append(rest.pop(int(self._random() * len(rest))))
        return drawn[position]

    def _cards_of(self, table: Table, shuffle: int) -> list[str]:
        cards = self._full_pack.copy()
        for pack in table.unrevealed():
            if pack.shuffle == shuffle and pack.withheld:
                for card in faces(table, Hand(pack.withheld), self):
                    cards.remove(card)
        return cards
