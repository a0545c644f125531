"""Operator, auditor and public keys. Only their digests are stored."""

import hashlib
import hmac
import re
import secrets
from collections.abc import Callable

from service import clock
from service.auth.apps import App, Apps, KeyRecord, PublicKey, Role
from service.rules.refusals import Refusal, bad_field

PREFIX = "vk_"
# A separate prefix lets a person or a secret scanner tell which keys may be published.
PUBLIC_PREFIX = "vpk_"
DEFAULT_MAX_GUESTS = 100_000
_KEY = re.compile(f"({PREFIX}|{PUBLIC_PREFIX})([0-9a-f]{{12}})_[0-9a-f]{{48}}")
_APP_NAME = re.compile("[A-Za-z0-9_.-]{1,64}")


def create_key(apps: Apps, app_name: str, role: Role, sandbox: bool) -> str:
    app, (key_id, key) = _ensure_app(apps, app_name, sandbox), _new_key(PREFIX)
    apps.add_key(KeyRecord(key_id, digest_of(key), app, role, clock.now()))
    return key


def create_public_key(
    apps: Apps, app_name: str, sandbox: bool, guest_chips: int, max_guests: int = DEFAULT_MAX_GUESTS
) -> str:
    app, (key_id, key) = _ensure_app(apps, app_name, sandbox), _new_key(PUBLIC_PREFIX)
    apps.add_key(PublicKey(key_id, digest_of(key), app, clock.now(), guest_chips, max_guests))
    return key


def repeatable_public_key(apps: Apps, app_name: str, secret: str, guest_chips: int) -> str:
    def record(key_id: str, digest: str, app: App) -> PublicKey:
        return PublicKey(key_id, digest, app, clock.now(), guest_chips, DEFAULT_MAX_GUESTS)

    return _repeatable(apps, app_name, secret, PUBLIC_PREFIX, "public-key", record)


def repeatable_operator_key(apps: Apps, app_name: str, secret: str) -> str:
    def record(key_id: str, digest: str, app: App) -> KeyRecord:
        return KeyRecord(key_id, digest, app, "operator", clock.now())

    return _repeatable(apps, app_name, secret, PREFIX, "operator-key", record)


def _repeatable(
    apps: Apps,
    app_name: str,
    secret: str,
    prefix: str,
    purpose: str,
    new_record: Callable[[str, str, App], KeyRecord | PublicKey],
) -> str:
    """A key that can be printed again, though only its digest is stored.

    Its text is derived from its id and the secret. A new one is made once it has been revoked.
    """

    def text_of(key_id: str) -> str:
        tag = hmac.new(secret.encode(), f"vingtun.{purpose}:{key_id}".encode(), "sha256")
        return f"{prefix}{key_id}_{tag.hexdigest()[:48]}"

    app = _ensure_app(apps, app_name, sandbox=False)
    for record in apps.all_keys():
        if record.app == app and record.digest == digest_of(text_of(record.id)):
            return text_of(record.id)
    key_id = secrets.token_hex(6)
    apps.add_key(new_record(key_id, digest_of(text_of(key_id)), app))
    return text_of(key_id)


def find_key(apps: Apps, key: str) -> KeyRecord | PublicKey | None:
    """The record of a valid key. It is never cached, so a revocation counts at once everywhere."""
    match = _KEY.fullmatch(key)
    if match is None:
        return None
    record = apps.key(match[2]) if match[1] == PREFIX else apps.public_key(match[2])
    return record if record and hmac.compare_digest(record.digest, digest_of(key)) else None


def revoke_key(apps: Apps, key_or_id: str) -> KeyRecord | PublicKey:
    match = _KEY.fullmatch(key_or_id)
    key_id = match[2] if match else key_or_id
    record = apps.key(key_id) or apps.public_key(key_id)
    if record is None:
        raise Refusal("not_found", "There is no such key. `vingtun keys list` shows their ids.")
    apps.remove_key(record)
    return record


def digest_of(credential: str) -> str:
    # It has 192 random bits, so a slow password hash would add nothing.
    return hashlib.sha256(credential.encode()).hexdigest()


def _ensure_app(apps: Apps, name: str, sandbox: bool) -> App:
    if not _APP_NAME.fullmatch(name):
        raise bad_field("app", "A name is 1 to 64 letters, digits, dots, dashes and underscores.")
    app = apps.ensure(App(name, sandbox))
    if sandbox and not app.sandbox:
        raise bad_field("app", f"{name} exists and is no sandbox. Choose a new name.")
    return app


def _new_key(prefix: str) -> tuple[str, str]:
    key_id = secrets.token_hex(6)
    return key_id, f"{prefix}{key_id}_{secrets.token_hex(24)}"
