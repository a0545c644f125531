"""Strict marshmallow fields, and schemas derived from the rules' own types and limits."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any, TypeVar

import msgspec
from marshmallow import Schema, ValidationError, fields, validate
from msgspec import inspect

from service.rules.refusals import FieldError, invalid

_MOST_ERRORS = 20
# marshmallow's own messages name the fault, and not what to do. A number is never taken for an id,
# since JavaScript may already have rounded it to somebody else's.
_CURES = {
    "Not a valid string.": 'Must be a string. Put even a number in quotes, as in "12345".',
    "Not a valid boolean.": "Must be true or false, not in quotes.",
    "Not a valid list.": "Must be a list, in square brackets, even of one item.",
    "Not a valid mapping type.": "Must be a JSON object, not in quotes.",
    "Invalid input type.": "Must be a JSON object, not in quotes.",
    "Field may not be null.": "Needs a value, and cannot be null.",
}
_S = TypeVar("_S", bound=msgspec.Struct)


class Matches(validate.Validator):
    """A validator of the whole text. marshmallow's Regexp would let a trailing newline past `$`."""

    def __init__(self, pattern: str, error: str) -> None:
        self.regex = re.compile(pattern)
        self.error = error

    def __call__(self, value: str) -> str:
        if not self.regex.fullmatch(value):
            raise ValidationError(str(self.error))
        return value


class StrictBoolean(fields.Boolean):
    """A field that takes only true and false. marshmallow's would take 1 and "yes"."""

    def _deserialize(self, value: Any, attr: str | None, data: Any, **kwargs: Any) -> bool:
        if not isinstance(value, bool):
            raise self.make_error("invalid")
        return value


class WholeNumber(fields.Integer):
    """A JSON number with no fraction. The body's decoder has already made 10.0 into 10."""

    default_error_messages = {"invalid": "Must be a whole number, not in quotes."}

    def __init__(self, **options: Any) -> None:
        super().__init__(strict=True, **options)


def field_for(annotation: Any, description: str | None = None, **options: Any) -> fields.Field[Any]:
    """The field that accepts what a type of the rules allows."""
    metadata = {"description": description} if description else {}
    return _field(inspect.type_info(annotation), metadata=metadata, **options)


def fields_of(struct: type[msgspec.Struct]) -> dict[str, fields.Field[Any]]:
    info = inspect.type_info(struct)
    assert isinstance(info, inspect.StructType)
    found = {}
    for each in info.fields:
        # Defaults are only documented here; the struct fills them in.
        default = {} if each.default is msgspec.NODEFAULT else {"default": each.default}
        found[each.name] = _field(each.type, required=each.required, metadata=default)
    return found


def load(schema: Schema, data: Any, within: str = "") -> dict[str, Any]:
    try:
        loaded: dict[str, Any] = schema.load(_without_unset(schema, data))
    except ValidationError as error:
        raise invalid(list(_flatten(error.messages, within))[:_MOST_ERRORS]) from None
    return loaded


def load_struct(schema: Schema, data: dict[str, Any], struct: type[_S]) -> _S:
    """A flat struct, from data that fits the schema that was derived from it.

    msgspec checks the same limits ten times as fast, so the schema is left to word the refusals.
    msgspec would pass an unknown field or a trailing newline, so those go to the schema too.
    """
    newline = any(type(it) is str and it.endswith("\n") for it in data.values())
    if not newline and data.keys() <= schema.fields.keys():
        with suppress(msgspec.ValidationError):
            return msgspec.convert(data, struct)
    return msgspec.convert(load(schema, data), struct)


def null_is_unset(field: fields.Field[Any]) -> bool:
    """Whether null stands for leaving a field out. With `allow_none` it is kept."""
    return not (field.required or field.allow_none)


def _without_unset(schema: Schema, data: Any) -> Any:
    if not isinstance(data, dict):
        return data
    kept = {}
    for name, value in data.items():
        field = schema.fields.get(name)
        if isinstance(field, fields.Nested):
            value = _without_unset(field.schema, value)
        if not (value is None and field and null_is_unset(field)):
            kept[name] = value
    return kept


def _field(kind: inspect.Type, in_words: str = "", **options: Any) -> fields.Field[Any]:
    match kind:
        case inspect.Metadata():
            metadata = {**(kind.extra_json_schema or {}), **options.pop("metadata", {})}
            in_words = (kind.extra or {}).get("in_words", "")
            return _field(kind.type, in_words, metadata=metadata, **options)
        case inspect.UnionType(types=(only, inspect.NoneType())):
            return _field(only, allow_none=True, **options)
        case inspect.IntType():
            return WholeNumber(validate=validate.Range(kind.ge, kind.le), **options)
        case inspect.BoolType():
            return StrictBoolean(**options)
        case inspect.StrType(pattern=str(pattern)):
            return fields.String(validate=Matches(pattern, f"Must be {in_words}."), **options)
        case inspect.LiteralType():
            return fields.String(validate=validate.OneOf(kind.values), **options)
        case inspect.VarTupleType():
            longest = validate.Length(max=kind.max_length)
            return fields.List(_field(kind.item_type), validate=longest, **options)
    raise TypeError(f"No marshmallow field is known for {kind}")


def _flatten(messages: Any, path: str) -> Iterator[FieldError]:
    if not isinstance(messages, Mapping):
        yield FieldError(
            path or "body", " ".join(_CURES.get(it, it) for it in dict.fromkeys(messages))
        )
        return
    for name, inner in messages.items():
        step = "" if name == "_schema" else str(name)[:64]
        yield from _flatten(inner, ".".join(filter(None, (path, step))))
