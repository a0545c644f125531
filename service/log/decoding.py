"""Decoding what is stored, and telling a later release's data from damage."""

from collections.abc import Callable
from typing import TypeVar

import msgspec

from service.rules.refusals import NeedsNewerRelease

_T = TypeVar("_T")


def decoder(kind: type[_T], what: str) -> Callable[[bytes | msgspec.Raw], _T]:
    """A decoder that raises `NeedsNewerRelease` for valid JSON that does not fit `kind`.

    Damaged data is seldom valid JSON. If it is, an audit finds the damage by the hashes.
    """
    decode = msgspec.json.Decoder(kind).decode

    def read(raw: bytes | msgspec.Raw) -> _T:
        try:
            return decode(raw)
        except msgspec.ValidationError:
            raise NeedsNewerRelease(f"This needs {what} in a new form") from None

    return read
