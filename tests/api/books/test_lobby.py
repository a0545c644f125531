"""The lobby's rooms, and several statuses at once."""

from service.books.models.lobby import Listing
from tests.api.books.figures import in_room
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
