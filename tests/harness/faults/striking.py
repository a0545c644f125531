"""The faults. Each attempt says whether it bit, and one that missed is made again."""

import asyncio
import re
from collections import defaultdict
from contextlib import suppress
from typing import Any

import redis.asyncio

from service.store.connection import TIMEOUT_SECONDS, answers
from service.store.keys import TABLE_ID_PATTERN
from tests.harness.faults.processes import Processes
from tests.harness.faults.relay import Caught
from tests.harness.faults.schedule import Fault
from tests.harness.faults.waiting import PATIENCE_SECONDS, until
from tests.harness.faults.wallets.striking import WalletStriker
from tests.harness.faults.workload import Workload

_WRITERS = ("web", "timekeeper")
# An append with a commit to write, and what append.lua says once it has written it.
# A call that only checks has no app in that key.
_APPEND = rb"EVALSHA.*:app_feed:[^\r]"
_WRITTEN = b"*1\r\n$7\r\ncurrent\r\n"
# The runner's script, and what it says once it has written a table's rows.
_PROJECTION = rb"EVALSHA.*:books:table:"
_PROJECTED = b"written"
# The dispatcher reads no log, so whatever does is a delivery or an audit.
_JOB_AT_WORK = rb"XRANGE.*:log:"

_NEEDS = {
    "kill_redis": "redis",
    "fill_redis": "redis",
    "kill_timekeeper": "timekeeper",
    "kill_before_credit": "timekeeper",
    "kill_after_credit": "timekeeper",
}

_HEADROOM_BYTES = 512 * 1024
_BALLAST = bytes(32 * 1024)


class Striker:
    def __init__(self, processes: Processes, workload: Workload, aimed: WalletStriker) -> None:
        self._aimed = aimed
        self._processes, self._workload, self._catch = processes, workload, processes.relay.catch
        self._turns: dict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def strike(self, fault: Fault) -> bool:
        """Faults overlap, unless they are of one kind or both need one process to themselves."""
        async with self._turns[_NEEDS.get(fault.kind, fault.kind)]:
            with suppress(TimeoutError):
                async with asyncio.timeout(PATIENCE_SECONDS):
                    while not await self._attempt(fault):
                        await asyncio.sleep(0.02)
                    return True
        return False

    async def _attempt(self, fault: Fault) -> bool:
        match fault.kind:
            case "kill_web":
                return await self._kill_web()
            case "kill_projector":
                return await self._kill("projector", _PROJECTION, fault.seconds)
            case "kill_timekeeper":
                return await self._kill("timekeeper", _APPEND, fault.seconds)
            case "kill_jobs":
                return await self._kill("jobs", _JOB_AT_WORK, fault.seconds)
            case "kill_redis":
                return await self._kill_redis(fault.seconds)
            case "fill_redis":
                return await self._fill_redis(fault.seconds)
            case "cut_append":
                return await self._cut_append()
            case "cut_append_twice":
                return await self._cut_append_twice()
            case "cut_projection":
                return await self._cut_projection()
            case "cut_client":
                return await self._cut_client()
            case "cut_streams":
                return sum(subscriber.cut() for subscriber in self._workload.subscribers) > 0
            case _:
                return await self._aimed.attempt(fault.kind, fault.seconds)

    async def _kill_web(self) -> bool:
        """The worker has written a command, and will never know it."""
        with await self._catch(["web"], _APPEND) as append:
            return await _written(append) and await self._processes.kill_web_worker(append.pid)

    async def _kill(self, name: str, work: bytes, seconds: float) -> bool:
        with await self._catch([name], work):
            return await self._processes.kill(name, seconds)

    async def _kill_redis(self, seconds: float) -> bool:
        """An append is on its way, and may or may not reach the file."""
        with await self._catch(_WRITERS, _APPEND):
            killed = await self._processes.kill("redis", seconds)
        return killed and await until(lambda: answers(self._processes.redis))

    async def _fill_redis(self, seconds: float) -> bool:
        """Memory comes and goes at the limit, so some writes get in among those refused."""
        async with redis.asyncio.Redis.from_url(self._processes.redis_url) as client:
            used = (await client.info("memory"))["used_memory"]
            await client.config_set("maxmemory", used + _HEADROOM_BYTES)
            try:
                while not await self._refused_when_full(client):
                    pass
                await asyncio.sleep(seconds)
            finally:
                await client.config_set("maxmemory", 0)
                await client.delete("ballast")
        return True

    async def _refused_when_full(self, client: Any) -> bool:
        with suppress(redis.OutOfMemoryError):
            while True:
                await client.rpush("ballast", _BALLAST)
        with await self._catch(_WRITERS, _APPEND) as append:
            return (await append.reply()).startswith(b"-OOM")

    async def _cut_append(self) -> bool:
        """The writer sends it again, and must find its own commit."""
        with await self._catch(_WRITERS, _APPEND) as append:
            return await _written(append) and append.cut()

    async def _cut_append_twice(self) -> bool:
        """The writer gives up with a 503, so it falls to the client's Idempotency-Key."""
        with await self._catch(["web"], _APPEND) as append:
            if not (await _written(append) and append.cut()):
                return False
            resending = self._catch(["web"], re.escape(append.request))
        with suppress(TimeoutError), await asyncio.wait_for(resending, TIMEOUT_SECONDS) as resent:
            return bool(await resent.reply()) and resent.cut()
        return False

    async def _cut_projection(self) -> bool:
        with await self._catch(["projector"], _PROJECTION) as write:
            return _PROJECTED in await write.reply() and write.cut()

    async def _cut_client(self) -> bool:
        """The client hangs up and resends while the service is still writing its first request."""
        with await self._catch(["web"], _APPEND) as append:
            [table_id, *_] = re.findall(TABLE_ID_PATTERN.encode(), append.request)
            client = self._workload.clients.get(table_id.decode())
            if not (client and client.awaiting_write and await _written(append)):
                return False
            cut = client.awaiting_write and client.cut()
            await asyncio.sleep(0.1)
            return cut


async def _written(append: Caught) -> bool:
    return await append.reply() == _WRITTEN
