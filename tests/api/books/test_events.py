"""A table's events and its log."""

import json

from tests.support.services import api_of, new_service


def private(events):
    return [
        (event["data"]["seat"], event["private"]["card"]) for event in events if "private" in event
    ]


def test_pages_of_any_size_join_up(api):
    table = api.dealt("T 9", "A 8").play("2 stake 10, 1 pass, 2 stand, 1 stand")
    whole = table.events(2)
    for limit in (1, 7, len(whole)):
        pages = [table.get(f"/events?limit={limit}", 2).json]
        while pages[-1]["has_more"]:
            after = pages[-1]["events"][-1]["seq"]
            pages.append(table.get(f"/events?limit={limit}&after={after}", 2).json)
        assert [event for page in pages for event in page["events"]] == whole
        assert pages[-1]["events"]
    assert table.get("/events?after=9999").json == {"events": [], "has_more": False}


def test_private_goes_only_to_the_cards_owner_now_and_later(api, redis):
    table = api.dealt("T 9", "A 8")
    for _ in range(2):
        assert (private(table.events(1)), private(table.events(2))) == ([(1, "TC")], [(2, "AC")])
        assert private(table.events()) == private(table.events(table.watch_token)) == []
        table.order("void_round")
        table = table.via(api_of(new_service(redis.url)))


def test_the_log_is_the_same_public_events_for_everyone(api):
    table = api.dealt("T 9", "A 8")
    log = table.get("/log", 2)
    assert (log.headers["Content-Type"], log.text) == (
        "application/x-ndjson",
        table.get("/log").text,
    )
    assert [json.loads(line) for line in log.text.splitlines()] == table.events()
