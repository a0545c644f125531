"""The committed shuffle, as docs/log-format.md specifies it."""

import hashlib
import hmac
import struct
from collections.abc import Iterator, Sequence
from itertools import count

SEED_BYTES = 32
_WORDS = 2**32


def commitment_of(seed: bytes) -> str:
    return hashlib.sha256(seed).hexdigest()


def shuffled(
    cards: Sequence[str], seed: bytes, table_id: str, shuffle: int, entropy: str, cut: int
) -> list[str]:
    """The order of `cards`, from the top, after the shuffle and the cut."""
    order = list(cards)
    words = _words(seed, table_id, shuffle, entropy)
    for i in range(len(order) - 1, 0, -1):
        j = number_below(i + 1, words)
        order[i], order[j] = order[j], order[i]
    return order[cut:] + order[:cut]


def stacked(order: Sequence[str], top: Sequence[str]) -> list[str]:
    """Bring a sandbox's chosen cards to the top, skipping any that are not in the pack."""
    rest, chosen = list(order), []
    for card in top:
        if card in rest:
            rest.remove(card)
            chosen.append(card)
    return chosen + rest


def number_below(bound: int, words: Iterator[int]) -> int:
    # Words past the last whole multiple of the bound would favour the low numbers.
    fair = _WORDS - _WORDS % bound
    while (word := next(words)) >= fair:
        pass
    return word % bound


def _words(seed: bytes, table_id: str, shuffle: int, entropy: str) -> Iterator[int]:
    for block in count():
        message = f"{table_id}:{shuffle}:{block}:{entropy}".encode()
        yield from struct.unpack(">8I", hmac.digest(seed, message, "sha256"))
