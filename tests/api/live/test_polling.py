"""Long polls, and the app-wide feed."""

import time
from concurrent.futures import ThreadPoolExecutor
from random import Random

import pytest

from service.store import keys
from tests.support.processes import losing_writes
from tests.support.services import api_of, new_service

DAY = 86_400


def while_waiting(ask, happen):
    with ThreadPoolExecutor() as pool:
        answer = pool.submit(ask)
        time.sleep(0.3)
        assert not answer.done()
        happened = happen()
        return answer.result().ok(), happened


def test_a_long_poll_waits_for_another_process_to_write(api, redis):
    table = api.table(1)
    elsewhere = table.via(api_of(new_service(redis.url)))
    page, event = while_waiting(lambda: table.get("/events?after=2&wait=60"), elsewhere.buy)
    assert page == {"events": [event], "has_more": False}


def test_a_long_poll_ends_when_its_time_is_up_or_nothing_more_can_come(api):
    table = api.table()
    assert table.get("/events?after=1&wait=0.1").ok()["events"] == []
    table.order("close").ok()
    assert table.get("/events?after=3&wait=60").ok()["events"] == []
    assert {table.get(f"/events?wait={wait}").status for wait in ("61", "-1", "nan")} == {422}


def drain(api, cursor=None, query=""):
    events, more = [], True
    while more:
        page = api.get(f"/v1/events?{query}" + (f"&cursor={cursor}" if cursor else "")).ok()
        events, cursor, more = events + page["events"], page["next_cursor"], page["has_more"]
    return events, cursor


@pytest.mark.parametrize("limit", [1, 7, 1000])
def test_the_feed_has_each_event_of_the_app_once_and_in_its_tables_order(api, service, limit):
    luck, tables = Random(limit), [api.dealt("T 9", "T 8") for _ in range(3)]
    api_of(service, "other").table(2)
    events, cursor = [], None
    for _ in range(30):
        luck.choice(tables).buy()
        page = api.get(f"/v1/events?limit={limit}" + (f"&cursor={cursor}" if cursor else "")).ok()
        assert 1 <= len(page["events"]) <= limit
        events, cursor = events + page["events"], page["next_cursor"]
    events += drain(api, cursor, f"limit={limit}")[0]
    by_table = [[event for event in events if event["table_id"] == table.id] for table in tables]
    assert (by_table, sum(map(len, by_table))) == ([t.events() for t in tables], len(events))


def test_the_feed_filters_by_type_and_waits_for_a_match(api):
    table = api.table(2)
    events, cursor = drain(api, query="types=seat_taken,seat_left&limit=1")
    assert [event["data"]["player_id"] for event in events] == ["p1", "p2"]

    def happen():
        table.buy()
        time.sleep(0.1)
        table.play("2 leave")

    page, _ = while_waiting(
        lambda: api.get(f"/v1/events?types=seat_left&wait=60&cursor={cursor}"), happen
    )
    assert page["events"] == table.events(kind="seat_left")


def test_the_feed_can_start_from_now(api):
    table = api.table(1)
    events, cursor = drain(api, "now")
    assert (events, [table.buy()]) == ([], drain(api, cursor)[0])


def test_a_cursor_lasts_a_week_and_then_says_that_it_has_expired(api, wind):
    table = api.table(1)
    _, cursor = drain(api)
    event = table.buy()
    wind(7 * DAY + 60)
    table.buy()
    assert drain(api, cursor)[0][0] == event
    wind(2 * DAY)
    assert api.get(f"/v1/events?cursor={cursor}").problem == (410, "cursor_expired")


def test_old_entries_are_trimmed_from_the_feed(api, redis, wind):
    table = api.table(1)
    for _ in range(120):
        table.buy()
    wind(9 * DAY)
    table.buy()
    assert redis.client.xlen(keys.app_feed(keys.partition_of(table.id), "test")) < 100
    assert len(table.events()) == 123


@pytest.mark.parametrize(
    "query", ["cursor=abc", "cursor=%C3%A9", "cursor=", "types=dealt", "types="]
)
def test_a_bad_feed_query_is_named(api, query):
    assert api.get(f"/v1/events?{query}").json["errors"][0]["field"] == query.partition("=")[0]


def test_the_feed_needs_a_key(api):
    assert api.get("/v1/events", api.table().watch_token).status == 403


def test_another_apps_cursor_is_refused(api, service):
    _, cursor = drain(api_of(service, "other"))
    assert api.get(f"/v1/events?cursor={cursor}").json["errors"][0]["field"] == "cursor"


def test_a_poll_that_gives_its_hash_is_told_if_the_log_lacks_that_event(api):
    table = api.table(1)
    first, second = table.events()
    assert table.get(f"/events?after=1&hash={first['hash']}").ok()["events"] == [second]
    for after in (2, 3):
        answer = table.get(f"/events?after={after}&hash={first['hash']}")
        assert answer.problem == (409, "log_diverged")


@pytest.mark.parametrize("taken", [1, 1000], ids=["inside a commit", "after it"])
def test_a_cursor_past_lost_events_says_so_and_then_skips_nothing(api, redis, taken):
    table, other = api.table(2), api.table(1)
    _, cursor = drain(api)
    with losing_writes(redis):
        table.play("1 start")
        cursor = api.get(f"/v1/events?cursor={cursor}&limit={taken}").ok()["next_cursor"]
    since = [table.buy(), other.buy()]
    answer = api.get(f"/v1/events?cursor={cursor}")
    assert answer.problem == (409, "log_diverged")
    events, cursor = drain(api, answer.json["next_cursor"])
    assert all(event in events for event in since)
    assert [table.buy()] == drain(api, cursor)[0]


def test_a_cursor_is_not_troubled_by_the_loss_of_what_it_never_read(api, redis):
    table = api.table(1)
    _, cursor = drain(api)
    with losing_writes(redis):
        table.buy(5)
    assert [table.buy(7)] == drain(api, cursor)[0]
