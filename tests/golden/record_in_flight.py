"""Record a release stopped in mid-work: `python -m tests.golden.record_in_flight COMMIT NAME`.

The recorder runs that commit's own processes and commands, and speaks only HTTP to them, so it
works with any release. A third argument, `migrate`, runs the release's own migration part of the
way through. A folder that was released is never made again.
"""

import json
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

from rq.suspension import suspend

from service import clock
from service.cli.stack import http_session
from tests.golden.dump import dump
from tests.golden.every_read import every_read, play_in_rooms
from tests.golden.recordings import SETTINGS
from tests.support.api import Answer, Api
from tests.support.casino import shoe
from tests.support.processes import (
    SECRET,
    RedisServer,
    clean_env,
    eventually,
    free_port,
    responds,
    running,
)
from tests.support.receiver import receiver
from tests.support.releases import extract

KEYS = ("vingtun:*", "rq:job:*", "rq:queue:*", "rq:queues")


class RecordingApi(Api):
    """A client that keeps each request that has an idempotency key, with its answer.

    It does not hold answers to today's spec, which may require fields that the release lacks.
    """

    def __init__(self, url, key):
        super().__init__(url, key)
        self.keyed = {}

    def call(self, method, path, who=None, body=None, idempotency_key=None):
        headers = {"Authorization": f"Bearer {who or self.key}", "Idempotency-Key": idempotency_key}
        with http_session() as session:
            reply = session.request(method, self.target + path, headers=headers, json=body)
        parsed = (
            reply.json() if reply.headers["Content-Type"].endswith(("/json", "+json")) else None
        )
        if idempotency_key:
            self.keyed[idempotency_key] = {"request": [path, body, who], "answer": parsed}
        return Answer(reply.status_code, reply.headers, reply.text, parsed)


class Installation:
    """One release's processes and commands, on one Redis and one archive."""

    def __init__(self, release, redis, archive):
        self._release, self.redis = release, redis.client
        places = {"REDIS_URL": redis.url, "VINGTUN_ARCHIVE_URL": archive.absolute()}
        self._env = clean_env(
            VINGTUN_SECRET_KEY=SECRET, VINGTUN_ACCESS_LOG="off", **places, **SETTINGS
        )

    def command(self, *arguments):
        return subprocess.check_output(self._release.vingtun(*arguments), env=self._env, text=True)

    def worker(self, name):
        return running(self._release.worker(name), env=self._env)

    @contextmanager
    def web(self):
        address = f"127.0.0.1:{free_port()}"
        key = self.command("keys", "create", "--app", "test", "--sandbox").strip()
        with running(self._release.web(address), env=self._env):
            eventually(lambda: responds(f"http://{address}"))
            yield RecordingApi(f"http://{address}", key)


def record(installation, api, migrating):
    """Leave work unfinished in every part of the service, and give what the tests must know."""
    with installation.worker("projector"):
        archived = _finished(api)
        if migrating:
            installation.command("migrate", "--yes")
        rooms = _rooms(installation, api)
        installation.command("archive", "--older-than", "0")
        closed = _finished(api)
        webhook = _failing_webhook(installation, api)
        private, casino = _private_with_a_bot(api), _casino_with_insurance_asked(api)
        eventually(lambda: api.get("/v1/tables").ok()["up_to_date"])
    # From here on the projector is behind.
    private.post("/actions", private.action(2, "stake", amount=10), 2, idempotency_key="stake").ok()
    casino.post("/actions", casino.action(1, "insure"), 1, idempotency_key="insure").ok()
    audit = api.post("/v1/audits", {"table_id": closed.id}, idempotency_key="audit").ok()
    _queue_the_jobs(installation)
    tables = {"archived": archived, "closed": closed, "private": private, "casino": casino}
    store = dump(installation.redis, KEYS)
    return store, {
        "now": clock.now(),
        "key": api.key,
        "tables": {name: table[1:] for name, table in tables.items()},
        "logs": {name: table.get("/log").text for name, table in tables.items()},
        "answers": _answers(installation, api, tables.values(), rooms, audit["id"]),
        "keyed": api.keyed,
        "webhook": webhook,
        "audit": audit["id"],
        **rooms,
    }


def _rooms(installation, api):
    """Wallets and rooms, in an app of their own, if the release has them."""
    if api.get("/v1/rooms").status == 404:
        return {}
    create = ("keys", "create", "--app", "rooms", "--sandbox")
    key = installation.command(*create).strip()
    public_key = installation.command(*create, "--role", "public", "--guest-chips", "500").strip()
    with installation.worker("timekeeper"):
        return play_in_rooms(RecordingApi(api.target, key), public_key)


def _answers(installation, api, tables, rooms, audit_id):
    """What the release answers once its projector has caught up."""
    with installation.worker("projector"):
        eventually(lambda: api.get("/v1/tables").ok()["up_to_date"])
        reads = every_read(api, tables, rooms, audit_id)
        answers = [(path, who, api.get(path, who)) for path, who in reads]
    return [[path, who, it.ok() or it.text] for path, who, it in answers]


def _finished(api):
    """A closed table at which p2 won 10."""
    table = api.dealt("T 8", "T 9").play("2 stake 10, 1 pass, 2 stand, 1 stand")
    table.order("close").ok()
    return table


def _failing_webhook(installation, api):
    """A webhook whose first event has been tried and refused."""
    with receiver(lambda _: 500) as server, installation.worker("jobs"):
        webhook = api.post("/v1/webhooks", {"url": server.url}, idempotency_key="webhook").ok()
        api.post("/v1/tables", {"game": "rotating_bank"}, idempotency_key="table").ok()
        eventually(lambda: api.get(f"/v1/webhooks/{webhook['id']}/deliveries").ok()["deliveries"])
    return webhook


def _private_with_a_bot(api):
    """Each seat has one card, face down. The bot's stake waits for a timekeeper."""
    pack = shoe("T T 9 | 8 9 T")
    table = api.table(2, auto_cut=True, stacked_packs=[["JS"], pack], decision_seconds=60)
    table.post("/seats", {"player_id": "bot", "bot": "basic"}).ok()
    return table.play("1 start, 1 deal")


def _casino_with_insurance_asked(api):
    """The dealer shows an ace, over a seven. Seat 1 has two eights, and seat 2 has 19."""
    cards = shoe("8 T A | 8 9 7 | T 2 T")
    table = api.table(1, "permanent_bank", auto_cut=True, stacked_packs=[cards])
    seated = table.post("/seats", {"player_id": "p2", "buy_in": 50}, idempotency_key="seat").ok()
    table.tokens[2] = seated["token"]
    return table.play("1 start, 1 stake 10, 2 stake 20")


def _queue_the_jobs(installation):
    """Run the dispatcher with RQ's workers suspended, until an audit and a delivery wait."""
    suspend(installation.redis)
    with installation.worker("jobs"):
        eventually(lambda: len(installation.redis.keys("rq:queue:*")) == 2)


def main(commit, name, migrating=False):
    folder = Path(__file__).parent / name / "in-flight"
    folder.mkdir(parents=True)
    with tempfile.TemporaryDirectory() as code, RedisServer() as redis:
        installation = Installation(extract(commit, Path(code)), redis, folder)
        with installation.web() as api:
            store, known = record(installation, api, migrating)
    for part, data in (("known", {"written_by": commit, **known}), ("store", store)):
        (folder / f"{part}.json").write_text(json.dumps(data) + "\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
