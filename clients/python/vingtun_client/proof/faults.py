"""What a failed check raises."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Literal

Json = dict[str, Any]
Check = Literal["format", "chain", "fork", "signature", "conduct", "rules", "cards", "chips"]


class Fault(Exception):
    """A failed check. `seq` is that of the event at fault, if one is."""

    def __init__(self, check: Check, detail: str, seq: int | None = None) -> None:
        super().__init__(detail)
        self.check, self.detail, self.seq = check, detail, seq


class NeedsNewerRelease(Fault):
    """The table has a game or rules that this library does not know, which is nobody's fault."""


def require(holds: object, check: Check, otherwise: str) -> None:
    if not holds:
        raise Fault(check, otherwise)


@contextmanager
def well_formed(what: str) -> Iterator[None]:
    """Turns the errors of reading JSON that lacks something into a fault."""
    try:
        yield
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError) as error:
        detail = f"{what} is malformed, or names something that is not at the table."
        raise Fault("format", detail) from error
