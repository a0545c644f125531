"""The options that every game has, and the version of the rules that a table's options need."""

from functools import cache
from typing import Annotated

from msgspec import UNSET, Meta, Struct, UnsetType, inspect

from service.rules.cards import PACK
from service.rules.refusals import bad_field
from service.rules.terms import MAX_SEATS, AmountOrZero, Card

_Stake = Annotated[int, Meta(ge=1, le=10**9)]
_StackedPack = Annotated[tuple[Card, ...], Meta(max_length=416)]
_Seconds = Annotated[int, Meta(ge=1, le=31_536_000)]


def since(version: int, description: str) -> Meta:
    """Annotate an option with the version of the rules that added it. Its default is `UNSET`.

    An unset option is left out wherever options are written. So it changes neither the log nor the
    `rules_version` of a table that does not use it.
    """
    description += f" Off unless set. A table that sets it has `rules_version` {version} or later."
    return Meta(description=description, extra={"since": version})


class Options(Struct, frozen=True, kw_only=True):
    """The options that every game has."""

    min_stake: Annotated[_Stake, Meta(description="The least opening stake.")] = 10
    max_stake: Annotated[_Stake, Meta(description="The most; doubling may exceed it.")] = 100
    max_seats: Annotated[int, Meta(ge=1, le=MAX_SEATS)] = 7
    credit_limit: Annotated[
        AmountOrZero | None, Meta(description="How far below zero a seat may go. Null: no limit.")
    ] = None
    starting_chips: Annotated[
        AmountOrZero, Meta(description="The buy-in of guests, and of seats that name none.")
    ] = 0
    decision_seconds: Annotated[
        Annotated[int, Meta(ge=1, le=86_400)] | None,
        Meta(description="Time for each decision. Null: no limit."),
    ] = 30
    idle_close_seconds: Annotated[
        _Seconds, Meta(description="Close after this long without a request.")
    ] = 86_400
    auto_cut: Annotated[bool, Meta(description="The table cuts, instead of a player.")] = False
    shuffle_every_round: Annotated[
        bool, Meta(description="Retire the pack after each round. Advised between strangers.")
    ] = False
    stacked_packs: Annotated[
        tuple[_StackedPack, ...],
        Meta(max_length=100, description="Sandbox only: the top cards of each shuffle."),
    ] = ()
    max_rounds: Annotated[
        Annotated[int, Meta(ge=1, le=10**6)] | UnsetType | None,
        since(2, "Close after this many rounds in which something was staked, unless voided."),
    ] = UNSET
    unseat_after_seconds: Annotated[
        _Seconds | UnsetType | None,
        since(2, "Cash out a seat that has sat out, or been unable to stake, for this long."),
    ] = UNSET
    wallet: Annotated[
        bool | UnsetType,
        since(
            2,
            "Every buy-in comes from the player's wallet, and every cash-out goes back to it. "
            "`credit_limit` is 0, and there is no invite and no bot.",
        ),
    ] = UNSET
    signed_moves: Annotated[
        bool | UnsetType,
        since(3, "A seat may set a key, which must then sign each of its answers."),
    ] = UNSET

    @property
    def rules_version(self) -> int:
        """The earliest version that has every option in use."""
        later = later_options(type(self))
        return max((version for name, version in later.items() if getattr(self, name)), default=1)

    @property
    def full_pack(self) -> int:
        """How many cards the table plays with."""
        return len(PACK)

    @property
    def lanes(self) -> int:
        """How many lanes the pack is dealt in, or 0 if it is dealt from the top."""
        return 0

    def check(self, sandbox: bool) -> None:
        """Refuse options that are each within bounds but do not make a table."""
        if self.max_stake < self.min_stake:
            raise bad_field("options.max_stake", f"Must be at least min_stake, {self.min_stake}.")
        if self.stacked_packs and not sandbox:
            raise bad_field("options.stacked_packs", "Only a sandbox app may stack packs.")
        if self.wallet and self.credit_limit != 0:
            raise bad_field("options.credit_limit", "With wallet, must be 0: a wallet never owes.")


@cache
def later_options(kind: type[Options]) -> dict[str, int]:
    """The options that version 1 lacks, each with the version that added it."""
    info = inspect.type_info(kind)
    assert isinstance(info, inspect.StructType)
    return {
        field.name: field.type.extra["since"]
        for field in info.fields
        if isinstance(field.type, inspect.Metadata) and field.type.extra
    }
