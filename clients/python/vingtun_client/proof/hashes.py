"""The hashes of the log: its chain, pledges and their mix, and the shuffle."""

import hashlib
import hmac
import json
import struct
from collections.abc import Iterable, Mapping
from itertools import count
from typing import NamedTuple

from vingtun_client.proof.faults import Json

# A log has no float and no text that needs an escape, so this is its RFC 8785 form.
canonical = json.JSONEncoder(sort_keys=True, separators=(",", ":")).encode


class Head(NamedTuple):
    """One event, and through its hash all before it."""

    seq: int
    hash: str

    @classmethod
    def of(cls, event_or_view: Json) -> "Head":
        return cls(event_or_view["seq"], event_or_view["hash"])

    @classmethod
    def before(cls, event: Json) -> "Head":
        return cls(event["seq"] - 1, event["prev"])


BEGINNING = Head(0, "0" * 64)


def hash_of(event: Json) -> str:
    hashed = {name: value for name, value in event.items() if name not in ("hash", "private")}
    return _sha256(canonical(hashed))


def is_intact(event: Json) -> bool:
    return bool(hash_of(event) == event["hash"])


def lead_up_to(head: Head, events: Iterable[Json]) -> bool:
    """Whether these are the last events of the log that ends at `head`."""
    for event in reversed(list(events)):
        if Head.of(event) != head or not is_intact(event):
            return False
        head = Head.before(event)
    return True


def pledge_of(table_id: str, round_number: int, seat: int, share: str) -> str:
    return _sha256(f"vingtun pledge 1\n{table_id}\n{round_number}\n{seat}\n{share}")


def mix_of(shares: Mapping[int, str]) -> str:
    return _sha256("vingtun cut 1\n" + "".join(f"{n}:{shares[n]}\n" for n in sorted(shares)))


def shuffled(cards: Iterable[str], seed: bytes, table_id: str, cut: Json) -> list[str]:
    """The order of the cards from the top, given the data of their `pack_cut`."""
    texts = (f"{table_id}:{cut['shuffle']}:{block}:{cut['entropy']}" for block in count())
    blocks = (hmac.digest(seed, text.encode(), "sha256") for text in texts)
    words = (word for block in blocks for word in struct.unpack(">8I", block))
    order = list(cards)
    for size in range(len(order), 1, -1):
        while (word := next(words)) >= 2**32 - 2**32 % size:
            pass
        order[size - 1], order[word % size] = order[word % size], order[size - 1]
    return order[cut["position"] :] + order[: cut["position"]]


def _sha256(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
