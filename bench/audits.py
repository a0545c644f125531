"""What an audit takes in an app with many guests and closed tables, by the period it covers."""

import tempfile
import time

import click

from service import clock
from service.api.app import create_app
from service.auth.api_keys import create_key, create_public_key
from service.cli.private_redis import private_redis
from service.settings import Settings
from service.wiring import Service
from workers.projector import Projector

_FEW_GUESTS, _FEW_TABLES = 100, 10


@click.command(help=__doc__)
@click.option("--guests", type=click.IntRange(0, 100_000), default=20_000)
@click.option("--tables", type=click.IntRange(0, 100_000), default=2000)
def main(guests: int, tables: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        env = {"VINGTUN_DATA_DIR": folder, "VINGTUN_ACCESS_LOG": "off", "VINGTUN_RATE_LIMIT": "off"}
        with private_redis(Settings.from_env(env)) as (settings, _):
            service = Service(settings)
            service.store_check.require()
            _fill(service, guests // 2, tables // 2)
            quiet, busy = _moment(), _moment()
            _fill(service, _FEW_GUESTS, _FEW_TABLES)
            end = _moment()
            _fill(service, guests // 2, tables // 2)
            _time(service, "A period with no play", quiet, busy)
            _time(service, "A period with a little", busy, end)
            _time(service, "All time", None, None)


def _moment() -> int:
    time.sleep(0.01)
    return clock.now()


def _fill(service: Service, guests: int, tables: int) -> None:
    http = create_app(service).test_client()

    def post(path: str, key: str, body: dict[str, str]) -> str:
        reply = http.post(path, json=body, headers={"Authorization": f"Bearer {key}"})
        if reply.status_code >= 300:
            raise RuntimeError(reply.text)
        return str(reply.get_json().get("table", {}).get("id"))

    public_key = create_public_key(service.apps, "bench", False, 1000, max(guests, 1))
    for _ in range(guests):
        post("/v1/guests", public_key, {})
    key = create_key(service.apps, "bench", "operator", sandbox=False)
    for _ in range(tables):
        table_id = post("/v1/tables", key, {"game": "rotating_bank"})
        post(f"/v1/tables/{table_id}/actions", key, {"type": "close"})
    projector = Projector(service.client)
    while projector.step() == 0:
        pass


def _time(service: Service, name: str, since: int | None, until: int | None) -> None:
    audit_id = service.audits.order("bench", None, since, until, None).id
    began = time.perf_counter()
    service.audits.run(audit_id)
    seconds, audit = time.perf_counter() - began, service.audits.get("bench", audit_id)
    if audit.verdict != "sound" or audit.wallets is None:
        raise RuntimeError(f"The audit is not sound: {audit}")
    checked = f"{audit.counts.sound:,} tables and {audit.wallets.checked:,} wallets"
    click.echo(f"{name}: {seconds:.2f} s, for {checked}")


if __name__ == "__main__":
    main()
