"""The `vingtun` command."""

import atexit
import gc
import pkgutil
from collections import UserDict
from typing import Any

import click

from service import __version__

_COMMANDS = {
    "up": "up:up",
    "keys": "keys:keys",
    "signing-keys": "signing_keys:signing_keys",
    "rebuild": "rebuild:rebuild",
    "migrate": "migrate:migrate",
    "archive": "archive:archive",
    "retire-packs": "packs:retire_packs",
    "reseal": "packs:reseal",
    "replace-secret": "secret:replace_secret",
    "demo": "demo:demo",
    "download": "download:download",
    "verify": "verify:verify",
    "replay": "replay:replay",
    "simulate": "simulate:simulate",
}


class _LazyCommands(UserDict[str, Any]):
    """Commands by name, each imported when asked for. The server takes half a second to import."""

    def __getitem__(self, name: str) -> Any:
        return pkgutil.resolve_name(f"{__name__}.{self.data[name]}")


class _Vingtun(click.Group):
    """The group of all commands."""

    def invoke(self, ctx: click.Context) -> Any:
        """Run a command. What the user can put right is one sentence, not a traceback."""
        try:
            return super().invoke(ctx)
        except (click.ClickException, click.exceptions.Exit):
            raise
        except Exception as error:
            if sentence := _for_the_user(error):
                raise click.ClickException(sentence) from None
            raise


def _for_the_user(error: Exception) -> str | None:
    # Imported only now, so that a command which needs no Redis does not wait for its client.
    from service.rules.refusals import Refusal
    from service.settings import SetupError
    from service.store.archive.blob_store import ArchiveError
    from service.store.connection import StoreError

    if isinstance(error, SetupError | Refusal | ArchiveError):
        return str(error)
    return f"Redis failed: {error}" if isinstance(error, StoreError) else None


@click.group(cls=_Vingtun, commands=_LazyCommands(_COMMANDS))
@click.version_option(__version__)
def main() -> None:
    """A blackjack backend whose rounds anyone can check."""
    # Skip the garbage collection at exit, which takes a quarter of a short command's time.
    atexit.register(gc.freeze)
