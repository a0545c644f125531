"""The daily report worked out another way."""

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


def line(when, game="permanent_bank", room=None, **figures):
    return {"day": when, "game": game, "room": room} | dict.fromkeys(FIGURES, 0) | figures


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
    """The report, from the lobby, the ledger's entries and each round's detail."""
    tables = {it["id"]: it for it in api.get("/v1/tables").ok()["tables"]}
    sums = defaultdict(Counter)

    def of(table_id, at):
        return sums[at[:10], tables[table_id]["game"], tables[table_id]["room"] or ""]

    page = api.get("/v1/ledger/entries?limit=1000").ok()
    assert page["next_cursor"] is None
    for entry in page["entries"]:
        figures, amount = of(entry["table_id"], entry["at"]), entry["amount"]
        figures["house_net"] += amount * ((entry["to"] == "house") - (entry["from"] == "house"))
        figures["bought_in"] += amount * (entry["from"] == "cashier")
        figures["cashed_out"] += amount * (entry["to"] == "cashier")
    for table_id, table in tables.items():
        for number in range(1, table["round"] + 1):
            detail = api.get(f"/v1/tables/{table_id}/rounds/{number}").ok()
            if staked := stakes_in(detail).total():
                of(table_id, detail["ended_at"]).update(rounds=1, staked=staked)
    return [
        line(when, game, room or None, **figures)
        for (when, game, room), figures in sorted(sums.items())
        if any(figures.values())
    ]
