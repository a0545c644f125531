"""Record what this release stores: `python -m tests.golden.record NAME`.

Do it once for a release that changes a format. A folder that was released is never made again.
"""

import json
import sys
from pathlib import Path

from service.tables import clock
from tests.golden.dump import dump
from tests.support.felt import Felt
from tests.support.long_games import play_rounds
from tests.support.processes import RedisServer
from tests.support.random_play import random_play, random_table
from tests.support.services import api_of, new_service, project

SETTINGS = {"VINGTUN_WEBHOOK_ALLOW_PRIVATE": "on"}


def record_logs(folder):
    """The fewest random games that between them have every type of event and cause."""
    idle = Felt(2, idle_close_seconds=60).play("1 start")
    idle.operator("take_seat", player_id="bot", bot="basic", buy_in=5, reference="r")
    idle.play("3 cut")
    while not idle.table.closed:
        idle.time_out(late=100_000)
    games = [idle]
    for seed in range(60):
        games.append(random_table(seed, seats=2 + seed % 4))
        list(random_play(games[-1], seed, moves=120))
    missing, number = set().union(*map(kinds, games)), 0
    while missing:
        best, number = max(games, key=lambda felt: len(kinds(felt) & missing)), number + 1
        (folder / f"log-{number}.ndjson").write_bytes(b"".join(x.json + b"\n" for x in best.lines))
        missing -= kinds(best)


def kinds(felt):
    return {type(it) for it in (*felt.events, *(c.read_cause().action for c in felt.commits))}


def record_store(folder, redis):
    service = new_service(redis.url, **SETTINGS)
    api = api_of(service)
    webhook = api.post("/v1/webhooks", {"url": "http://127.0.0.1/hook"}).ok()
    closed = play_rounds(api.table(3, starting_chips=100), 8)
    closed.order("close").ok()
    live = api.dealt("T 8", "2 3 K", decision_seconds=30)
    invite = live.post("/invite").ok()["invite_token"]
    live.order("buy_in", player_id="p1", amount=5, reference="r").ok()
    cursor = api.get("/v1/events?cursor=now").ok()["next_cursor"]
    stake = live.action(2, "stake", amount=10)
    live.post("/actions", stake, 2, once="k").ok()
    project(redis.client)
    api.call("DELETE", "/v1/players/p3/name")
    audit = api.post("/v1/audits", {"table_id": closed.id}).ok()["id"]
    service.audits.run(audit)

    tails = ("", "/events?limit=20", "/ledger", "/rounds", "/rounds/1", "?at=20")
    reads = [(live.path + tail, live.tokens[2]) for tail in tails]
    reads += [(closed.path + tail, closed.watch_token) for tail in (*tails, "?at=255")]
    paths = ("tables", "ledger/entries", "players/p2/statement", "webhooks", f"audits/{audit}")
    reads += [(f"/v1/{path}", api.key) for path in paths]
    known = {
        "now": clock.now(),
        "key": api.key,
        "live": {"id": live.id, "watch_token": live.watch_token, "tokens": live.tokens},
        "invite": invite,
        "stake": stake,
        "cursor": cursor,
        "webhook": webhook,
        "answers": [[path, who, api.get(path, who).ok()] for path, who in reads],
    }
    for name, data in (("known", known), ("store", dump(redis.client))):
        (folder / f"{name}.json").write_text(json.dumps(data, indent=1) + "\n")


if __name__ == "__main__":
    target = Path(__file__).parent / sys.argv[1]
    target.mkdir()
    record_logs(target)
    with RedisServer() as server:
        record_store(target, server)
