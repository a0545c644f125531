"""Postings: the commits that the app-wide books index, as text that sorts by time."""

from typing import NamedTuple

import msgspec
from msgspec import Struct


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


def position_of(member: str) -> LedgerPosition:
    """The position with which any posting or rollup begins."""
    return LedgerPosition.parse(member.partition(" ")[0])


def read_player_posting(text: str) -> tuple[LedgerPosition, PlayerPosting]:
    position, _, own = text.partition(" ")
    return LedgerPosition.parse(position), _decode_player_posting(own)
