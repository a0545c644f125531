"""An exported log as a chain: what each line hashes to, whether or not it holds an event."""

from collections.abc import Iterable, Iterator
from hashlib import sha256
from typing import Any

import msgspec

from service.log.envelope import canonical
from service.log.ndjson import EventLine

TOO_DEEP = "It is nested more deeply than any event."


class Link(msgspec.Struct, gc=False):
    """One line. `content` is all that its hash covers, and `hashed` is that in canonical form."""

    content: dict[str, Any]
    claimed: Any
    hashed: bytes = b""
    digest: str = ""
    # Why no hash can stand for this line, if none can.
    flaw: str | None = None


def links_of(objects: Iterable[EventLine]) -> Iterator[Link]:
    for line, content in objects:
        link = Link(content, content.get("hash", ""))
        try:
            # If a member is given twice, two readers could see different values under one hash.
            # Decoding drops the duplicate, so it shows as extra quotes in the line.
            quotes = line.count(b'"')
            if "hash" in content:
                quotes -= 2 + canonical(content.pop("hash")).count(b'"')
            if "private" in content:
                quotes -= 2 + canonical(content.pop("private")).count(b'"')
            link.hashed = hashed = canonical(content)
            link.digest = sha256(hashed).hexdigest()
            if quotes > hashed.count(b'"'):
                link.flaw = "An object in it has the same member twice."
        except RecursionError:
            link.flaw = TOO_DEEP
        yield link
