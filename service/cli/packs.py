"""`vingtun retire-packs` and `vingtun reseal`: the packs that are in play, all at once."""

import click

from service.auth.signing import private_key
from service.auth.signing_keys import SigningKeys
from service.cli.stores import open_service
from service.cli.sweeps import report
from service.settings import Settings, SetupError


@click.command("retire-packs")
@click.option("--app", help="Only this app's tables.")
@click.option("--dry-run", is_flag=True, help="Only list the tables.")
def retire_packs(app: str | None, dry_run: bool) -> None:
    """Retire every pack in play, and void the rounds in hand.

    Run this after restoring a disk image, or a copy of your own Redis's files, which the service
    cannot tell from a restart: the cards still to come may have been seen. Play goes on with new
    packs.
    """
    done = "would be retired" if dry_run else "retired"
    with open_service(Settings.from_env()) as service:
        if app not in (None, *service.apps.names()):
            raise click.BadParameter(f"There is no app {app!a}.", param_hint="'--app'")
        report(service.live_packs.retire(app, dry_run), f"Packs {done}")


@click.command()
def reseal() -> None:
    """Seal the seeds in play again under VINGTUN_SECRET_KEY, so that old secrets can go.

    From then on, a process that has only the old ones is refused.
    """
    with open_service(Settings.from_env()) as service:
        new, *old = (private_key(it).public.text for it in service.settings.require_secrets())
        if set(old) <= {new}:
            # If that is the old secret, this would report success and have sealed nothing again.
            raise SetupError(
                "This command has only one secret; set VINGTUN_SECRET_KEY and "
                "VINGTUN_OLD_SECRET_KEYS here as the service has them."
            )
        with service.durability.of_any_write():
            SigningKeys(service.client).replace(old, new)
            outcomes = list(service.live_packs.reseal())
        report(outcomes, "Tables sealed again")
