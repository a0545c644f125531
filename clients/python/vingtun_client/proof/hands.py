"""Cards in a hand, and what they count."""

from dataclasses import dataclass, field

PACK = [rank + suit for suit in "CDHS" for rank in "A23456789TJQK"]
PIPS = {face: min(number % 13 + 1, 10) for number, face in enumerate(PACK)}


@dataclass(slots=True, eq=False)
class Card:
    """A place in a shuffle. `peeked` is what its holder was told while `face` was down."""

    shuffle: int
    position: int
    face: str | None
    peeked: str | None = None


@dataclass(slots=True)
class Hand:
    """One hand, its stake and its result."""

    cards: list[Card] = field(default_factory=list)
    stake: int = 0
    is_split: bool = False
    wants_card: bool = False
    stood: bool = False
    surrendered: bool = False
    outcome: str | None = None
    owed: int | None = None
    net: int | None = None

    @property
    def faces(self) -> list[str | None]:
        return [card.face or card.peeked for card in self.cards]

    @property
    def pips(self) -> list[int]:
        """What each known card counts, with an ace as 1."""
        return [PIPS[face] for face in self.faces if face]

    @property
    def is_soft(self) -> bool:
        pips = self.pips
        return 1 in pips and sum(pips) <= 11

    @property
    def total(self) -> int:
        return sum(self.pips) + 10 * self.is_soft

    @property
    def is_natural(self) -> bool:
        return len(self.cards) == 2 and self.total == 21 and not self.is_split

    @property
    def has_finished(self) -> bool:
        return self.stood and not self.wants_card
