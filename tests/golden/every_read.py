"""For a recording: some play in rooms, and the requests that read all that a store holds."""

import uuid

from tests.support.casino import shoe
from tests.support.processes import eventually
from tests.support.rooms import Player, put_room

ROOMS = {
    "main": {"options": {"stacked_packs": [shoe("T 9 T 8")], "decision_seconds": 600}},
    # These two would have a safeguard if they were made today.
    "casino": {"options": {"auto_cut": False}},
    "private": {"game": "rotating_bank"},
}


def play_in_rooms(api, public_key):
    """Leave a closed table, a round in hand with 19 against 18, and a seat that waits alone."""
    for name, settings in ROOMS.items():
        put_room(api, name, **settings).ok()
    api.post("/v1/guests", {"name": "G"}, public_key, idempotency_key=str(uuid.uuid4())).ok()
    players = winner, playing, lone = [Player.new(api, it) for it in ("winner", "playing", "lone")]
    closed = winner.sit(name="W").play("1 start, 1 stake 10, 1 stand")
    closed.order("close").ok()
    eventually(lambda: winner.entries()[-1] == ("cash_out", 110))
    tables = [closed, playing.sit().play("1 start, 1 stake 20"), lone.sit("private")]
    return {
        "rooms_key": api.key,
        "public_key": public_key,
        "players": {it.id: it.token for it in players},
        "room_tables": [[it.id, it.watch_token, {1: it.tokens[1]}] for it in tables],
    }


def every_read(api, tables, rooms, audit_id):
    """Paths, each with a credential. `rooms` is empty for a release that has none."""
    [webhook] = api.get("/v1/webhooks").ok()["webhooks"]
    hook = f"webhooks/{webhook['id']}"
    paths = ["webhooks", hook, f"{hook}/deliveries", f"audits/{audit_id}"]
    reads = [(f"/v1/{path}", api.key) for path in paths]
    reads += _of_app(api, api.key, "p2", later=bool(rooms))
    for table in tables:
        reads += _of_table(api, api.key, *table[1:], later=bool(rooms))
    if rooms:
        key = rooms["rooms_key"]
        reads += _of_app(api, key, "winner", later=True)
        paths = ("rooms", "leaderboard", "signing-keys", "tables?room=main")
        reads += [(f"/v1/{path}", key) for path in paths]
        for token in rooms["players"].values():
            reads += [(f"/v1/players/me{it}", token) for it in ("", "/wallet", "/wallet/entries")]
        for table in rooms["room_tables"]:
            reads += _of_table(api, key, *table, later=True)
    return reads


def _of_app(api, key, player_id, later):
    lists = [f"/v1/{it}" for it in ("tables", "ledger/entries", f"players/{player_id}/statement")]
    paths = [*lists, "/v1/tables?status=closed", f"/v1/tables?player_id={player_id}"]
    for path in (*lists, "/v1/events"):
        if onward := api.get(f"{path}?limit=1", key).ok()["next_cursor"]:
            paths.append(f"{path}?limit=3&cursor={onward}")
    if later:
        today = api.get("/v1/ledger/entries", key).ok()["entries"][0]["at"][:10]
        paths.append(f"/v1/reports/daily?since={today}")
    return [(path, key) for path in paths]


def _of_table(api, key, table_id, watch_token, tokens, later):
    path = f"/v1/tables/{table_id}"
    view, events = api.get(path, key).ok(), api.get(f"{path}/events?limit=1000", key).ok()["events"]
    tails = ["/watch_token", "/ledger", "/rounds", "/log", "?at=2"]
    if view["status"] == "closed":
        tails += ["/rounds/1", f"/stream?after={view['seq'] - 2}"]
    if later:
        tails += [f"/sittings/{it['seq']}" for it in events if it["type"] == "seat_left"]
    reads = [(path + tail, key) for tail in tails]
    reads += [(path, who) for who in (watch_token, *tokens.values()) if who]
    return [*reads, (f"{path}/events?after={max(view['seq'] - 6, 0)}", tokens[1])]
