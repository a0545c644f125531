"""The daily report worked out another way."""

import json
from collections import Counter, defaultdict

from service import clock
from service.rules.instants import to_instant
from service.store import keys
from service.store.events.streams import DAY_MILLIS, ROOM
from tests.support.casino import shoe

FIGURES = ("rounds", "staked", "house_net", "bought_in", "cashed_out")


def day(offset=0):
    return to_instant(clock.now() + offset * DAY_MILLIS)[:10]


def asked(api, **more):
    return api.get(f"/v1/reports/daily?since={day(-60)}&until={day(1)}", **more)


def report(api):
    return asked(api).ok()["days"]


def line(when, game="permanent_bank", room=None, players=1, bots=(), **figures):
    zeros = dict.fromkeys(FIGURES, 0)
    named = {"day": when, "game": game, "room": room, "players": players}
    return named | zeros | figures | {"bots": zeros | dict(bots)}


def in_room(table, client, room):
    client.hset(keys.metadata(table.id), ROOM, room)
    return table


def casino_table(api, ranks, seats=1, **options):
    packs = [shoe(ranks)]
    table = api.table(seats, "permanent_bank", auto_cut=True, stacked_packs=packs, **options)
    return table.play("1 start")


def stakes_in(detail):
    """Each player's stakes in a round, as `GET .../rounds/N` gives it."""
    stakes = Counter()
    if detail["status"] == "finished":
        for each in (*detail["hands"], *detail["insurances"]):
            stakes[each["player_id"]] += each["stake"] or 0
    return stakes


def from_entries_and_rounds(api):
    """The report, from the lobby, the ledger's entries, the seatings and each round's detail."""
    tables = {it["id"]: it for it in api.get("/v1/tables").ok()["tables"]}
    sums, players, bots = defaultdict(lambda: (Counter(), Counter())), defaultdict(set), set()

    def of(table_id, at, player_id, playing=True):
        group = at[:10], tables[table_id]["game"], tables[table_id]["room"] or ""
        is_bot = (table_id, player_id) in bots
        if playing and not is_bot:
            players[group].add(player_id)
        return sums[group][is_bot]

    for table_id in tables:
        for event in map(json.loads, api.get(f"/v1/tables/{table_id}/log").text.splitlines()):
            if event["type"] == "seat_taken":
                if event["data"].get("bot"):
                    bots.add((table_id, event["data"]["player_id"]))
                of(table_id, event["at"], event["data"]["player_id"])
    page = api.get("/v1/ledger/entries?limit=1000").ok()
    assert page["next_cursor"] is None
    for entry in page["entries"]:
        player_id = max(entry["from"], entry["to"]).removeprefix("player:")
        figures = of(entry["table_id"], entry["at"], player_id, entry["from"] == "cashier")
        amount = entry["amount"]
        figures["house_net"] += amount * ((entry["to"] == "house") - (entry["from"] == "house"))
        figures["bought_in"] += amount * (entry["from"] == "cashier")
        figures["cashed_out"] += amount * (entry["to"] == "cashier")
    for table_id in tables:
        for it in api.get(f"/v1/tables/{table_id}/rounds?limit=1000").ok()["rounds"]:
            stakes = +stakes_in(api.get(f"/v1/tables/{table_id}/rounds/{it['round']}").ok())
            bankers = [own["player_id"] for own in it["results"] if own["seat"] == it["banker"]]
            sides = {}
            for player_id in [*stakes, *bankers] if stakes else ():
                side = sides[(table_id, player_id) in bots] = of(
                    table_id, it["ended_at"], player_id
                )
                side["staked"] += stakes[player_id]
            for side in sides.values():
                side["rounds"] += 1
    return [
        line(when, game, room or None, len(players[when, game, room]), of_bots, **of_people)
        for (when, game, room), (of_people, of_bots) in sorted(sums.items())
        if players[when, game, room] or any((*of_people.values(), *of_bots.values()))
    ]
