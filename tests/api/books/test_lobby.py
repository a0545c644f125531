"""The lobby's filters, its periods, and what it says of each table."""

import random

from service.books.models.lobby import Listing
from service.rules.instants import to_instant
from service.store.events import lifetimes
from service.store.ranges import Period
from tests.api.books.figures import in_room
from tests.support.counting import commands_run
from tests.support.services import project


def listed(api, query, limit=2):
    found, cursor = [], ""
    while True:
        page = api.get(f"/v1/tables?{query}&limit={limit}{cursor}").ok()
        found += [table["id"] for table in page["tables"]]
        if not page["next_cursor"]:
            return found
        assert len(page["tables"]) == limit
        cursor = f"&cursor={page['next_cursor']}"


def test_every_filter_pages_through_its_tables_newest_first(api, service, wind):
    for number in range(12):
        wind(1)
        table = api.table(1 + number % 2, ("rotating_bank", "permanent_bank")[number // 6])
        if number % 4:
            in_room(table, service.client, "a:b" if number % 4 > 1 else "a")
        project(service.client)
        if number % 3:
            table.order("pause" if number % 3 == 1 else "close").ok()
    project(service.client)
    everything = api.get("/v1/tables").ok()["tables"]
    assert [it["room"] for it in everything] == ["a:b", "a:b", "a", None] * 3
    filters = {
        "room=a": lambda it: it["room"] == "a",
        "status=closed,paused": lambda it: it["status"] != "waiting",
        "status=paused,paused": lambda it: it["status"] == "paused",
        "room=a:b&status=waiting,paused": lambda it: (
            it["room"] == "a:b" and it["status"] != "closed"
        ),
        "room=a:b&game=rotating_bank": lambda it: (
            it["room"] == "a:b" and it["game"] == "rotating_bank"
        ),
        "room=a:b&player_id=p2": lambda it: it["room"] == "a:b" and len(it["seats"]) == 2,
    }
    for query, keep in filters.items():
        assert listed(api, query) == [it["id"] for it in everything if keep(it)] != [], query
    seated = service.books.lobby("test", Listing(player_id="p2"), None, 200).tables
    assert [(it.id, it.room) for it in seated] == [
        (it["id"], it["room"]) for it in everything if len(it["seats"]) == 2
    ]
    assert not any(each.differences for each in service.reconciler.everything(repair=False))


def test_a_rooms_list_says_when_it_is_stale_and_catches_up(api, redis):
    table = in_room(api.table(1), redis.client, "main")
    project(redis.client)
    table.order("pause").ok()
    assert not api.get("/v1/tables?room=main&status=paused").ok()["up_to_date"]
    project(redis.client)
    assert listed(api, "room=main&status=paused") == [table.id]
    assert api.get("/v1/tables?room=main").ok()["up_to_date"]
    assert not redis.client.keys("*lobby*waiting*")


def test_a_bad_filter_is_refused(api):
    for query in ("status=", "status=closed,", "status=open", "status=closed" + ",closed" * 5):
        answer = api.get(f"/v1/tables?{query}")
        assert (answer.status, "waiting, playing" in answer.text) == (422, True)
    assert api.get("/v1/tables?room=a/b").status == 422


def test_a_period_has_each_table_whose_life_overlaps_it_under_any_filter(api, service, wind):
    luck, lives, still_open = random.Random(1), {}, []
    for _ in range(30):
        now = wind(luck.choice([0, 0.001, 0.01, 1, 100, 10_000]))
        if still_open and luck.random() < 0.4:
            table = still_open.pop(luck.randrange(len(still_open)))
            table.order("close").ok()
            lives[table.id][1] = now
        else:
            table = in_room(api.table(), service.client, room := luck.choice("ab"))
            still_open.append(table)
            lives[table.id] = [now, None, room]
    project(service.client)
    wind(1)
    newest = sorted(lives, key=lambda it: (lives[it][0], it), reverse=True)
    times = sorted({t + d for life in lives.values() for t in life[:2] if t for d in (0, 1)})
    filters = {
        "": lambda closed, room: True,
        "&room=a": lambda closed, room: room == "a",
        "&status=closed,paused": lambda closed, room: closed,
    }
    for since in times[:-1]:
        until = luck.choice([it for it in times if it > since])
        query, keep = luck.choice(list(filters.items()))
        period = f"since={to_instant(since)}&until={to_instant(until)}"
        assert listed(api, period + query, limit=4) == [
            it
            for it in newest
            if lives[it][0] < until and (lives[it][1] or since) >= since and keep(*lives[it][1:])
        ]
    assert listed(api, "since=2000-01-01", 50) == listed(api, "until=2200-01-01", 50) == newest
    assert listed(api, "until=2000-01-01") == listed(api, "since=2200-01-01") == []
    assert api.get("/v1/tables?since=2027-01-05&until=2027-01-05").status == 422


def test_a_periods_pages_cost_no_more_for_what_came_before_and_after_it(
    api, service, wind, monkeypatch
):
    def history():
        for _ in range(8):
            api.table().order("close").ok()
            wind(1)
        project(service.client)

    def cost():
        with commands_run(service.client) as run:
            first = service.books.lobby("test", Listing(), None, 1, period)
            second = service.books.lobby("test", Listing(), first.next_cursor, 1, period)
        assert [it.id for it in first.tables + second.tables] == [within.id, earlier.id]
        return run, len(rows_read)

    rows_read, read = [], lifetimes._creation
    monkeypatch.setattr(lifetimes, "_creation", lambda row: rows_read.append(row) or read(row))
    earlier, since = api.table(), wind(100)
    within, period = api.table(), Period(since, wind(100))
    project(service.client)
    few = cost()
    wind(-150)
    history()
    wind(1000)
    history()
    rows_read.clear()
    assert cost() == few


def test_a_table_has_its_people_its_last_event_and_its_next_deadline(api, service, wind):
    def listing():
        project(service.client)
        [it] = api.get("/v1/tables").ok()["tables"]
        return it

    table = api.table(1, "permanent_bank", decision_seconds=20, idle_close_seconds=600)
    table.seat(player_id="robot", bot="basic")
    table.seat(player_id="nameless")
    assert listing()["players"] == 2
    assert [(it["player_id"], it["name"], it["bot"]) for it in listing()["seats"]][::2] == [
        ("p1", "Player 1", None),
        ("nameless", None, None),
    ]
    assert listing()["seats"][1]["bot"] == "basic"
    assert listing()["next_deadline"] == to_instant(wind(0) + 600_000)
    started = wind(5)
    table.play("1 start")
    wind(5)
    times = listing()["last_event_at"], listing()["next_deadline"]
    assert times == (to_instant(started), to_instant(started + 20_000))
    api.call("DELETE", "/v1/players/p1/name").ok()
    assert listing()["seats"][0]["name"] is None
    table.order("close").ok()
    assert (listing()["players"], listing()["next_deadline"]) == (0, None)
