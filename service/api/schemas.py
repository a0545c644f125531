"""What requests may hold."""

from typing import Any, cast, get_args

import msgspec
from marshmallow import Schema, fields, validate

from service.api.fields import Matches, field_for, fields_of, load
from service.bots.strategies import STRATEGIES
from service.rules.actions import Action, AnyAction, OperatorAction, SeatAction
from service.rules.events import EVENT_TYPES
from service.rules.games import GAMES
from service.rules.refusals import bad_field
from service.rules.terms import MAX_SEQ, AmountOrZero, GameName, Label, SeatNumber, Status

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

STREAM_CURSOR = Matches("^[0-9]{1,16}(:[0-9a-f]{64})?$", "Must be a seq, or SEQ:HASH.")
_URL_LIMIT = "Must be up to 2,000 ASCII characters, with no spaces."
_KNOWN_TYPE = validate.OneOf(list(EVENT_TYPES), error="Must be among: {choices}.")


def load_action(body: dict[str, Any]) -> AnyAction:
    name = body.get("type")
    if not isinstance(name, str) or name not in ACTIONS:
        raise bad_field("type", f"Must be one of: {', '.join(ACTIONS)}.")
    return cast(AnyAction, msgspec.convert(load(ACTION_SCHEMAS[name], body), ACTIONS[name]))


def display_name(description: str) -> fields.String:
    return fields.String(
        allow_none=True,
        validate=[
            validate.Length(1, 64),
            Matches(r"^[^\x00-\x1f\x7f-\x9f]*$", "Must not hold control characters."),
        ],
        metadata={"description": description},
    )


def query_seq(description: str, least: int = 0, **options: Any) -> fields.Integer:
    bounds = validate.Range(least, MAX_SEQ)
    return fields.Integer(validate=bounds, metadata={"description": description}, **options)


def page_limit(default: int, most: int) -> fields.Integer:
    return fields.Integer(load_default=default, validate=validate.Range(1, most))


def wait_seconds() -> fields.Float:
    return fields.Float(
        load_default=0,
        validate=validate.Range(0, 60),
        metadata={"description": "With nothing to send, wait up to this many seconds for it."},
    )


class EventTypes(fields.Field[frozenset[str]]):
    def _deserialize(
        self, value: Any, attr: str | None, data: Any, **kwargs: Any
    ) -> frozenset[str]:
        return frozenset(map(_KNOWN_TYPE, value.split(",")))


class NewTable(Schema):
    """A table to create. Options left out take their defaults."""

    game = field_for(GameName, required=True)
    options = fields.Dict()
    name = display_name("Shown in the lobby, and kept out of the log.")


class NewSeat(Schema):
    """A seat to take. A guest may send only `name` and `seat`."""

    player_id = field_for(Label | None, "Your own opaque id for the player; made up if left out.")
    name = display_name("Shown at the table, and kept out of the log.")
    seat = field_for(SeatNumber | None, "By default the lowest free seat.")
    buy_in = field_for(AmountOrZero | None, "By default the table's `starting_chips`.")
    reference = field_for(Label | None, "Your id for the buy-in, accepted once at a table.")
    bot = fields.String(
        validate=validate.OneOf(list(STRATEGIES)),
        metadata={"description": "Seat a bot with this strategy."},
    )


class NewWebhook(Schema):
    """A receiver of the app's events."""

    url = fields.String(required=True, validate=Matches("^[!-~]{1,2000}$", _URL_LIMIT))
    types = fields.List(
        fields.String(validate=_KNOWN_TYPE),
        validate=validate.Length(max=100),
        metadata={"description": "The types of event to send; by default all."},
    )


class Nothing(Schema):
    pass


class LobbyQuery(Schema):
    status = field_for(Status)
    game = field_for(GameName)
    player_id = field_for(Label, "Only tables where this player has a seat now.")
    cursor = fields.String(
        validate=Matches(r"^[0-9]{13}\.tbl_[0-9a-f]{20}$", "Must be a `next_cursor` of the lobby."),
        metadata={"description": "The `next_cursor` of the page before."},
    )
    limit = page_limit(50, 200)


class EventsQuery(Schema):
    after = query_seq("Events with a higher `seq` than this.", load_default=0)
    limit = page_limit(200, 1000)
    wait = wait_seconds()


class StreamQuery(Schema):
    after = fields.String(
        load_default="0",
        validate=STREAM_CURSOR,
        metadata={"description": "Resume after this event: `SEQ:HASH`, or a bare seq."},
    )
    view = fields.Boolean(
        load_default=False,
        metadata={"description": "Also send a `view` on connecting and after each batch."},
    )
    token = fields.String(
        validate=validate.Length(max=512),
        metadata={"description": "A token, never a key, for clients that cannot set headers."},
    )


class FeedQuery(Schema):
    cursor = fields.String(
        validate=validate.Length(max=1000),
        metadata={"description": "A `next_cursor`, or `now`. By default, 7 days ago."},
    )
    types = EventTypes(
        metadata={"type": "string", "description": "Only these types, separated by commas."}
    )
    limit = page_limit(200, 1000)
    wait = wait_seconds()


class LedgerQuery(Schema):
    min_seq = query_seq("Wait for the ledger to reach this event; by default the table's last.")
