"""What the run saw from outside the service. The checks are given this and nothing else."""

import hashlib
from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import msgspec

from service.audit.report import LogReport
from service.audit.verify import verify
from service.log.receipts import parse_key, parse_receipt
from tests.harness.faults.schedule import AimedKind, Fault

WEBHOOK_TYPES = ("seat_taken", "seat_left", "round_voided", "table_closed")
WALLET_APP = "wallets"


def digest(event: bytes) -> bytes:
    """Stands for an event's exact bytes, less the card that only its own seat is told."""
    public, private, _ = event.partition(b',"private":')
    return hashlib.blake2b(public + b"}" if private else event, digest_size=16).digest()


class Command(msgspec.Struct, frozen=True, gc=False):
    """Enough of an action to know it again as a cause in the log."""

    type: str
    prompt_id: int | None = None
    player_id: str | None = None
    amount: int | None = None
    reference: str | None = None


class Cause(msgspec.Struct, gc=False):
    by: str
    action: Command


class Event(msgspec.Struct, gc=False):
    table_id: str
    seq: int
    type: str
    data: msgspec.Raw
    cause: Cause | None


read_event = msgspec.json.Decoder(Event).decode


@dataclass(frozen=True)
class Log:
    """A table's events, with the line that signs them and what that must agree with."""

    text: bytes = b""
    signature: bytes = b""
    receipts: tuple[str, ...] = ()
    keys: tuple[str, ...] = ()

    def lines(self) -> list[bytes]:
        return self.text.splitlines()

    def events(self) -> list[Event]:
        return list(map(read_event, self.lines()))

    def digests(self) -> list[bytes]:
        return list(map(digest, self.lines()))

    def data_of(self, kind: str) -> list[dict[str, Any]]:
        events = (read_event(line) for line in self.lines() if kind.encode() in line)
        return [msgspec.json.decode(event.data) for event in events if event.type == kind]

    @cached_property
    def report(self) -> LogReport:
        lines = self.lines() + self.signature.splitlines()
        receipts, keys = map(parse_receipt, self.receipts), map(parse_key, self.keys)
        return verify(lines, list(receipts), list(keys))


class Receipt(NamedTuple):
    seq: int
    digest: bytes


@dataclass
class TableRecord:
    id: str
    # The last event that the players know of.
    seq: int = 0
    # Those that were answered with a success, in order.
    commands: list[Command] = field(default_factory=list)
    acknowledged: list[Receipt] = field(default_factory=list)
    # A sample of those in the views that the players were given.
    signed_receipts: set[str] = field(default_factory=set)
    # What an outside wallet paid in, by reference.
    debits: dict[str, int] = field(default_factory=dict)
    # What the subscriber was sent, if the table had one.
    streamed: list[bytes] | None = None
    # Fetched at the end.
    log: Log = field(default_factory=Log)
    balances: dict[str, int] = field(default_factory=dict)


class Entry(msgspec.Struct, frozen=True, gc=False):
    """Of a wallet."""

    reason: str
    amount: int
    balance: int
    reference: str
    table_id: str | None


class Purchase(NamedTuple):
    """An acknowledged buy-in, of one of these amounts: a join may finish another that it meets."""

    table_id: str
    amounts: tuple[int, ...]


@dataclass
class WalletRecord:
    # Those that were acknowledged, by reference.
    adjustments: dict[str, int] = field(default_factory=dict)
    # The amount of each request to buy in, and of those whose answer said that nothing was bought.
    offered: list[int] = field(default_factory=list)
    refused: set[int] = field(default_factory=set)
    purchases: list[Purchase] = field(default_factory=list)
    given_up: int = 0
    # Fetched at the end: the entries first, and then `balance` and `at_tables`.
    entries: list[Entry] = field(default_factory=list)
    served: tuple[int, int] | None = None


@dataclass
class WalletTable:
    id: str
    room: str | None
    log: Log


class Hit(NamedTuple):
    """Where an aimed fault landed: on this debit, or on the cash-out of its sitting."""

    kind: AimedKind
    player_id: str
    reference: str


@dataclass
class WalletEvidence:
    players: dict[str, WalletRecord] = field(default_factory=dict)
    hits: list[Hit] = field(default_factory=list)
    # By status and code, those that are fair only to the request that met them.
    expected_refusals: Counter[tuple[int, str]] = field(default_factory=Counter)
    # Fetched at the end.
    tables: dict[str, WalletTable] = field(default_factory=dict)
    # How many tables and players each has.
    rooms: dict[str, tuple[int, int]] = field(default_factory=dict)
    audit: dict[str, Any] = field(default_factory=dict)


@dataclass
class Evidence:
    scheduled: list[Fault]
    events_wanted: int
    bitten: list[Fault] = field(default_factory=list)
    tables: dict[str, TableRecord] = field(default_factory=dict)
    # By status and code.
    answers: Counter[tuple[int, str]] = field(default_factory=Counter)
    # Those of the 403s that went to a player whom the clock had just unseated.
    forbidden_once_unseated: int = 0
    resent: int = 0
    reconnected: int = 0
    # The moves that a socket acknowledged, and how acts were resent that began on one.
    socket_moves: int = 0
    socket_resends: Counter[str] = field(default_factory=Counter)
    socket_subscribers: int = 0
    # By table, seq and digest.
    delivered: Counter[tuple[str, int, bytes]] = field(default_factory=Counter)
    # Each one's verdict, once it has finished.
    audits: dict[str, str | None] = field(default_factory=dict)
    webhook_id: str = ""
    # As they were before the first fault.
    signing_keys: tuple[str, ...] = ()
    secrets: set[str] = field(default_factory=set)
    # The tables, audits and webhooks that Redis holds at the end.
    stored_ids: set[str] = field(default_factory=set)
    awaiting_clock: list[str] = field(default_factory=list)
    # The exit status and output of `vingtun rebuild --check`.
    rebuild: tuple[int, bytes] = (1, b"It did not end.")
    output: dict[str, bytes] = field(default_factory=dict)
    # Of processes that no fault had killed.
    deaths: list[str] = field(default_factory=list)
    wallets: WalletEvidence = field(default_factory=WalletEvidence)

    def all_tables(self) -> list[TableRecord | WalletTable]:
        return [*self.tables.values(), *self.wallets.tables.values()]

    def known_ids(self) -> set[str]:
        audits = {*self.audits, *([self.wallets.audit["id"]] if self.wallets.audit else [])}
        return {*self.tables, *self.wallets.tables, *audits, self.webhook_id}

    def events_known(self) -> int:
        return sum(table.seq for table in self.tables.values())
