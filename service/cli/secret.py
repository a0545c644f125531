"""`vingtun replace-secret`."""

import secrets
import time

import click

from service import clock
from service.auth.signing import private_key
from service.auth.signing_keys import SigningKeys
from service.cli.private_redis import keep_secrets
from service.cli.stores import open_store
from service.cli.sweeps import report
from service.server.startup import RECHECK_MILLIS
from service.settings import Settings, SetupError
from service.store.connection import connect
from service.wiring import Service

_LEFT_TO_DO = (
    "Start every process with the new secret and no old one. Then reissue seats' tokens, open new "
    "invites, and register each webhook again."
)


@click.command("replace-secret")
@click.confirmation_option(
    prompt="This ends every table's tokens for good, and voids the rounds in hand. Go on?"
)
def replace_secret() -> None:
    """Replace a secret that has leaked or is lost.

    VINGTUN_SECRET_KEY is the new secret, and VINGTUN_OLD_SECRET_KEYS has the leaked one. The store
    takes the new one, refuses the leaked one from then on, withdraws its signing key, and retires
    every pack in play. With the private Redis and neither setting, it makes the new secret itself.
    """
    wanted = Settings.from_env()
    private, makes_secret = not wanted.redis_url, not (wanted.redis_url or wanted.secret)
    with open_store(wanted) as settings:
        stored = SigningKeys(connect(settings.require_redis_url()))
        _require_one_known(stored, set(wanted.old_secrets) - {wanted.secret or ""})
        if makes_secret:
            settings = settings.with_new_secret(secrets.token_hex(32))
            # Saved first, so that a crash cannot lose it. The old ones stay until their packs go.
            keep_secrets(settings.data_dir, settings.require_secrets())
        new, *old = settings.require_secrets()
        service = Service(settings)
        with service.durability.of_any_write():
            _swap_keys(stored, new, set(old) - {new})
        # Wait until any process that still has the leaked secret has noticed, and stopped.
        time.sleep(RECHECK_MILLIS / 1000)
        outcomes = list(service.live_packs.retire(None, dry_run=False))
        if private and all(went_well for *_, went_well in outcomes):
            keep_secrets(settings.data_dir, [new] if makes_secret else [])
        click.echo(_LEFT_TO_DO)
        report(outcomes, "Packs retired")


def _require_one_known(stored: SigningKeys, named: set[str]) -> None:
    """Refuse a mistyped leak, which would be reported as mended while the real one still counted.

    The private Redis's file of secrets is not asked this, since a lost secret is not in it.
    """
    known = stored.newest_first()
    if named and known and not any(private_key(it).public.text in known for it in named):
        raise SetupError(
            "This store does not know any of VINGTUN_OLD_SECRET_KEYS. Set that to the secret that "
            "leaked, and VINGTUN_SECRET_KEY to a new one. If the secret is lost, give no old one."
        )


def _swap_keys(stored: SigningKeys, new: str, leaked: set[str]) -> None:
    new_key, known = private_key(new).public, stored.newest_first()
    if new_key.text in stored.withdrawn():
        raise SetupError("VINGTUN_SECRET_KEY was withdrawn after a leak. Make a new one.")
    if not leaked and new_key.text in known:
        raise SetupError(
            "The store has this secret already. Set VINGTUN_SECRET_KEY to a new one, and "
            "VINGTUN_OLD_SECRET_KEYS to the one that leaked."
        )
    stored.add([new_key.text], clock.now())
    stored.replace(known, new_key.text)
    click.echo(f"The signing key is now {new_key.text}.")
    for key in (private_key(secret).public for secret in leaked):
        stored.withdraw(key.text)
        click.echo(f"Withdrew {key.text}. Tell players that anyone may now sign with it.")
