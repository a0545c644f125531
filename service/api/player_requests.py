"""What the bodies and queries of requests about players and wallets may hold."""

from marshmallow import Schema, fields, validate

from service.api.fields import Matches, WholeNumber, field_for
from service.api.query_strings import Period, Time, order_field, page_limit
from service.api.schemas import display_name
from service.players.wallet_state import WalletReason
from service.rules.terms import MAX_AMOUNT, AmountOrZero, Label

_ID = "[A-Za-z0-9_.:-]{1,64}"


def _cursor(pattern: str, of: str) -> fields.String:
    return fields.String(
        validate=Matches(f"^{pattern}$", f"Must be a `next_cursor` of {of}."),
        metadata={"description": "The last `next_cursor`."},
    )


def _note(description: str) -> fields.String:
    one_line = Matches(r"^[^\x00-\x1f\x7f-\x9f]*$", "Must be one line, with no control characters.")
    return fields.String(
        validate=[validate.Length(1, 500), one_line], metadata={"description": description}
    )


def _limit(field: fields.Field[int]) -> fields.Field[int]:
    field.allow_none = True
    return field


class NewGuest(Schema):
    """A guest to make."""

    name = display_name("Shown at tables and on the leaderboard.")


class NewPlayerToken(Schema):
    """A player token to make."""

    name = display_name("Replaces the name that is shown at rooms' tables and on the leaderboard.")


class NewName(Schema):
    """A player's new name."""

    name = display_name("Shown at rooms' tables and on the leaderboard.")
    name.required, name.allow_none = True, False


class NewLimits(Schema):
    """Limits to set. Null lifts a limit, and one that is left out stays as it is."""

    blocked_until = _limit(Time("No seat or buy-in until then."))
    daily_loss_limit = field_for(
        AmountOrZero | None, "The most that a UTC day's debits may pass its cash-outs and refunds."
    )
    note = _note("Why. A player does not see an operator's.")


class NewAdjustment(Schema):
    """Chips to add to a wallet, or to take from it."""

    amount = WholeNumber(
        required=True,
        validate=[
            validate.Range(-MAX_AMOUNT, MAX_AMOUNT),
            validate.NoneOf([0], error="Must not be 0."),
        ],
        metadata={"description": "Negative to take chips. Not 0."},
    )
    reference = field_for(Label, "Your id for it. It counts once for this player.", required=True)
    note = _note("Why. It is kept for good, and the player does not see it.")
    existing_only = field_for(bool, "Answer 404 for an unknown player, and make no wallet.")


class PlayersQuery(Schema):
    """The search and paging of the list of players."""

    q = fields.String(
        load_default="",
        validate=validate.Length(max=100),
        metadata={
            "description": "An id; or the starts of words of a name, whatever their case or "
            "accents. Without it, everyone."
        },
    )
    cursor = _cursor(f"-?[0-9]{{1,14}}~{_ID}", "the list of players")
    limit = page_limit(20, 200)


class LimitChangesQuery(Schema):
    """The paging of the changes to a player's limits."""

    cursor = _cursor("[0-9]{1,15}", "these limits")
    limit = page_limit(50, 200)


class WalletEntriesQuery(Schema):
    """The order and paging of a wallet's entries."""

    order = order_field()
    cursor = _cursor("[0-9]{1,15}", "this wallet")
    limit = page_limit(200, 1000)


class AllWalletEntriesQuery(Period):
    """The filters and paging of all the app's wallet entries."""

    reason = field_for(WalletReason)
    cursor = _cursor(f"[0-9]{{13}}~{_ID}~[0-9]{{10}}", "the app's wallet entries")
    limit = page_limit(200, 1000)


class LeaderboardQuery(Schema):
    """The paging of the leaderboard."""

    cursor = _cursor("[A-Za-z0-9_-]{1,500}", "this leaderboard")
    limit = page_limit(20, 200)
