"""Record what this release stores: `python -m tests.golden.record NAME`.

Do it once for a release that changes a format. A folder that was released is never made again.
"""

import json
import sys
from itertools import product
from unittest.mock import patch

from service import clock
from service.rules.events import ShuffleCommitted
from service.rules.games import GAMES
from service.store.version import StoreVersion
from tests.golden.dump import dump
from tests.golden.recordings import HERE, SETTINGS
from tests.support.felt import Felt, played
from tests.support.long_games import play_rounds
from tests.support.processes import RedisServer
from tests.support.random_play import random_play, random_table
from tests.support.receiver import receiver
from tests.support.services import api_of, new_service, project
from tests.system.store.archive.history import book_reads, make_history, table_reads


def record_logs(folder):
    """The fewest games that between them have every feature that any of them has."""
    games = [_idle_table(), *_stacked_rounds()]
    for game, seed in product(GAMES, range(50)):
        games.append(random_table(seed, 2 + seed % 6, game))
        list(random_play(games[-1], seed, moves=100))
    logs = [b"".join(line.json + b"\n" for line in felt.lines) for felt in games]
    covers = {log: features(log) for log in logs}
    missing = set().union(*covers.values())
    while missing:
        best = max(logs, key=lambda log: len(covers[log] & missing) / len(log))
        save_log(folder, best)
        missing -= covers[best]


def save_log(folder, log):
    """Add a log to the folder, unless some recording already has the same bytes."""
    if all(path.read_bytes() != log for path in HERE.glob("*/*.ndjson")):
        number = len(list(folder.glob("*.ndjson"))) + 1
        (folder / f"log-{number:02}.ndjson").write_bytes(log)


def features(log):
    """Types of event and of cause, signatures, and by game: outcomes, stacks and reshuffles."""
    events = list(map(json.loads, log.splitlines()))
    game, found = events[0]["data"]["game"], set()
    for event in events:
        kind, data = event["type"], event["data"]
        found |= {kind, event["cause"]["action"]["type"] if event["cause"] else kind}
        if event["cause"] and "signature" in event["cause"]["action"]:
            found.add("signature")
        if kind == "hand_settled":
            found.add(f"{game} {data['outcome']}")
        if kind == "shuffle_committed" and data["size"] % 52:
            found.add(f"{game} reshuffle")
    return found | ({f"{game} stacked"} if events[0]["data"]["options"]["stacked_packs"] else set())


def _idle_table():
    felt = Felt(2, idle_close_seconds=60).play("1 start")
    felt.operator("take_seat", player_id="bot", bot="basic", buy_in=5, reference="r")
    felt.play("3 cut")
    while not felt.table.closed:
        felt.time_out(late=100_000)
    return felt


def _stacked_rounds():
    """What random play would take too long to come across."""
    # Seven seats use most of a deck in a round, so the second one runs it out.
    options = {"decks": 1, "penetration": 85, "next_round_seconds": 0, "auto_cut": True}
    shoe = Felt(7, 0, "permanent_bank", stacked_packs=[["2C"]], **options).play("1 start")
    while not any(each.size % 52 for each in shoe.all(ShuffleCommitted)):
        seat = min(shoe.asked())
        kind = min(shoe.offers(seat).keys() & {"stake", "stand", "insure"})
        shoe.act(seat, kind, **({"amount": 10} if kind == "stake" else {}))
    for felt in (played("T 9", "7 7 7", "2 3 2 4 5"), played("A K", "A Q"), shoe):
        if felt.table.in_round:
            felt.operator("void_round")
        felt.operator("close")
        yield felt


def record_store(folder, redis):
    StoreVersion(redis.client).require()
    service = new_service(redis.url, **SETTINGS)
    api = api_of(service)
    with receiver(lambda _: 500) as server:
        webhook = api.post("/v1/webhooks", {"url": server.url}).ok()
        closed = play_rounds(api.table(3, starting_chips=100), 8)
        service.webhook_sender.deliver(webhook["id"])
    closed.order("close").ok()
    shoe = [["2C", "8H", "AS", "8D", "7D", "3C", "TC"]]
    casino = api.table(1, "permanent_bank", auto_cut=True, stacked_packs=shoe)
    casino.play("1 start, 1 stake 10, 1 insure, 1 split")
    live = api.dealt("T 8", "2 3 K", decision_seconds=30, credit_limit=None)
    invite = live.post("/invite").ok()["invite_token"]
    live.order("buy_in", player_id="p1", amount=5, reference="r").ok()
    cursor = api.get("/v1/events?cursor=now").ok()["next_cursor"]
    stake = live.action(2, "stake", amount=10)
    live.post("/actions", stake, 2, idempotency_key="k").ok()
    project(redis.client)
    api.call("DELETE", "/v1/players/p3/name")
    audit = api.post("/v1/audits", {"table_id": closed.id}).ok()["id"]
    service.audits.run(audit)

    tails = ("", "/events?limit=20", "/ledger", "/rounds", "/rounds/1", "?at=20")
    reads = [(live.path + tail, live.tokens[2]) for tail in tails]
    reads += [(closed.path + tail, closed.watch_token) for tail in (*tails, "?at=255")]
    reads += [(casino.path + tail, casino.tokens[1]) for tail in tails]
    paths = ("tables", "ledger/entries", "players/p2/statement", "webhooks", f"audits/{audit}")
    reads += [(f"/v1/{path}", api.key) for path in paths]
    reads.append((f"/v1/webhooks/{webhook['id']}/deliveries", api.key))
    for path in (f"/v1/{path}" for path in paths[:3]):
        onward = api.get(f"{path}?limit=1").ok()["next_cursor"]
        reads.append((f"{path}?limit=1&cursor={onward}", api.key))
    known = {
        "now": clock.now(),
        "key": api.key,
        "live": live[1:],
        "casino": casino[1:],
        "invite": invite,
        "stake": stake,
        "cursor": cursor,
        "webhook": webhook,
        "answers": [[path, who, api.get(path, who).ok()] for path, who in reads],
    }
    save(folder, known, redis)


def record_archived(folder, redis):
    """The answers are those from before the tables were archived."""
    redis.client.flushall()
    StoreVersion(redis.client).require()
    service = new_service(redis.url, VINGTUN_ARCHIVE_URL=str(folder.absolute()))
    api, times = api_of(service), [clock.now()]
    with patch.object(clock, "now", lambda: times[-1]):
        tables = make_history(api, service, lambda s: times.append(times[-1] + s * 1000), 520)
        reads = [read for table in tables[:3] for read in table_reads(table, table.watch_token)]
        reads += book_reads(tables, times[0], times[-1])
        answers = [[path, who, api.get(path, who).ok()] for path, who in reads]
        # So that the app's feed is trimmed away, as it would be.
        times.append(times[-1] + 31 * 86_400_000)
        assert [outcome.archived for outcome in service.archiver.run(30)] == [True] * 3
    save(folder, {"now": times[-1], "key": api.key, "answers": answers}, redis, indent=None)


def save(folder, known, redis, indent=1):
    for name, data in (("known", known), ("store", dump(redis.client))):
        (folder / f"{name}.json").write_text(json.dumps(data, indent=indent) + "\n")


if __name__ == "__main__":
    target = HERE / sys.argv[1]
    target.mkdir()
    record_logs(target)
    with RedisServer() as server:
        record_store(target, server)
        record_archived(target / "archived", server)
