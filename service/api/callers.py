"""Who a credential belongs to, and whether it is for a table. No transport is assumed."""

from service.auth import api_keys, tokens
from service.auth.apps import KeyRecord
from service.auth.credentials import Caller, Credential, NarrowCredential, forbidden, too_narrow
from service.players import tokens as player_tokens
from service.rules.refusals import Refusal
from service.tables.cache import no_such_table
from service.wiring import Service

_LONGEST_CREDENTIAL = 512
_PREFIXES = (api_keys.PREFIX, api_keys.PUBLIC_PREFIX, tokens.PREFIX, player_tokens.PREFIX)


def admit_caller(service: Service, text: str) -> Caller:
    """What every request goes through first: the store's check, the credential and its limit."""
    service.store_check.require()
    caller = authenticate(service, text)
    service.rate_limits.admit(caller)
    return caller


def authenticate(service: Service, text: str) -> Caller:
    found: Caller | None = None
    if text.startswith((api_keys.PREFIX, api_keys.PUBLIC_PREFIX)):
        found = api_keys.find_key(service.apps, text)
    elif text.startswith(player_tokens.PREFIX):
        found = service.player_tokens.find(text)
    elif len(text) <= _LONGEST_CREDENTIAL:
        found = service.tokens.read(text)
    if found is None and not text.startswith(_PREFIXES):
        detail = (
            f"What was sent is no key or token: those begin with {', '.join(_PREFIXES)}. "
            "Look for quotes, a second `Bearer`, or a variable that was not set."
        )
        raise Refusal("unauthorized", detail)
    if found is None:
        raise Refusal("unauthorized", "This key or token is not valid, or was revoked.")
    return found


def at_table(service: Service, caller: Caller, table_id: str) -> Credential:
    """Refuse a credential that opens no table, and a token at any table but its own.

    Another table of the token's app answers 403, and a table of another app 404.
    """
    if isinstance(caller, NarrowCredential):
        raise too_narrow(caller)
    if isinstance(caller, KeyRecord) or caller.table_id == table_id:
        return caller
    if service.cache.cached(table_id).app != service.cache.cached(caller.table_id).app:
        raise no_such_table()
    raise forbidden("This token is for another table.")
