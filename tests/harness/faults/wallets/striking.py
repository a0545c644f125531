"""Faults aimed between the two steps of a buy-in or a cash-out, or just after a credit.

One bites only if Redis, read past the relay, shows that the second step was still to come.
"""

import re
from contextlib import suppress
from typing import NamedTuple, assert_never

import msgspec

from service.players.wallet_state import Owner
from service.players.wallet_streams import WalletStreams
from service.store.connection import StoreError
from service.store.durability import Durability
from service.store.events.references import References
from tests.harness.faults.evidence import WALLET_APP, Evidence, Hit
from tests.harness.faults.processes import Processes
from tests.harness.faults.relay import Caught
from tests.harness.faults.schedule import AimedKind
from tests.harness.faults.wallets.crowd import Crowd

_ENTRY = (
    rb'wallet_log:[^:]+:([\w-]+).*"change":\{"reason":"%s",[^}]*'
    rb'"reference":"(\w+)","table_id":"(\w+)"'
)
_DEBIT, _CREDIT = _ENTRY % b"buy_in", _ENTRY % b"cash_out"
_ENTRY_WRITTEN = b"*1\r\n$7\r\nwritten\r\n"
# The follow-up that goes with a commit in which a seat is left.
_DEPARTURE = rb'EVALSHA.*(\["departure",[^\r]*\])\r\n'
_COMMIT_WRITTEN = b"*1\r\n$7\r\ncurrent\r\n"


class _Entry(NamedTuple):
    player_id: str
    reference: str
    table_id: str


class WalletStriker:
    def __init__(self, processes: Processes, crowd: Crowd, evidence: Evidence) -> None:
        self._processes, self._catch = processes, processes.relay.catch
        self._players, self._hits = crowd.players, evidence.wallets.hits
        durability = Durability(processes.redis, 0)
        self._wallets = WalletStreams(processes.redis, durability)
        self._references = References(processes.redis, durability)

    async def attempt(self, kind: AimedKind, seconds: float) -> bool:
        # Another fault may have killed Redis.
        with suppress(StoreError):
            if entry := await self._strike(kind, seconds):
                self._hits.append(Hit(kind, entry.player_id, entry.reference))
                return True
        return False

    async def _strike(self, kind: AimedKind, seconds: float) -> _Entry | None:
        match kind:
            case "cut_debit":
                return await self._cut_debit()
            case "kill_after_debit" | "strand_debit":
                return await self._kill_after_debit(for_good=kind == "strand_debit")
            case "cut_departure":
                return await self._cut_departure()
            case "kill_before_credit":
                return await self._kill_before_credit(seconds)
            case "cut_credit":
                return await self._cut_credit()
            case "kill_after_credit":
                return await self._kill_after_credit(seconds)
            case _:
                assert_never(kind)

    async def _cut_debit(self) -> _Entry | None:
        """The worker sends it again, and must not take the chips twice."""
        with await self._catch(["web"], _DEBIT) as caught:
            debit = await _written(caught, _DEBIT)
            return debit if debit and self._on_its_way(debit) and caught.cut() else None

    async def _kill_after_debit(self, for_good: bool) -> _Entry | None:
        """If the player goes for good as well, only the sweeper's refund can put it right."""
        with await self._catch(["web"], _DEBIT) as caught:
            if not (debit := await _written(caught, _DEBIT)):
                return None
            player = self._players[debit.player_id]
            if player.buying != 1 or not self._on_its_way(debit):
                return None
            player.gone |= for_good
            return debit if await self._processes.kill_web_worker(caught.pid) else None

    async def _cut_departure(self) -> _Entry | None:
        with await self._catch(["web", "timekeeper"], _DEPARTURE) as caught:
            owed = await self._owed_by(caught)
            return owed if owed and caught.cut() else None

    async def _kill_before_credit(self, seconds: float) -> _Entry | None:
        """The player goes for good, since spending from the wallet would bring the credit in."""
        with await self._catch(["web", "timekeeper"], _DEPARTURE) as caught:
            if not (owed := await self._owed_by(caught)):
                return None
            self._players[owed.player_id].gone = True
        killed = await self._processes.kill("timekeeper", seconds)
        # Its successor has only just been started, and has done nothing yet.
        return owed if killed and self._owed(owed.player_id, owed.table_id) else None

    async def _cut_credit(self) -> _Entry | None:
        with await self._catch(["timekeeper"], _CREDIT) as caught:
            credit = await _written(caught, _CREDIT)
            return credit if credit and caught.cut() else None

    async def _kill_after_credit(self, seconds: float) -> _Entry | None:
        """The follow-up is still queued, so the next sweeper does it again."""
        with await self._catch(["timekeeper"], _CREDIT) as caught:
            credit = await _written(caught, _CREDIT)
            return credit if credit and await self._processes.kill("timekeeper", seconds) else None

    def _on_its_way(self, debit: _Entry) -> bool:
        return self._references.state(debit.table_id, debit.reference).pending

    async def _owed_by(self, departure: Caught) -> _Entry | None:
        if await departure.reply() != _COMMIT_WRITTEN:
            return None
        [follow_up] = re.findall(_DEPARTURE, departure.request, re.DOTALL)
        _, _, table_id, _, _, player_ids = msgspec.json.decode(follow_up)
        return self._owed(player_ids[0], table_id)

    def _owed(self, player_id: str, table_id: str) -> _Entry | None:
        """The first debit of a sitting that has ended, if the wallet has not been credited."""
        debits = self._wallets.read(Owner(WALLET_APP, player_id)).wallet.debits
        states = self._references.states(table_id, list(debits))
        ended = (reference for reference, state in states.items() if state.cashed_out is not None)
        return next((_Entry(player_id, reference, table_id) for reference in ended), None)


async def _written(caught: Caught, pattern: bytes) -> _Entry | None:
    """None for a batch, too: its replies would have to be told apart."""
    if caught.request.count(b"EVALSHA") != 1 or await caught.reply() != _ENTRY_WRITTEN:
        return None
    [found] = re.findall(pattern, caught.request, re.DOTALL)
    return _Entry(*(part.decode() for part in found))
