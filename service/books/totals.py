"""Totals across tables, such as the daily report's.

A read model keeps each table's *part* in a hash whose kind ends in `_parts`. A part's name is the
table's id, a space and the name of its group, and its value is some whole numbers. Writing a part
changes its group's totals by the difference, so a log that is folded again adds nothing twice.
"""

import re
from collections import Counter
from collections.abc import Iterable, Mapping

from service.books.rows import Row, kind_of
from service.store.connection import Client, master_of

_NUMBER = re.compile(rb"-?\d+")
# What HINCRBY can add to.
_TOTAL = re.compile(rb"0|-?[1-9]\d{0,18}")


def holds_parts(key: str) -> bool:
    return kind_of(key).endswith("_parts")


def holds_totals(key: str) -> bool:
    return kind_of(key).endswith("_totals")


def totals_key(parts_key: str) -> str:
    return parts_key.replace("_parts:", "_totals:", 1)


def parts_key(totals_key: str) -> str:
    return totals_key.replace("_totals:", "_parts:", 1)


def part(numbers: Iterable[int]) -> bytes:
    return b" ".join(b"%d" % number for number in numbers)


def read_totals(stored: Mapping[bytes, bytes]) -> dict[tuple[str, int], int]:
    """A hash of totals, by group and by place in a part. Raises `ValueError` if it is damaged."""
    named = ((name.decode().rpartition(" "), total) for name, total in stored.items())
    return {(group, int(place)): int(total) for (group, _, place), total in named}


def corrections(client: Client, key: str) -> dict[Row, int]:
    """What to add to each total that is not the sum of these parts, or that is no number."""
    transaction = master_of(client, key).pipeline().hgetall(key).hgetall(totals_key(key))
    # A key of the wrong type has no rows.
    parts, totals = (it if isinstance(it, dict) else {} for it in transaction.execute(False))
    sums: Counter[bytes] = Counter()
    for name, value in parts.items():
        for place, number in enumerate(_NUMBER.findall(value)):
            sums[b"%s %d" % (name.partition(b" ")[2], place)] += int(number)
    found = {}
    for name in sums.keys() | totals.keys():
        stored = totals.get(name, b"0")
        lacking = sums[name] - (int(stored) if _TOTAL.fullmatch(stored) else 0)
        if lacking or not _TOTAL.fullmatch(stored):
            found[Row("hash", totals_key(key), name.decode())] = lacking
    return found


def correct(client: Client, key: str) -> None:
    """Bring the totals to the sums of these parts, once any that is no number has been deleted.

    It only adds, so a projector may write meanwhile.
    """
    for row, lacking in corrections(client, key).items():
        client.hincrby(row.key, row.name, lacking)
