"""What the queries of requests may hold."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import Any, get_args

from marshmallow import Schema, ValidationError, fields, validate, validates_schema

from service.api.fields import Matches, field_for
from service.books.postings import LedgerPosition
from service.rules.events import EVENT_TYPES
from service.rules.terms import (
    HOUSE,
    MAX_SEQ,
    Digest,
    GameName,
    Label,
    PaymentReason,
    RoomName,
    Status,
)
from service.store.keys import TABLE_ID_PATTERN

STREAM_CURSOR = Matches("^[0-9]{1,16}(:[0-9a-f]{64})?$", "Must be a seq, or SEQ:HASH.")
KNOWN_TYPE = validate.OneOf(list(EVENT_TYPES), error="Must be among: {choices}.")
_LEDGER_POSITION = Matches(
    rf"^[0-9]{{13}}\.{TABLE_ID_PATTERN}\.[0-9]{{10}}$", "Must be a `next_cursor`."
)
# Left to itself, Python would read 1798010112000 as a day in 1798, 2027-01-05+02:00 as two in the
# morning, and T10.5 as half a second past ten.
_TIME = re.compile(
    r"\d{4}-\d\d-\d\d"
    r"([T _]\d\d(:?\d\d(:?\d\d([.,]\d{1,12})?)?)?( ?(Z|[+-]\d\d(:?[0-5]\d)?))?)?",
    re.ASCII,
)
EMPTY_PERIOD = "It is not included, so the period is empty. For one day, give the next as `until`."
_STATUS = "|".join(get_args(Status))
_STATUSES = Matches(
    f"^({_STATUS})(,({_STATUS})){{0,4}}$",
    f"Must be up to 5 of these, with commas: {_STATUS.replace('|', ', ')}.",
)
_NEVER_THE_HOUSES = ("buy_in", "cash_out", "bank_sale")
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
# The last that the books' keys have digits for, in the year 2286.
_LAST_MILLIS = 10**13 - 1


class QueryNumber(fields.Integer):
    """A whole number in a query. Some clients write every number as 10.0."""

    default_error_messages = {"invalid": "Must be a whole number."}

    def _deserialize(self, value: Any, attr: str | None, data: Any, **kwargs: Any) -> int:
        return super()._deserialize(value.removesuffix(".0"), attr, data, **kwargs)


def query_seq(description: str, least: int = 0, **options: Any) -> fields.Integer:
    bounds = validate.Range(least, MAX_SEQ)
    return QueryNumber(validate=bounds, metadata={"description": description}, **options)


def page_limit(default: int, most: int) -> fields.Integer:
    return QueryNumber(load_default=default, validate=validate.Range(1, most))


def order_field() -> fields.String:
    return fields.String(
        load_default="oldest",
        validate=validate.OneOf(["oldest", "newest"]),
        metadata={"description": "Which come first. Send the same with each `cursor`."},
    )


def wait_seconds() -> fields.Float:
    return fields.Float(
        load_default=0,
        validate=validate.Range(0, 60),
        metadata={"description": "With nothing to send, wait up to this many seconds for it."},
    )


class EventTypes(fields.Field[frozenset[str]]):
    """A list of event types, with commas between them."""

    def _deserialize(
        self, value: Any, attr: str | None, data: Any, **kwargs: Any
    ) -> frozenset[str]:
        return frozenset(map(KNOWN_TYPE, value.split(",")))


def table_id_field() -> fields.String:
    return fields.String(validate=Matches(f"^{TABLE_ID_PATTERN}$", "Must be a table's id."))


class Time(fields.Field[int]):
    """A time, as whole milliseconds. It is rounded up, which suits both ends of a period."""

    def __init__(self, description: str) -> None:
        described = f"{description} RFC 3339, or a date; UTC unless it gives an offset."
        super().__init__(metadata={"type": "string", "description": described})

    def _deserialize(self, value: Any, attr: str | None, data: Any, **kwargs: Any) -> int:
        time = None
        if isinstance(value, str) and _TIME.fullmatch(value.upper()):
            with suppress(ValueError):
                time = datetime.fromisoformat(value.upper())
        if time is None:
            hint = "Must be like 2027-01-05 or 2027-01-05T10:00:00Z. In a URL, write + as %2B."
            raise ValidationError(hint)
        millis = -((_EPOCH - time.replace(tzinfo=time.tzinfo or UTC)) // timedelta(milliseconds=1))
        return min(max(millis, 0), _LAST_MILLIS)


class LedgerCursor(fields.Field[LedgerPosition]):
    """The cursor of a page of ledger entries."""

    def __init__(self) -> None:
        super().__init__(metadata={"type": "string", "description": "The last `next_cursor`."})

    def _deserialize(
        self, value: Any, attr: str | None, data: Any, **kwargs: Any
    ) -> LedgerPosition:
        return LedgerPosition.parse(_LEDGER_POSITION(value))


class Period(Schema):
    """A span of time, from `since` to `until`."""

    since = Time("From this time.")
    until = Time("Up to, but not including, this time.")

    @validates_schema(pass_original=True)
    def _in_order(self, data: dict[str, Any], sent: dict[str, Any], **_: Any) -> None:
        since, until = data.get("since", 0), data.get("until", _LAST_MILLIS)
        if since > until:
            raise ValidationError("Must not be before `since`.", "until")
        # A reader that polls from its last time may well ask for none. One date twice means a day.
        if since == until and len(sent.get("until", "")) == len("2027-01-05"):
            raise ValidationError(EMPTY_PERIOD, "until")


class DaysQuery(Period):
    """The query of the daily report."""

    since = Time("The first day, as a midnight in UTC; by default 31 days before `until`.")
    until = Time("The day after the last, as a midnight in UTC; by default tomorrow.")
    rows = fields.String(
        load_default="days",
        validate=validate.OneOf(["days", "totals"]),
        metadata={"description": "Which of the two lists a CSV has. JSON always has both."},
    )


class ViewQuery(Schema):
    """The query of a table's view, now or at an earlier event."""

    at = query_seq("The table as you could see it just after this event; `now` is its time.", 1)
    as_player = field_for(
        Label, "With `at` and a key: as this player saw it, if that round has since ended."
    )

    @validates_schema
    def _only_the_past(self, data: dict[str, Any], **_: Any) -> None:
        if "as_player" in data and "at" not in data:
            raise ValidationError("Needs `at`, the event of a round that has ended.", "as_player")


class LobbyQuery(Period):
    """The filters and paging of the list of tables."""

    since = Time("Only tables that were open at this time or later.")
    until = Time("Only tables that were created before this time.")
    status = fields.String(
        validate=_STATUSES, metadata={"description": "One status, or several with commas."}
    )
    room = field_for(RoomName, "Only this room's tables.")
    game = field_for(GameName)
    player_id = field_for(Label, "Only tables where this player has a seat now.")
    cursor = fields.String(
        validate=Matches(
            rf"^[0-9]{{13}}\.{TABLE_ID_PATTERN}$", "Must be a `next_cursor` of the lobby."
        ),
        metadata={"description": "The `next_cursor` of the page before."},
    )
    limit = page_limit(50, 200)

    @validates_schema
    def _can_match(self, data: dict[str, Any], **_: Any) -> None:
        if data.get("player_id") == HOUSE:
            raise ValidationError("The house has no seat. Use game=permanent_bank.", "player_id")
        if "player_id" in data and set(data.get("status", "").split(",")) == {"closed"}:
            cure = "A player's past tables are in /v1/players/{player_id}/statement."
            raise ValidationError(f"Nobody has a seat at a closed table. {cure}", "player_id")


class EventsQuery(Schema):
    """The query of a page of a table's events."""

    after = query_seq("Events with a higher `seq` than this.", load_default=0)
    hash = field_for(Digest, "The hash of event `after`. If the log lacks that event: 409.")
    limit = page_limit(200, 1000)
    wait = wait_seconds()


class LogQuery(Schema):
    """The query of a table's exported log."""

    signed = fields.Boolean(
        load_default=False,
        metadata={"description": 'Add a last line, `{"v": 2, "receipt": ..., "key": ...}`.'},
    )


class StreamQuery(Schema):
    """The query of a table's event stream."""

    after = fields.String(
        load_default="0",
        validate=STREAM_CURSOR,
        metadata={"description": "Resume after this event: `SEQ:HASH`, or a bare seq."},
    )
    last_event_id = fields.String(
        data_key="lastEventId",
        validate=validate.Length(max=100),
        metadata={"description": "`Last-Event-ID`, as polyfills of EventSource send it."},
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
    """The query of a page of the app's events."""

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
    """The query of a table's ledger."""

    min_seq = query_seq("Wait for the ledger to reach this event; by default the table's last.")


class RoundsQuery(Schema):
    """The paging of a table's rounds."""

    after = query_seq("Rounds with a higher number than this.", load_default=0)
    limit = page_limit(100, 1000)


class AuditsQuery(Schema):
    """The paging of an app's audits."""

    cursor = fields.String(
        validate=Matches(
            r"^[0-9]{13}\.aud_[0-9a-f]{20}$", "Must be a `next_cursor` of the audits."
        ),
        metadata={"description": "The last `next_cursor`."},
    )
    limit = page_limit(20, 100)


class _BooksQuery(Period):
    """A period of the books that span tables, and its paging."""

    cursor = LedgerCursor()
    limit = page_limit(200, 1000)


class StatementQuery(_BooksQuery):
    """The period, order and paging of a player's statement."""

    order = order_field()


class EntriesQuery(_BooksQuery):
    """The filters, period and paging of ledger entries."""

    table_id = table_id_field()
    player_id = field_for(Label, "Entries from or to this player, or the `house`.")
    reason = field_for(PaymentReason)

    @validates_schema
    def _can_match(self, data: dict[str, Any], **_: Any) -> None:
        if data.get("player_id") == HOUSE and data.get("reason") in _NEVER_THE_HOUSES:
            raise ValidationError("The house has no such entries. Leave out `player_id`.", "reason")


def read_cursor(text: str) -> tuple[int, str | None]:
    """The seq and any hash of a text that matches `STREAM_CURSOR`."""
    seq, _, digest = text.partition(":")
    return int(seq), digest or None
