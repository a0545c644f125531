"""A crowd of heavy readers, in a process of its own so that it delays no player's client."""

import asyncio
import re
import time
from collections import Counter
from typing import NamedTuple

_CHUNK = 1 << 16


class Read(NamedTuple):
    """A GET request: its path, and the key or token that it sends."""

    path: str
    credential: str


class Tally(NamedTuple):
    """What a crowd received: how many answers had each status, and their total size."""

    statuses: Counter[int]
    megabytes: float


async def fetch(port: int, read: Read, tally: Counter[int]) -> int:
    """Read one answer to its end, counting its status, and its bytes under 0. Gives Retry-After."""
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    try:
        writer.write(
            f"GET {read.path} HTTP/1.1\r\nHost: bench\r\nConnection: close\r\n"
            f"Authorization: Bearer {read.credential}\r\n\r\n".encode()
        )
        head = await reader.readuntil(b"\r\n\r\n")
        tally[int(head[9:12])] += 1
        while chunk := await reader.read(_CHUNK):
            tally[0] += len(chunk)
    finally:
        writer.close()
    asked = re.search(rb"Retry-After: (\d+)", head)
    return int(asked[1]) if asked else 0


def read_for(port: int, read: Read, readers: int, seconds: float) -> Tally:
    """All start at once. Each asks again when it has finished, or when it was told to."""
    tally: Counter[int] = Counter()

    async def one() -> None:
        while True:
            await asyncio.sleep(await fetch(port, read, tally))

    async def everyone() -> None:
        tasks = [asyncio.create_task(one()) for _ in range(readers)]
        ended, _ = await asyncio.wait(tasks, timeout=seconds)
        for task in ended:
            task.result()

    asyncio.run(everyone())
    size = tally.pop(0, 0)
    return Tally(tally, size / 1e6)


async def seconds_for(port: int, read: Read) -> float:
    began, tally = time.perf_counter(), Counter[int]()
    while wait := await fetch(port, read, tally):
        await asyncio.sleep(wait)
    return time.perf_counter() - began
