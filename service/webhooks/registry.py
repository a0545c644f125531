"""An app's webhooks, and how far each has got."""

import base64
import secrets
from typing import Literal

from msgspec import Struct

from service import clock
from service.auth.sealing import Sealer
from service.live.app_feed import AppFeed, Cursor
from service.rules.refusals import Refusal
from service.rules.terms import Instant
from service.store.events.streams import IdempotencyKey, check_repeat
from service.store.records import Records
from service.webhooks.http_client import check_url

MOST_WEBHOOKS = 20


class Delivery(Struct):
    """One attempt to deliver an event. `status` is the receiver's, or null with an `error`."""

    table_id: str
    seq: int
    type: str
    at: Instant
    attempt: int
    outcome: Literal["delivered", "will_retry", "given_up"]
    status: int | None
    error: str | None


class Retry(Struct, array_like=True):
    """An event to be sent again.

    The order of these fields is the stored format: add new ones last, with a default.
    """

    table_id: str
    seq: int
    attempts: int
    first_at: int
    due: int


class Webhook(Struct):
    """A receiver and its progress.

    Stored as it is, so a new field here or in `Delivery` needs a default.
    """

    id: str
    app: str
    url: str
    types: list[str]
    sealed_secret: str
    created_at: int
    cursor: Cursor
    retries: list[Retry] = []
    recent: list[Delivery] = []
    given_up: int = 0
    failures_in_a_row: int = 0
    # New events wait until then, after one has failed.
    resting_until: int = 0
    # Retries wait too until then, if the last answer had a `Retry-After`.
    held_until: int = 0
    disabled_at: int | None = None

    def may_be_posted_to(self) -> bool:
        return self.disabled_at is None and self.held_until <= clock.now()

    def wants(self, event_type: str) -> bool:
        return not self.types or event_type in self.types


class Webhooks:
    """Every app's webhooks."""

    def __init__(
        self, records: Records[Webhook], feed: AppFeed, sealer: Sealer, allow_private: bool
    ) -> None:
        self._records = records
        self._feed = feed
        self._sealer = sealer
        self._allow_private = allow_private

    def register(
        self, app: str, url: str, types: list[str], idempotency_key: IdempotencyKey | None
    ) -> Webhook:
        check_url(url, self._allow_private)
        new_id, sealed = f"whk_{secrets.token_hex(10)}", self._sealer.seal(secrets.token_bytes(32))
        webhook = Webhook(new_id, app, url, types, sealed, clock.now(), self._feed.latest(app))
        first = self._records.register(webhook, MOST_WEBHOOKS, idempotency_key)
        if first is None:
            raise Refusal("limit_reached", f"An app may have {MOST_WEBHOOKS} webhooks. Delete one.")
        check_repeat(idempotency_key, first.body)
        return self.get(app, first.id)

    def get(self, app: str, webhook_id: str) -> Webhook:
        webhook = self._records.get(webhook_id)
        if webhook is None or webhook.app != app:
            raise Refusal("not_found", "There is no such webhook.")
        return webhook

    def of_app(self, app: str) -> list[Webhook]:
        return sorted(self._records.of_app(app), key=lambda webhook: webhook.created_at)

    def delete(self, app: str, webhook_id: str) -> None:
        self._records.remove(self.get(app, webhook_id))

    def secret(self, webhook: Webhook) -> str:
        secret = self._sealer.unseal(webhook.sealed_secret)
        if secret is None:
            raise Refusal(
                "unavailable", f"{webhook.id} was sealed under a secret that this process lacks."
            )
        return f"whsec_{base64.b64encode(secret).decode()}"
