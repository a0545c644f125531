"""Reading a request: who is calling, with what query and idempotency key."""

from typing import Any

from flask import Request
from marshmallow import Schema

from service.api.accepting import best_type
from service.api.callers import admit_caller, at_table, authenticate
from service.api.fields import load
from service.api.idempotency import digest_key
from service.auth import api_keys, tokens
from service.auth.apps import KeyRecord, PublicKey
from service.auth.credentials import (
    Credential,
    NarrowCredential,
    PlayerAtTable,
    PlayerToken,
    forbidden,
    too_narrow,
)
from service.players.wallet_state import Owner
from service.rules.refusals import Refusal, bad_field
from service.rules.terms import HOUSE
from service.store.events.streams import IdempotencyKey
from service.wiring import Service

_NO_PLAYER = "The house is no player. See /v1/reports/daily, or /v1/ledger/entries?player_id=house."


class Call:
    """An authenticated request."""

    def __init__(self, service: Service, request: Request, token_in_query: bool) -> None:
        self.service = service
        self.request = request
        self._credential = _credential_text(request, token_in_query)
        self.caller = admit_caller(service, self._credential)
        self._at_table: PlayerAtTable | None = None
        self.body: dict[str, Any] = {}
        self.query: dict[str, Any] = {}

    @property
    def who(self) -> Credential:
        """The caller, unless it is of a kind that opens no table."""
        if self._at_table:
            return self._at_table
        if isinstance(self.caller, NarrowCredential):
            raise too_narrow(self.caller)
        return self.caller

    @property
    def app(self) -> str:
        """The app of a key of any role, or of a player token."""
        if isinstance(self.caller, PlayerToken):
            return self.caller.app
        return (self.caller if isinstance(self.caller, PublicKey) else self.key()).app.name

    def callers_app(self) -> str:
        """The app of a credential of any kind."""
        if isinstance(self.caller, tokens.Token):
            return self.service.cache.cached(self.caller.table_id).app
        return self.app

    def player(self, player_id: str) -> Owner:
        """The player whom a path names. A key may name any; a player token itself, also as `me`."""
        if not isinstance(self.caller, PlayerToken):
            owner = Owner(self.key().app.name, player_id)
            if player_id == HOUSE:
                raise bad_field("player_id", _NO_PLAYER)
            return owner
        if player_id not in ("me", self.caller.player_id):
            raise forbidden("A player token is for its own player only. Use `me`.")
        return Owner(self.caller.app, self.caller.player_id)

    def key(self) -> KeyRecord:
        if not isinstance(who := self.who, KeyRecord):
            raise forbidden("This needs a key; a token only opens its own table.")
        return who

    def operator_key(self) -> KeyRecord:
        if self.key().role != "operator":
            raise forbidden("This needs an operator key.")
        return self.key()

    def authenticate_again(self) -> None:
        """Refuse a credential that has been ended since the request began."""
        authenticate(self.service, self._credential)

    def check_table(self, table_id: str) -> None:
        """Refuse a token at any table but its own. A seat's read is a sign of life."""
        if isinstance(self.caller, PlayerToken):
            # Only a route that lists it in `admits` gets this far.
            self._at_table = self.service.attendance.admit(self.caller, table_id)
            return
        who = at_table(self.service, self.caller, table_id)
        if self.request.method != "POST":
            self.service.presence.note(who)

    def wants(self, usual: str, *others: str) -> str:
        """The media type to answer in."""
        return answer_type(self.request, (usual, *others))

    @property
    def key_header(self) -> str | None:
        """The `Idempotency-Key` as it was sent."""
        return self.request.environ.get("HTTP_IDEMPOTENCY_KEY")

    def idempotency_key(self) -> IdempotencyKey | None:
        request = self.request
        return digest_key(self.key_header, self.caller, request.method, request.path, self.body)


def answer_type(request: Request, served: tuple[str, ...]) -> str:
    return best_type(request.environ.get("HTTP_ACCEPT", ""), served)


def bearer(request: Request) -> str:
    scheme, _, text = str(request.environ.get("HTTP_AUTHORIZATION", "")).partition(" ")
    return text.strip() if scheme.lower() == "bearer" else ""


def read_query(request: Request, schema: Schema) -> dict[str, Any]:
    if not (request.query_string or schema.fields):
        return {}
    for name, values in request.args.lists():
        if len(values) > 1:
            raise bad_field(name[:64], "Must be given only once.")
    return load(schema, request.args.to_dict())


def _credential_text(request: Request, token_in_query: bool) -> str:
    if token_in_query and (token := request.args.get("token")):
        if token.startswith(api_keys.PREFIX):
            raise Refusal("unauthorized", "A key never goes in a URL, where proxies log it.")
        return token
    if text := bearer(request):
        return text
    raise Refusal("unauthorized", "Send a key or a token as `Authorization: Bearer ...`.")
