"""Keeping answered writes: refuse one that Redis could lose, and wait for replicas to have it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from service import clock
from service.log.commits import Head
from service.rules.refusals import Refusal
from service.settings import SetupError
from service.store import keys
from service.store.connection import Client, StoreError, master_of, masters, topology_of
from service.store.events.streams import commits_of
from service.store.losses import Losses
from service.store.risks import (
    EVICTS,
    LAPSES,
    LATE,
    NO_FILE,
    TOO_OLD,
    RedisRisk,
    ServerReport,
    has_cluster_replica,
    report_of,
)

_WAIT_MILLIS = 2000
# How long a process relies on what a master last said of itself.
_FRESH_MILLIS = 1000
_EVERY_SLOT = (keys.APPS, *map(keys.heads, keys.PARTITIONS))
_FIXES = {
    EVICTS: ["maxmemory-policy noeviction"],
    NO_FILE: ["appendonly yes", "appendfsync always"],
    LATE: ["appendfsync always"],
    LAPSES: ["no-appendfsync-on-rewrite no"],
}
_ACCEPT = "VINGTUN_ACCEPT_DATA_LOSS=on"


class UnsafeToWrite(StoreError):
    """A write was refused before it was sent, since Redis could lose it. The text says why."""


class _Verdict(NamedTuple):
    """What a master's report means for writes to it."""

    at: int
    report: ServerReport
    wait_for: int
    # The risks that rule out any write.
    fatal: list[RedisRisk]

    @property
    def obstacle(self) -> str | None:
        if self.fatal:
            faults = " ".join(risk.detail for risk in self.fatal)
            return f"Writes are stopped, since they could be lost. {faults} Or set {_ACCEPT}."
        live = self.report.live_replicas
        if live is not None and live < self.wait_for:
            return (
                f"Writes are stopped, since a failover could lose them: Redis has {live} of the "
                f"{self.wait_for} replicas that each waits for. Bring one back, or set "
                "VINGTUN_WAIT_REPLICAS=0."
            )
        return None


class Durability:
    """The guard of every write that is answered: `require` before it, and a `confirm` after it."""

    def __init__(
        self, client: Client, wait_replicas: int | None = None, accept_loss: bool = False
    ) -> None:
        """With no `wait_replicas`, a write waits for one wherever one could be promoted."""
        self._client = client
        self._wait_replicas = wait_replicas
        self._accept_loss = accept_loss
        self._losses = Losses(client)
        self._verdicts: dict[Client, _Verdict] = {}

    def require_at_start(self) -> None:
        """Refuse a Redis that is set up to lose data, with the lines that mend it. Only reads."""
        verdicts = [self._judge(it, report_of(it)) for it in masters(self._client, _EVERY_SLOT)]
        if any(TOO_OLD in it.report.risks for it in verdicts):
            raise SetupError(TOO_OLD.detail)
        lines = dict.fromkeys(line for it in verdicts for risk in it.fatal for line in _FIXES[risk])
        if lines:
            raise SetupError(
                "This Redis could lose chips. Put these lines in its configuration:\n\n"
                + "".join(f"  {line}\n" for line in lines)
                + "\nIf it holds data, give each to `CONFIG SET` first: a restart with "
                f"`appendonly` newly on starts empty. For data that may be lost, set {_ACCEPT}."
            )

    def risks(self) -> list[RedisRisk]:
        """The risks of any master, each once."""
        return list(dict.fromkeys(risk for it in self._all() for risk in it.report.risks))

    def obstacle(self) -> str | None:
        """Why some master takes no writes, if one does not."""
        return next(filter(None, (it.obstacle for it in self._all())), None)

    def require(self, *written: str) -> None:
        """Refuse to write keys that their master could lose."""
        for master in dict.fromkeys(master_of(self._client, key) for key in written):
            if obstacle := self._verdict(master).obstacle:
                raise UnsafeToWrite(obstacle)

    @contextmanager
    def of_any_write(self) -> Iterator[None]:
        """Guard a block of rare writes, whichever keys they touch."""
        self.require(*_EVERY_SLOT)
        yield
        for key in {master_of(self._client, key): key for key in _EVERY_SLOT}.values():
            self._read_replicated(key, [])

    def confirm(self, table_id: str, head: Head) -> None:
        """Refuse unless enough replicas have the log up to `head`."""
        heads = keys.heads(keys.partition_of(table_id))
        reads = [
            ("HGET", heads, table_id),
            ("XRANGE", keys.stream(table_id), head.seq, "+", "COUNT", 1),
        ]
        if replies := self._read_replicated(heads, reads):
            stored, entries = replies
            if stored != str(head).encode() and head not in [it.head for it in commits_of(entries)]:
                raise _unconfirmed()

    def confirm_field(self, key: str, field: str, value: str | None) -> None:
        """Refuse unless enough replicas have this value in a hash. None is no such field."""
        for stored in self._read_replicated(key, [("HGET", key, field)]):
            if (stored and stored.decode()) != value:
                raise _unconfirmed()

    def _read_replicated(self, key: str, reads: Sequence[tuple[object, ...]]) -> list[Any]:
        """Run some reads, wait for replicas to have what they saw, and return the replies.

        If no replica need be waited for, this reads nothing and returns an empty list.
        The reads show that this master has the write, and has not just taken over without it.
        """
        master = master_of(self._client, key)
        wait_for = self._verdict(master).wait_for
        if not wait_for:
            return []
        pipe = master.pipeline(transaction=False)
        for read in reads:
            pipe.execute_command(*read)
        # WAIT covers only its own connection's writes, so make one first.
        pipe.set(keys.replicated(key), 1).wait(wait_for, _WAIT_MILLIS)
        *replies, _, reached = pipe.execute()
        if reached < wait_for:
            raise _unconfirmed()
        return list(replies)

    def _all(self) -> list[_Verdict]:
        return list(map(self._verdict, masters(self._client, _EVERY_SLOT)))

    def _verdict(self, master: Client) -> _Verdict:
        last, now = self._verdicts.get(master), clock.now()
        if last:
            if abs(now - last.at) < _FRESH_MILLIS:
                return last
            # Mark it fresh now, so that other requests do not all ask while this one does.
            self._verdicts[master] = last._replace(at=now)
        try:
            report = report_of(master)
            if last is None or report != last.report:
                self._losses.check_server(master, report)
            self._verdicts[master] = verdict = self._judge(master, report)
        except StoreError:
            self._verdicts.pop(master, None)
            raise
        return verdict

    def _judge(self, master: Client, report: ServerReport) -> _Verdict:
        wait_for = self._wait_replicas
        if wait_for is None:
            wait_for = int(self._could_fail_over(master, report))
        ruled_out = () if self._accept_loss else (EVICTS,) if wait_for else _FIXES
        fatal = [risk for risk in report.risks if risk in ruled_out]
        return _Verdict(clock.now(), report, wait_for, fatal)

    def _could_fail_over(self, master: Client, report: ServerReport) -> bool:
        """Whether a replica could be promoted. Even one that is cut off can be."""
        match topology_of(self._client):
            case "sentinel":
                return True
            case "cluster":
                return has_cluster_replica(master)
        return bool(report.replicas) or self._losses.had_replica()


def _unconfirmed() -> Refusal:
    return Refusal(
        "unavailable",
        "Too few of Redis's replicas have confirmed this request, so a failover could "
        "undo it. Send it again with the same Idempotency-Key.",
    )
