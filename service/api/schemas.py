"""What the bodies of requests may hold."""

import unicodedata
from collections import Counter
from typing import Annotated, Any, cast, get_args

from marshmallow import Schema, ValidationError, fields, validate, validates_schema
from msgspec import Meta

from service import clock
from service.api.fields import Matches, field_for, fields_of, load, load_struct
from service.api.query_strings import EMPTY_PERIOD, KNOWN_TYPE, Period, table_id_field
from service.bots.strategies import STRATEGIES
from service.rules.actions import Action, AnyAction, OperatorAction, SeatAction
from service.rules.cards import PACK
from service.rules.games import GAMES, read_options
from service.rules.refusals import bad_field
from service.rules.terms import (
    MAX_SEATS,
    MAX_SEQ,
    AmountOrZero,
    GameName,
    Label,
    RoomName,
    SeatNumber,
)

ACTIONS: dict[str, type[Action]] = {
    kind.name(): kind for kind in get_args(SeatAction | OperatorAction)
}
ACTION_SCHEMAS = {
    name: Schema.from_dict(
        {"type": fields.String(required=True, validate=validate.OneOf([name])), **fields_of(kind)},
        name=f"{kind.__name__}Action",
    )()
    for name, kind in ACTIONS.items()
}
OPTION_SCHEMAS = {
    name: Schema.from_dict(fields_of(game.options), name=game.options.__name__)()
    for name, game in GAMES.items()
}

# Spaces, controls, and marks with nothing to go on. A new emoji is "unassigned" here, and allowed.
_INKLESS = {"Zs", "Zl", "Zp", "Cc", "Cf", "Mn", "Me"}
# Letters and symbols that are drawn as nothing: Hangul fillers, and the blank of Braille.
_BLANKS = "\u115f\u1160\u3164\uffa0\u2800"
_NOT_TOGETHER = (
    ("new_table", "table_id"),
    ("resume_only", "new_table"),
    ("resume_only", "move_only"),
    ("move_only", "new_table"),
    ("move_only", "table_id"),
)
_URL_LIMIT = "Must be up to 2,000 ASCII characters, with no spaces."


def load_action(body: dict[str, Any]) -> AnyAction:
    name = body.get("type")
    if not isinstance(name, str) or name not in ACTIONS:
        raise bad_field("type", f"Must be one of: {', '.join(ACTIONS)}.")
    return cast(AnyAction, load_struct(ACTION_SCHEMAS[name], body, ACTIONS[name]))


def load_options(body: dict[str, Any], beneath: dict[str, Any] | None = None) -> dict[str, Any]:
    """The options in a body. `beneath` are those of a room, over which a host's are laid."""
    options = load(OPTION_SCHEMAS[body["game"]], body.get("options", {}), within="options")
    # Not in the rules, by which older logs with such packs must still verify.
    whole = (beneath or {}) | options
    copies = read_options(body["game"], whole).full_pack // len(PACK)
    for number, pack in enumerate(whole.get("stacked_packs", ())):
        for card, count in Counter(pack).items():
            if count > copies:
                detail = f"It has {card} {count} times, and the table's pack has {copies} of it."
                raise bad_field(f"options.stacked_packs.{number}", detail)
    return options


def _visible(name: str) -> str:
    if all(unicodedata.category(it) in _INKLESS or it in _BLANKS for it in name):
        raise ValidationError("Must have a character that can be seen.")
    return name


def display_name(description: str) -> fields.String:
    return fields.String(
        allow_none=True,
        validate=[
            validate.Length(1, 64),
            Matches(r"^[^\x00-\x1f\x7f-\x9f]*$", "Must not hold control characters."),
            _visible,
        ],
        metadata={"description": description},
    )


class NewTable(Schema):
    """A table to create. Options left out take their defaults."""

    game = field_for(GameName, required=True)
    options = fields.Dict()
    name = display_name("Shown in the lobby, and kept out of the log.")


class NewSeat(Schema):
    """A seat to take. A guest may send only `name` and `seat`."""

    player_id = field_for(
        Label | None,
        "Your own opaque id for the player; made up if left out. Not `house`, `.` or `..`.",
    )
    name = display_name("Shown at the table, and kept out of the log.")
    seat = field_for(SeatNumber | None, "By default the lowest free seat.")
    buy_in = field_for(AmountOrZero | None, "By default the table's `starting_chips`.")
    reference = field_for(
        Label | None,
        "Your id for the buy-in, accepted once at a table. The table must have been created with "
        "`credit_limit`, even if null, or with `wallet`.",
    )
    bot = fields.String(
        validate=validate.OneOf(list(STRATEGIES)),
        metadata={"description": "Seat a bot with this strategy."},
    )


class NewBuyInRange(Schema):
    """What a join may buy in for. `max` also bounds the balance to which a seat tops itself up."""

    min = field_for(AmountOrZero, "By default the least that covers a stake.")
    max = field_for(AmountOrZero, "By default 10^12.")
    default = field_for(AmountOrZero, "By default `starting_chips`, or ten times `min_stake`.")


_Bots = Annotated[int, Meta(ge=0, le=MAX_SEATS - 1)]
_Count = Annotated[int, Meta(ge=0, le=MAX_SEQ)]


class NewRoom(Schema):
    """A room's settings. Those left out take their defaults, and not their earlier values."""

    game = field_for(GameName, required=True)
    options = fields.Dict()
    buy_in = fields.Nested(NewBuyInRange)
    bots = field_for(_Bots, "How many sit at each table.")
    private = field_for(bool, "Only the operator seats players, and only keys see the room.")
    open = field_for(bool, "False: it takes no joins, and its tables close when their rounds end.")
    host_may_set = fields.List(
        field_for(Label),
        validate=validate.Length(max=50),
        metadata={"description": "The options, and `bots`, that a join with `new_table` may give."},
    )
    name = field_for(RoomName, "So that a listed room can be put back. It must be the path's.")
    tables = field_for(_Count, "So that a listed room can be put back. It is ignored.")
    players = field_for(_Count, "So that a listed room can be put back. It is ignored.")


class NewRoomSeat(Schema):
    """A join."""

    player_id = field_for(Label, "With an operator key, who joins. A player token joins itself.")
    name = display_name("Replaces the player's name.")
    buy_in = field_for(
        AmountOrZero | None,
        "Paid only if a seat is taken. A player may choose it only in a `wallet` room.",
    )
    resume_only = field_for(bool, "Give the seat that the player has, and never take or move one.")
    move_only = field_for(
        bool, "Give the seat that the player has, or move it if it waits alone. Never take a first."
    )
    new_table = field_for(bool, "Open a table that matching passes over, for friends.")
    table_id = table_id_field()
    options = fields.Dict()
    bots = field_for(_Bots, "With `new_table`, if the room's `host_may_set` lists it.")

    @validates_schema
    def _one_wish(self, data: dict[str, Any], **_: Any) -> None:
        for first, second in _NOT_TOGETHER:
            if data.get(first) and data.get(second):
                raise ValidationError(f"Give `{first}` or `{second}`, not both.", second)
        if not data.get("new_table") and (data.get("options") or "bots" in data):
            detail = "Only a host chooses the game. Send `new_table: true`, or leave this out."
            raise ValidationError(detail, "options" if data.get("options") else "bots")


class NewWebhook(Schema):
    """A receiver of the app's events."""

    url = fields.String(required=True, validate=Matches("^[!-~]{1,2000}$", _URL_LIMIT))
    types = fields.List(
        fields.String(validate=KNOWN_TYPE),
        validate=validate.Length(max=100),
        metadata={"description": "The types of event to send; by default all."},
    )


class NewAudit(Period):
    """What to audit: one table, or every table that was open in a period, by default all time."""

    table_id = table_id_field()

    @validates_schema
    def _one_or_the_other(self, data: dict[str, Any], **_: Any) -> None:
        if "table_id" in data and len(data) > 1:
            raise ValidationError("Give a table or a period, not both.", "table_id")

    @validates_schema
    def _something_to_check(self, data: dict[str, Any], **_: Any) -> None:
        if data.get("since", 0) == data.get("until"):
            raise ValidationError(EMPTY_PERIOD, "until")
        if data.get("since", 0) > clock.now():
            raise ValidationError("It is still to come, so there is nothing to audit.", "since")


class Nothing(Schema):
    """A query or a body that may have no fields."""
