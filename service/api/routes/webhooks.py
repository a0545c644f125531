"""Registering webhooks, and seeing how they fare."""

from msgspec import Struct, structs

from service import clock
from service.api.calls import Call
from service.api.endpoints import Routes
from service.api.schemas import NewWebhook
from service.rules.instants import to_instant
from service.rules.terms import Instant
from service.webhooks.registry import Delivery, Webhook

routes = Routes("webhooks", "Have an app's events posted to it.")


class WebhookView(Struct):
    """A receiver. Empty `types` means all. `retrying` events have failed and will be sent again;
    `given_up` ones failed for three days, or until the webhook was disabled. `disabled_at` is when
    the receiver answered 410, after which nothing more is sent. `held_until` is the end of a wait
    that it has asked for with `Retry-After`."""

    id: str
    url: str
    types: list[str]
    created_at: Instant
    retrying: int
    given_up: int
    disabled_at: Instant | None
    held_until: Instant | None


class CreatedWebhook(WebhookView):
    """A new receiver, with the secret that signs its deliveries. It is shown only here."""

    secret: str


class WebhookList(Struct):
    """The app's receivers, oldest first."""

    webhooks: list[WebhookView]


class DeliveryList(Struct):
    """The last 50 attempts, newest first."""

    deliveries: list[Delivery]


@routes.add(
    "POST",
    "/v1/webhooks",
    status=201,
    reply=CreatedWebhook,
    body=NewWebhook(),
    refusals=("limit_reached", "not_found"),
)
def create_webhook(call: Call) -> CreatedWebhook:
    """Register a webhook

    Needs an operator key. It gets the events from now on. An app may have 20. Private addresses
    are refused unless the server's operator allows them.
    """
    webhooks, app = call.service.webhooks, call.operator_key().app.name
    with call.service.durability.of_any_write():
        webhook = webhooks.register(
            app, call.body["url"], call.body.get("types", []), call.idempotency_key()
        )
    return CreatedWebhook(**structs.asdict(_view(webhook)), secret=webhooks.secret(webhook))


@routes.add("GET", "/v1/webhooks", reply=WebhookList)
def list_webhooks(call: Call) -> WebhookList:
    """List the app's webhooks

    Needs a key.
    """
    return WebhookList(list(map(_view, call.service.webhooks.of_app(call.key().app.name))))


@routes.add("GET", "/v1/webhooks/{webhook_id}", reply=WebhookView)
def get_webhook(call: Call, webhook_id: str) -> WebhookView:
    """Read a webhook

    Needs a key.
    """
    return _view(call.service.webhooks.get(call.key().app.name, webhook_id))


@routes.add("DELETE", "/v1/webhooks/{webhook_id}", status=204)
def delete_webhook(call: Call, webhook_id: str) -> None:
    """Delete a webhook

    Needs an operator key. Deliveries stop within 20 seconds, retries included.
    """
    app = call.operator_key().app.name
    with call.service.durability.of_any_write():
        call.service.webhooks.delete(app, webhook_id)


@routes.add("GET", "/v1/webhooks/{webhook_id}/deliveries", reply=DeliveryList)
def list_deliveries(call: Call, webhook_id: str) -> DeliveryList:
    """Read a webhook's recent deliveries

    Needs a key.
    """
    return DeliveryList(call.service.webhooks.get(call.key().app.name, webhook_id).recent)


def _view(webhook: Webhook) -> WebhookView:
    return WebhookView(
        webhook.id,
        webhook.url,
        webhook.types,
        created_at=to_instant(webhook.created_at),
        retrying=len(webhook.retries),
        given_up=webhook.given_up,
        disabled_at=None if webhook.disabled_at is None else to_instant(webhook.disabled_at),
        held_until=to_instant(webhook.held_until) if webhook.held_until > clock.now() else None,
    )
