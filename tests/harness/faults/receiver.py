"""A webhook receiver on loopback."""

import asyncio
from contextlib import closing, suppress
from functools import partial

from tests.harness.faults.client import BROKEN, content_length
from tests.harness.faults.evidence import Evidence, digest, read_event


async def start_receiver(evidence: Evidence) -> asyncio.Server:
    return await asyncio.start_server(partial(_receive, evidence), "127.0.0.1", 0)


async def _receive(
    evidence: Evidence, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
) -> None:
    with closing(writer), suppress(*BROKEN):
        while True:
            head = await reader.readuntil(b"\r\n\r\n")
            body = await reader.readexactly(content_length(head) or 0)
            event = read_event(body)
            evidence.delivered[event.table_id, event.seq, digest(body)] += 1
            writer.write(b"HTTP/1.1 204 No Content\r\n\r\n")
