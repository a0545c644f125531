"""Guests: players whom anyone with a public key can make, each with chips to start on."""

import secrets
from typing import NamedTuple

from service import clock
from service.auth.apps import Apps, PublicKey
from service.auth.rate_limits import RateLimits
from service.players.profiles import Players
from service.players.tokens import PlayerTokens, owner_of
from service.players.wallet_state import Change, Owner
from service.players.wallets import Wallets
from service.rules.instants import to_instant
from service.rules.refusals import Refusal
from service.store import keys
from service.store.events.streams import IdempotencyKey, partition_for_new

GUEST_CHIPS = "guest_chips"
_WINDOW_DAYS = 30


class NewPlayer(NamedTuple):
    """A guest's id and player token."""

    player_id: str
    token: str


class Guests:
    """Makes guests, within a public key's limits."""

    def __init__(
        self,
        apps: Apps,
        players: Players,
        tokens: PlayerTokens,
        wallets: Wallets,
        rate_limits: RateLimits,
    ) -> None:
        self._apps = apps
        self._players = players
        self._tokens = tokens
        self._wallets = wallets
        self._rate_limits = rate_limits

    def create(
        self, key: PublicKey, name: str | None, idempotency_key: IdempotencyKey | None
    ) -> NewPlayer:
        partition = partition_for_new(idempotency_key)
        token = self._tokens.issued_before(partition, idempotency_key) if idempotency_key else None
        if token is None:
            self._admit(key, idempotency_key)
            new = _new_owner(key.app.name, partition)
            token = self._tokens.issue(new, idempotency_key, guest=True).token
        owner = owner_of(token)
        assert owner is not None
        # For a repeat too, since the first request may have stopped just here.
        if name and not (self._players.name(owner) or self._players.was_erased(owner)):
            self._players.set_name(owner, name, None)
        if key.guest_chips:
            self._wallets.adjust(owner, Change("adjustment", key.guest_chips, GUEST_CHIPS))
        return NewPlayer(owner.player_id, token)

    def _admit(self, key: PublicKey, idempotency_key: IdempotencyKey | None) -> None:
        self._rate_limits.admit_guest(key)
        request = idempotency_key.key if idempotency_key else None
        if room_at := self._apps.count_guest(key, request, clock.now(), _WINDOW_DAYS * 86_400_000):
            retry_at = to_instant(room_at)
            detail = (
                f"This key has reached its limit of new guests, {key.max_guests:,} in "
                f"{_WINDOW_DAYS} days. Come back at {retry_at}."
            )
            raise Refusal("limit_reached", detail, retry_at=retry_at)


def _new_owner(app: str, partition: int) -> Owner:
    while True:
        owner = Owner(app, f"plr_{secrets.token_hex(8)}")
        if keys.partition_for(*owner) == partition:
            return owner
