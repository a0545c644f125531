"""Whether the secrets that `migrate` was given are the store's.

A store knows its secrets by their signing keys, and one that has none takes the first that it is
offered. a4b52b7 kept none, so its store is told its secret here, once a sealed value has proved it.
"""

import base64
from collections.abc import Iterator

import msgspec

from service import clock
from service.auth.apps import Apps
from service.auth.sealing import Sealer
from service.auth.signing import private_key
from service.auth.signing_keys import SigningKeys
from service.settings import Settings, SetupError
from service.store import keys
from service.store.connection import Client
from service.store.events.feeds import Feeds

_WRONG = (
    "Neither VINGTUN_SECRET_KEY nor VINGTUN_OLD_SECRET_KEYS has this store's secret. Give this "
    "command the service's settings. If the secret is lost, run `vingtun migrate --secret-lost` "
    "and then `vingtun replace-secret`."
)


def check_secret(client: Client, settings: Settings) -> list[str]:
    """Refuse a wrong secret, and give the signing keys that the store is to be told. Only reads."""
    if known := SigningKeys(client).newest_first():
        if settings.secret and set(known).isdisjoint(_signing_keys(settings)):
            raise SetupError(_WRONG)
        return []
    # Only the latest counts: a secret that was replaced long ago still opens the seeds of its day.
    latest = max(_sealed_values(client), key=_sealed_at, default=None)
    if latest is None:
        # Nothing can prove a secret, so the service's own processes will bring theirs.
        return []
    if Sealer(settings.require_secrets()).unseal(latest) is None:
        raise SetupError(_WRONG)
    return _signing_keys(settings)


def adopt_keys(client: Client, signing_keys: list[str]) -> None:
    if signing_keys:
        SigningKeys(client).add(signing_keys, clock.now())


def _signing_keys(settings: Settings) -> list[str]:
    return [private_key(secret).public.text for secret in settings.require_secrets()]


def _sealed_values(client: Client) -> Iterator[str]:
    """Every webhook's secret, and every seed of the tables that are not archived."""
    for app in Apps(client).names():
        for webhook_id in client.smembers(keys.webhooks(app)):
            if record := client.get(keys.webhook(webhook_id.decode())):
                yield msgspec.json.decode(record)["sealed_secret"]
    for partition in keys.PARTITIONS:
        for batch in Feeds(client).all_tables(partition):
            for table_id in batch:
                seeds = client.hscan_iter(keys.metadata(table_id), "seed:*", count=1000)
                yield from (sealed.decode() for _, sealed in seeds)


def _sealed_at(sealed: str) -> int:
    """A Fernet token has its time in the clear, after one byte of version."""
    try:
        return int.from_bytes(base64.urlsafe_b64decode(sealed[:12])[1:])
    except ValueError:
        return 0
