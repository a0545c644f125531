"""`vingtun up`."""

import shlex
import shutil
import signal
import sys
from contextlib import suppress
from pathlib import Path

import click

from service.auth.api_keys import create_key, repeatable_operator_key
from service.cli import practice
from service.cli.stack import local_url, running_stack
from service.cli.stores import announce
from service.cli.supervising import supervise
from service.settings import Settings
from service.wiring import Service

_STOP_SIGNALS = (signal.SIGTERM, signal.SIGINT, signal.SIGHUP)


@click.command()
def up() -> None:
    """Run the API and the workers, and a private Redis unless REDIS_URL is set.

    A store from an earlier release is migrated first, if no other process is using it.
    """
    settings = Settings.from_env()
    if settings.redis_url:
        settings.require_queue_url()
    for number in _STOP_SIGNALS:
        signal.signal(number, _stop)
    with suppress(KeyboardInterrupt), running_stack(settings) as stack:
        announce(settings)
        click.echo(_welcome(stack.settings, private=settings.redis_url is None))
        supervise(stack.children)


def _stop(*_: object) -> None:
    # A second signal would break off the orderly stop.
    for number in _STOP_SIGNALS:
        signal.signal(number, signal.SIG_IGN)
    raise KeyboardInterrupt


def _welcome(settings: Settings, private: bool) -> str:
    url, program = local_url(settings), _program()
    lines = [
        f"Vingtun is running at {url}. Ctrl-C stops it.",
        f"Its API reference is at {url}/docs.",
    ]
    if private:
        lines.append(f"Its data is in {settings.data_dir}.")
    service = Service(settings)
    if obstacle := service.durability.obstacle():
        lines.append(obstacle)
    # The link has a key in it, and with REDIS_URL and no terminal it would end up in a log.
    elif settings.web_client and (private or sys.stdout.isatty()):
        link = f"{url}/#key={practice.open_rooms(service)}"
        lines += ["\nPlay in your browser, alone or with friends:\n", f"  {link}"]
        lines += _console(service, url, program, private)
    if private and set(service.apps.names()) <= {practice.APP}:
        lines += [
            "\nThis operator key, for the app `sandbox`, is shown only once:\n",
            f"  export KEY={create_key(service.apps, 'sandbox', 'operator', sandbox=True)}",
        ]
    lines += [
        "\nTry next, in another terminal:\n",
        f"  {program} demo",
        f'  curl {url}/v1/tables -H "Authorization: Bearer $KEY" \\',
        """    -H 'Content-Type: application/json' -d '{"game": "rotating_bank"}'""",
        f"\nFor a new key: {program} keys create --app sandbox --sandbox",
    ]
    return "\n".join(lines)


def _console(service: Service, url: str, program: str, private: bool) -> list[str]:
    """How to see the practice rooms' rounds in the console."""
    opening = f"\nSee those rounds and players in the console, {url}/console, with"
    # Unlike the sandbox's key this comes at every start, so only a terminal gets it. Nor is an
    # operator's key made unasked in a Redis that others may use.
    if private and sys.stdout.isatty():
        secret = service.settings.require_secrets()[0]
        key = repeatable_operator_key(service.apps, practice.APP, secret)
        return [f"{opening} this key:\n", f"  {key}"]
    return [f"{opening} a key from:\n", f"  {program} keys create --app {practice.APP}"]


def _program() -> str:
    """The way to type this command.

    After `make run` the command is in a virtual environment that nobody has activated.
    """
    if Path(sys.argv[0]).name == "__main__.py":
        return f"{shlex.quote(sys.executable)} -m service"
    on_path = shutil.which("vingtun")
    same = on_path is not None and Path(on_path).resolve() == Path(sys.argv[0]).resolve()
    return "vingtun" if same else shlex.quote(sys.argv[0])
