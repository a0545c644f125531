"""`vingtun demo`: three bots play through the public API, as any client would."""

import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from random import SystemRandom
from typing import Any

import click
import msgspec
import requests

from service.audit.findings import findings
from service.audit.narration import Narrator
from service.audit.report import LogReport
from service.audit.verify import verify
from service.auth.api_keys import create_key, revoke_key
from service.auth.apps import Apps
from service.books.ledger_view import LedgerView
from service.bots.strategies import choose
from service.cli.private_redis import running_private_redis
from service.cli.stack import http_session, is_ready, local_url, running_stack
from service.cli.stores import announce
from service.log.commits import Head
from service.rules.events import EVENT_TYPES, RoundOpened
from service.rules.games import read_options
from service.rules.views import TableView
from service.settings import Settings, SetupError
from service.store.connection import connect
from service.store.version import StoreVersion

_NAMES = {"north": "North", "east": "East", "south": "South"}


@click.command()
@click.option("--rounds", type=click.IntRange(1, 1000), default=3, show_default=True)
def demo(rounds: int) -> None:
    """Watch bots play over HTTP. Starts a service of its own if none is running."""
    with _service(Settings.from_env()) as settings, _key(settings) as key:
        table = _DemoTable(local_url(settings), key)
        receipt = table.play(rounds)
        _print_ledger(table.ledger())
        report = table.audit(receipt)
    click.echo("\nThe audit\n" + "\n".join(findings(report)))
    if report.verdict != "sound":
        raise click.ClickException("The log of the demo's table did not pass its audit.")


@contextmanager
def _service(settings: Settings) -> Iterator[Settings]:
    found = settings if settings.redis_url else running_private_redis(settings)
    if found and is_ready(found):
        announce(settings)
        StoreVersion(connect(found.require_redis_url())).require()
        click.echo(f"Playing on the service at {local_url(found)}.\n")
        yield found
        return
    click.echo("No service is running, so the demo starts one for itself.\n")
    with ExitStack() as cleanup:
        folder = Path(cleanup.enter_context(tempfile.TemporaryDirectory()))
        own = replace(settings, host="127.0.0.1", port=0, data_dir=folder)
        # Nothing of a deployment's is touched, whatever this shell's settings are.
        own = replace(own, redis_url=None, queue_url=None, wait_replicas=0, archive=None)
        announce(own)
        yield cleanup.enter_context(running_stack(own)).settings


@contextmanager
def _key(settings: Settings) -> Iterator[str]:
    apps = Apps(connect(settings.require_redis_url()))
    key = create_key(apps, "vingtun-demo", "operator", sandbox=False)
    try:
        yield key
    finally:
        revoke_key(apps, key)


class _DemoTable:
    """A table of three bots, played over HTTP."""

    def __init__(self, url: str, key: str) -> None:
        self._session, self._key, self._url = http_session(), key, f"{url}/v1/tables"
        self._narrator, self._told = Narrator(_NAMES), 0
        created = self._call("", key, {"game": "rotating_bank", "name": "Demo"}).json()
        self._url += f"/{created['table']['id']}"
        self._tokens = {}
        for player_id, name in _NAMES.items():
            wish = {"player_id": player_id, "name": name, "buy_in": 500}
            seated = self._call("/seats", key, wish).json()
            self._tokens[seated["seat"]] = seated["token"]

    def play(self, rounds: int) -> Head:
        """Play, close the table, and give the receipt for its last event."""
        view = self._act(self._key, {"type": "start"})
        while view.round < rounds or view.phase != "between_rounds":
            token = self._tokens[view.waiting_on[0].seat]
            own_view = msgspec.json.decode(self._call("", token).content, type=TableView)
            own_view.options = read_options(own_view.game, own_view.options)
            view = self._act(token, choose("basic", own_view, SystemRandom()))
        click.echo()
        view = self._act(self._key, {"type": "close"})
        return Head(view.seq, view.hash)

    def audit(self, receipt: Head) -> LogReport:
        return verify(self._call("/log", self._key).content.splitlines(), [receipt])

    def ledger(self) -> LedgerView:
        return msgspec.json.decode(self._call("/ledger", self._key).content, type=LedgerView)

    def _act(self, credential: str, action: dict[str, Any]) -> TableView:
        view = self._call("/actions", credential, action).json()["table"]
        for record in self._call(f"/events?after={self._told}", self._key).json()["events"]:
            event = msgspec.convert(record["data"], EVENT_TYPES[record["type"]])
            if sentence := self._narrator.tell(event):
                click.echo(f"\n{sentence}" if isinstance(event, RoundOpened) else f"  {sentence}")
            self._told = record["seq"]
        return msgspec.convert(view, TableView)

    def _call(self, path: str, credential: str, body: Any = None) -> requests.Response:
        method, headers = "POST" if body else "GET", {"Authorization": f"Bearer {credential}"}
        try:
            reply = self._session.request(
                method, self._url + path, json=body, headers=headers, timeout=30
            )
        except requests.RequestException:
            raise SetupError("The service stopped answering during the demo.") from None
        if not reply.ok:
            raise SetupError(f"The service answered {reply.status_code}: {reply.text[:300]}")
        return reply


def _print_ledger(ledger: LedgerView) -> None:
    click.echo(f"\n{'The ledger':12}{'bought in':>12}{'cashed out':>12}{'net':>8}")
    for row in ledger.results:
        click.echo(f"  {_NAMES[row.player_id]:10}{row.bought_in:12}{row.cashed_out:12}{row.net:+8}")
    for payment in ledger.settle_up:
        click.echo(f"{_NAMES[payment.payer]} pays {_NAMES[payment.payee]} {payment.amount}.")
