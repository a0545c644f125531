"""What the app-wide books index: the commits in which chips moved, and for whom."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import msgspec
from msgspec import Struct

from service.books.rounds import IndexedRound
from service.rules.events import ChipsMoved, Event, SeatTaken
from service.rules.terms import PLAYER


class LedgerPosition(NamedTuple):
    """An event's place in the books. Its text sorts as it does."""

    at: int
    table_id: str
    seq: int

    def __str__(self) -> str:
        return f"{self.at:013d}.{self.table_id}.{self.seq:010d}"

    @classmethod
    def parse(cls, text: str) -> "LedgerPosition":
        at, table_id, seq = text.split(".")
        return cls(int(at), table_id, int(seq))


class PlayerPosting(Struct, array_like=True):
    """What one commit meant for one player. It is empty if they only sat down."""

    bought_in: int = 0
    cashed_out: int = 0
    bank_sales: int = 0
    net: int = 0
    rounds_ended: list[int] = []


_decode_player_posting = msgspec.json.Decoder(PlayerPosting).decode


def player_posting_text(position: LedgerPosition, own: PlayerPosting) -> str:
    return f"{position} {msgspec.json.encode(own).decode()}"


def read_player_posting(text: str) -> tuple[LedgerPosition, PlayerPosting]:
    position, _, own = text.partition(" ")
    return LedgerPosition.parse(position), _decode_player_posting(own)


class Posting(NamedTuple):
    """A commit, by its last event."""

    position: LedgerPosition
    moved_chips: bool
    by_player: dict[str, PlayerPosting]


def posting_of(
    position: LedgerPosition, events: Sequence[Event], ended: Iterable[IndexedRound]
) -> Posting:
    by_player: dict[str, PlayerPosting] = defaultdict(PlayerPosting)
    moves = [event for event in events if isinstance(event, ChipsMoved)]
    for move in moves:
        for account, gain in ((move.payer, -move.amount), (move.payee, move.amount)):
            if account.startswith(PLAYER):
                _add(by_player[account.removeprefix(PLAYER)], move, gain)
    for indexed in ended:
        for player_id in indexed.players:
            by_player[player_id].rounds_ended.append(indexed.round)
    if isinstance(events[0], SeatTaken):
        by_player.setdefault(events[0].player_id, PlayerPosting())
    return Posting(position, bool(moves), by_player)


def _add(own: PlayerPosting, move: ChipsMoved, gain: int) -> None:
    if move.reason == "buy_in":
        own.bought_in += move.amount
    elif move.reason == "cash_out":
        own.cashed_out += move.amount
    else:
        own.net += gain
        own.bank_sales += gain if move.reason == "bank_sale" else 0
