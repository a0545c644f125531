"""The private game's own options."""

from typing import Annotated, Literal

from msgspec import Meta

from service.rules.options import Options
from service.rules.state import Table
from service.rules.terms import MAX_SEATS


class RotatingBankOptions(Options, frozen=True, kw_only=True):
    """The options of the private game."""

    max_seats: Annotated[int, Meta(ge=2, le=MAX_SEATS)] = 7
    bonus: Annotated[
        Literal["always", "winning_hands", "never"],
        Meta(description="When five or more cards, or three sevens, win more than the stake."),
    ] = "always"
    bank_sale: Annotated[
        bool, Meta(description="Whether a bank won with a natural may be sold.")
    ] = True


def own_options(table: Table) -> RotatingBankOptions:
    assert isinstance(table.options, RotatingBankOptions)
    return table.options
