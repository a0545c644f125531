"""Why a request is turned down."""

from collections.abc import Sequence

from msgspec import Struct


class FieldError(Struct, frozen=True):
    """What is wrong with one field. Nested fields are joined with dots."""

    field: str
    detail: str


class Refusal(Exception):
    """A request that changes nothing, with a stable code and a sentence on what to do."""

    def __init__(self, code: str, detail: str, *, retry_after: int = 1, **facts: object) -> None:
        super().__init__(detail)
        self.code = code
        self.detail = detail
        self.retry_after = retry_after
        self.facts = facts


def illegal(detail: str) -> Refusal:
    return Refusal("illegal_action", detail)


def invalid(errors: Sequence[FieldError]) -> Refusal:
    detail = " ".join(f"{error.field}: {error.detail}" for error in errors[:3])
    return Refusal("invalid_request", detail, errors=errors)


def bad_field(field: str, detail: str) -> Refusal:
    return invalid([FieldError(field, detail)])


class NeedsNewerRelease(Refusal):
    """Something stored is in a form that only a later release can read."""

    def __init__(self, unknown: str) -> None:
        detail = f"{unknown}, which only a later release knows. Use a newer Vingtun."
        super().__init__("needs_newer_release", detail, retry_after=5)
