"""Where the rules get the faces of cards, which a table's state does not know."""

from collections.abc import Callable
from typing import Protocol

from service.rules.cards import PACK, sorted_pack
from service.rules.shuffle import commitment_of, shuffled, stacked
from service.rules.state import Hand, Pack, Table


class MissingSeed(Exception):
    """A card was needed from a pack whose seed this process does not have."""


class Cards(Protocol):
    """The source of shuffles and card faces that the rules are given."""

    def commit(self, shuffle: int) -> str:
        """Fix the seed of a new shuffle, and give its commitment."""

    def reveal(self, shuffle: int) -> str:
        """The seed in hex. No card of this shuffle is asked for afterwards."""

    def face(self, table: Table, shuffle: int, position: int) -> str:
        """The card at a place in a pack that is cut and not yet revealed."""


class Seeds:
    """The cards as the holder of the unrevealed seeds knows them."""

    def __init__(self, draw_seed: Callable[[], bytes]) -> None:
        self._draw_seed = draw_seed
        self._orders: dict[int, list[str]] = {}
        self.known: dict[int, bytes] = {}

    def fork(self) -> "Seeds":
        """A copy to decide with, so that a cut which is never recorded changes nothing here."""
        seeds = Seeds(self._draw_seed)
        seeds._orders, seeds.known = self._orders.copy(), self.known.copy()
        return seeds

    def commit(self, shuffle: int) -> str:
        self.known[shuffle] = self._draw_seed()
        return commitment_of(self.known[shuffle])

    def reveal(self, shuffle: int) -> str:
        seed = self._seed(shuffle)
        self.forget(shuffle)
        return seed.hex()

    def forget(self, shuffle: int) -> None:
        self._orders.pop(shuffle, None)
        del self.known[shuffle]

    def face(self, table: Table, shuffle: int, position: int) -> str:
        if shuffle not in self._orders:
            pack = next(pack for pack in table.unrevealed() if pack.shuffle == shuffle)
            self._orders[shuffle] = order_of(table, pack, self._seed(shuffle), self)
        return self._orders[shuffle][position]

    def _seed(self, shuffle: int) -> bytes:
        if shuffle not in self.known:
            raise MissingSeed(f"The seed of shuffle {shuffle} is not known.")
        return self.known[shuffle]


def order_of(table: Table, pack: Pack, seed: bytes, cards: Cards) -> list[str]:
    """A cut pack's cards, from the top."""
    assert pack.cut is not None
    withheld = faces(table, Hand(pack.withheld), cards)
    unshuffled = sorted_pack((pack.size + len(withheld)) // len(PACK), withheld)
    order = shuffled(unshuffled, seed, table.id, pack.shuffle, pack.entropy, pack.cut)
    stacks = table.options.stacked_packs
    return stacked(order, stacks[pack.shuffle - 1]) if pack.shuffle <= len(stacks) else order


def faces(table: Table, hand: Hand, cards: Cards) -> list[str]:
    """A hand as its holder sees it."""
    return [card.face or cards.face(table, card.shuffle, card.position) for card in hand.cards]
