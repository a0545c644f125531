"""Reading a request's body: a JSON object of bounded size."""

import re
from contextlib import suppress
from decimal import Decimal, InvalidOperation
from typing import Any

import msgspec
from flask import Request
from gunicorn.http.errors import ParseException

from service.rules.refusals import Refusal, bad_field

MAX_BODY_BYTES = 64 * 1024
# More than any field allows, and few enough that 1e999999999 is never worked out.
_MOST_DIGITS = 20
# JavaScript's `slice` can cut an emoji in two, and the decoder would call the body truncated.
_HALF_A_PAIR = re.compile(r"\\ud[89ab]..(?!\\ud[c-f])|(?<!\\ud[89ab]..)\\ud[c-f]..", re.IGNORECASE)


def _number(text: str) -> int | float:
    """10.0 as 10, as JSON Schema counts it. A fraction stays a float, however small it is."""
    with suppress(InvalidOperation):
        number = Decimal(text)
        if number.adjusted() < _MOST_DIGITS and number == number.to_integral_value():
            return int(number)
    return float(text)


_decode = msgspec.json.Decoder(float_hook=_number).decode


def read_body(request: Request) -> dict[str, Any]:
    raw = _bounded_body(request)
    if not raw:
        return {}
    if request.environ.get("CONTENT_TYPE") != "application/json" and not request.is_json:
        raise Refusal("unsupported_media_type", "Send JSON, with Content-Type: application/json.")
    if request.environ.get("HTTP_CONTENT_ENCODING", "").strip().lower() not in ("", "identity"):
        raise Refusal("unsupported_media_type", "Send the body with no Content-Encoding.")
    try:
        return parse_object(raw.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise Refusal("invalid_json", "The body is not UTF-8, as JSON must be.") from None


def parse_object(text: str) -> dict[str, Any]:
    try:
        body = _decode(text)
    except msgspec.DecodeError as error:
        why = "a text has half of a surrogate pair" if _HALF_A_PAIR.search(text) else error
        raise Refusal("invalid_json", f"The body is not readable as JSON: {why}.") from None
    except RecursionError:
        raise Refusal("invalid_json", "The body is nested too deeply to read.") from None
    if not isinstance(body, dict):
        raise bad_field("body", "Must be a JSON object.")
    return body


def _bounded_body(request: Request) -> bytes:
    # Flask's MAX_CONTENT_LENGTH would cut a chunked body short and carry on with what it had.
    # gunicorn has checked the length, and ends its stream where the body ends.
    length, stream = int(request.environ.get("CONTENT_LENGTH") or 0), request.environ["wsgi.input"]
    try:
        raw = b"" if length > MAX_BODY_BYTES else stream.read(MAX_BODY_BYTES + 1)
    except TimeoutError as limit:
        raise Refusal("bad_request", f"The body did not arrive in time. {limit}") from None
    except (OSError, ParseException):
        raise Refusal("bad_request", "The body's chunks are malformed or cut short.") from None
    if max(length, len(raw)) > MAX_BODY_BYTES:
        raise Refusal("body_too_large", f"A body may be at most {MAX_BODY_BYTES:,} bytes.")
    if len(raw) < length:
        raise Refusal("bad_request", "The body is shorter than its Content-Length.")
    return raw
