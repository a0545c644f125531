"""The declaration of a route, from which both Flask's rule and openapi.yaml are made."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from marshmallow import Schema

from service.api.accepting import JSON
from service.api.schemas import Nothing
from service.auth.credentials import NarrowCredential

Handler = Callable[..., Any]


@dataclass(frozen=True)
class Endpoint:
    """One route.

    The handler's name is the operation id, and its docstring the summary and description.
    """

    method: str
    path: str
    tag: str
    handler: Handler
    status: int = 200
    # The struct that is answered as JSON, if any.
    reply: type | None = None
    # Other media types that it answers in, each with a description.
    texts: Mapping[str, str] = field(default_factory=dict)
    # When it answers 204 instead.
    empty: str | None = None
    # When it answers 200 instead, with the same struct. The handler then returns the status too.
    unchanged: str | None = None
    headers: Mapping[str, str] = field(default_factory=dict)
    query: Schema = field(default_factory=Nothing)
    # A name stands for a component of openapi.yaml whose schema the handler picks and applies.
    body: Schema | str | None = None
    # Error codes beyond those that any such route can give.
    refusals: tuple[str, ...] = ()
    # It takes no key or token, and its handler gets the service in place of a call.
    public: bool = False
    # The narrow credentials that it takes. Any other is refused before the handler runs.
    admits: tuple[type[NarrowCredential], ...] = ()
    # It is paced as a long read from its start, whatever its size.
    always_long: bool = False

    @cached_property
    def negotiated(self) -> tuple[str, ...]:
        """The types of which `Accept` must allow one. A health check needs none."""
        types = (JSON, *self.texts) if self.reply else tuple(self.texts)
        return types if self.path.startswith("/v1/") else ()

    @property
    def takes_body(self) -> bool:
        return self.method in ("POST", "PUT")


class Routes:
    """The endpoints under one heading of the reference."""

    def __init__(self, tag: str, description: str) -> None:
        self.tag = tag
        self.description = description
        self.endpoints: list[Endpoint] = []

    def add(self, method: str, path: str, **details: Any) -> Callable[[Handler], Handler]:
        def register(handler: Handler) -> Handler:
            self.endpoints.append(Endpoint(method, path, self.tag, handler, **details))
            return handler

        return register
