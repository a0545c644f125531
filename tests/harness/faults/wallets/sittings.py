"""Each stay at a seat of a wallet table, read from the logs with none of the service's code."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import msgspec

from tests.harness.faults.evidence import WalletEvidence, WalletTable


class Transfer(NamedTuple):
    """Chips between a wallet and a table, as a log or an entry has them."""

    player_id: str
    table_id: str | None
    reference: str
    amount: int


@dataclass
class Sitting:
    player_id: str
    table: WalletTable
    began: str
    # Later than any instant, while the player is seated.
    ended: str = "never"
    buy_ins: list[Transfer] = field(default_factory=list)
    cashed_out: int | None = None


def sittings(wallets: WalletEvidence) -> list[Sitting]:
    return [sitting for table in wallets.tables.values() for sitting in _sittings_at(table)]


def buy_ins(wallets: WalletEvidence) -> list[Transfer]:
    return [buy_in for sitting in sittings(wallets) for buy_in in sitting.buy_ins]


def _sittings_at(table: WalletTable) -> Iterator[Sitting]:
    latest: dict[str, Sitting] = {}
    for event in map(msgspec.json.decode, table.log.lines()):
        kind, data = event["type"], event["data"]
        if kind == "seat_taken":
            latest[data["player_id"]] = Sitting(data["player_id"], table, event["at"])
            yield latest[data["player_id"]]
        elif kind == "chips_moved" and data["from"] == "cashier":
            player_id = data["to"].removeprefix("player:")
            buy_in = Transfer(player_id, table.id, data["reference"], data["amount"])
            latest[player_id].buy_ins.append(buy_in)
        elif kind == "seat_left":
            sitting = latest[data["player_id"]]
            sitting.ended, sitting.cashed_out = event["at"], data["cashed_out"]
