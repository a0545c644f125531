"""What the app-wide books index: the commits in which chips moved, and for whom."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import msgspec
from msgspec import Struct

from service.projections.round_index import IndexedRound
from service.rules.events import ChipsMoved, Event, SeatTaken
from service.rules.terms import PLAYER


class Spot(NamedTuple):
    """An event's place in the books. Its text sorts as it does."""

    at: int
    table_id: str
    seq: int

    def __str__(self) -> str:
        return f"{self.at:013d}.{self.table_id}.{self.seq:010d}"

    @classmethod
    def parse(cls, text: str) -> "Spot":
        at, table_id, seq = text.split(".")
        return cls(int(at), table_id, int(seq))


class Share(Struct, array_like=True):
    """What one commit meant for one player. It is empty if they only sat down."""

    bought_in: int = 0
    cashed_out: int = 0
    bank_sales: int = 0
    net: int = 0
    rounds_ended: list[int] = []


_decode_share = msgspec.json.Decoder(Share).decode


def share_text(spot: Spot, share: Share) -> str:
    return f"{spot} {msgspec.json.encode(share).decode()}"


def read_share(text: str) -> tuple[Spot, Share]:
    spot, _, share = text.partition(" ")
    return Spot.parse(spot), _decode_share(share)


class Posting(NamedTuple):
    """A commit, by its last event."""

    spot: Spot
    moved_chips: bool
    shares: dict[str, Share]


def posting_of(spot: Spot, events: Sequence[Event], ended: Iterable[IndexedRound]) -> Posting:
    shares: dict[str, Share] = defaultdict(Share)
    moves = [event for event in events if isinstance(event, ChipsMoved)]
    for move in moves:
        for account, gain in ((move.payer, -move.amount), (move.payee, move.amount)):
            if account.startswith(PLAYER):
                _add(shares[account.removeprefix(PLAYER)], move, gain)
    for indexed in ended:
        for player_id in indexed.players:
            shares[player_id].rounds_ended.append(indexed.round)
    if isinstance(events[0], SeatTaken):
        shares.setdefault(events[0].player_id, Share())
    return Posting(spot, bool(moves), shares)


def _add(share: Share, move: ChipsMoved, gain: int) -> None:
    if move.reason == "buy_in":
        share.bought_in += move.amount
    elif move.reason == "cash_out":
        share.cashed_out += move.amount
    else:
        share.net += gain
        share.bank_sales += gain if move.reason == "bank_sale" else 0
