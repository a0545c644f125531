"""What Standard Webhooks asks a sender to make of a receiver's answer."""

import time
from email.utils import formatdate

import pytest

from service.rules.instants import to_instant
from service.store import keys
from service.store.coordination.leases import LEASE_SECONDS
from tests.support.processes import eventually, procfile_process
from tests.support.receiver import receiver
from tests.support.services import new_service
from tests.support.webhooks import PRIVATE, deliveries, register, run_jobs, seqs

DAY = 86_400


@pytest.fixture
def service(redis):
    return new_service(redis.url, **PRIVATE)


def record(api, hook):
    return api.get(f"/v1/webhooks/{hook['id']}").ok()


def test_410_disables_the_webhook_and_its_record_says_so(api, service, wind):
    with receiver(lambda it: 410 if it.event["seq"] == 2 else 500) as server:
        hook, table, began = register(api, server.url), api.table(3), wind(0)
        run_jobs(service, wind, 60)
        table.buy()
        run_jobs(service, wind, 4 * DAY)
        # A job may have been queued already.
        service.webhook_sender.deliver(hook["id"])
    assert (hook["disabled_at"], seqs(server)) == (None, [1, 1, 2])
    shown, last = record(api, hook), deliveries(api, hook)[-1]
    assert shown["disabled_at"] == to_instant(began + 1000)
    assert (shown["retrying"], shown["given_up"]) == (0, 2)
    assert (last["status"], last["outcome"], "disabled" in last["error"]) == (410, "given_up", True)


def test_410_to_a_retry_stops_the_other_retries_of_that_job(api, service, wind):
    with receiver(lambda _: 500) as server:
        hook, _ = register(api, server.url), api.table(3)
        run_jobs(service, wind, 60)
        assert record(api, hook)["retrying"] == 4
        server.received, server.answer = [], lambda _: 410
        wind(3600)
        run_jobs(service, wind, DAY)
    assert (len(server.received), record(api, hook)["given_up"]) == (1, 4)


@pytest.mark.parametrize(
    ("status", "retry_after", "seconds"),
    [
        (429, "3600", 3600),
        (503, "120 ", 120),
        (302, "120", 120),
        (429, lambda now: formatdate(now + 7200, usegmt=True), 7200),
        (429, lambda now: time.asctime(time.gmtime(now + 7200)), 7200),
        (429, "9" * 5000, DAY),
        (429, "Fri, 31 Dec 9999 23:59:59 GMT", DAY),
    ],
    ids=["429", "503", "302", "a date", "an old form of date", "for ever", "a far date"],
)
def test_nothing_is_posted_until_retry_after(api, service, wind, status, retry_after, seconds):
    began = wind(1 - wind(0) % 1000 / 1000)
    text = retry_after(began // 1000) if callable(retry_after) else retry_after
    answers = iter([(status, {"Retry-After": text})])
    with receiver(lambda _: next(answers, 200)) as server:
        hook, _ = register(api, server.url), api.table(2)
        run_jobs(service, wind, seconds - 1)
        wind(seconds - 1)
        service.webhook_sender.deliver(hook["id"])
        assert seqs(server) == [1]
        assert record(api, hook)["held_until"] == to_instant(began + seconds * 1000)
        run_jobs(service, wind, 1)
    assert (seqs(server), record(api, hook)["held_until"]) == ([1, 1, 2, 3], None)


@pytest.mark.parametrize(
    "text",
    [
        *("", "0", "-5", "soon", "nan", "1e9", "\xb2", "Sun, 06 Nov 1994 08:49:37 GMT"),
        f"Sun, 06 Nov {'9' * 30} 08:49:37 GMT",
    ],
)
def test_a_retry_after_that_is_past_or_malformed_leaves_the_usual_wait(api, service, wind, text):
    with receiver(lambda _: (429, {"Retry-After": text})) as server:
        register(api, server.url), api.table()
        began = wind(0)
        service.webhook_sender.deliver(service.webhooks.of_app("test")[0].id)
    assert service.webhook_sender.next_job(service.webhooks.of_app("test")[0]) == began + 1000


def test_events_that_are_always_put_off_do_not_starve_the_others(api, service, wind):
    later = (503, {"Retry-After": "3600"})
    with receiver(lambda it: later if it.event["seq"] < 3 else 200) as server:
        register(api, server.url), api.table(3)
        run_jobs(service, wind, 6 * 3600)
    assert {3, 4} <= set(seqs(server))


def test_a_retry_needs_nothing_of_the_feed(api, service, redis, wind):
    with receiver(lambda _: 500) as server:
        hook, table = register(api, server.url), api.table()
        run_jobs(service, wind, 3 * DAY - 3600)
        redis.client.xtrim(keys.app_feed(keys.partition_of(table.id), "test"), 0, approximate=False)
        server.received, server.answer = [], lambda _: 200
        run_jobs(service, wind, 7200)
    assert (seqs(server), record(api, hook)["given_up"]) == ([1], 0)


def test_an_answer_that_outlasts_a_lease_counts_and_is_asked_for_once(api, redis):
    with receiver(lambda _: time.sleep(LEASE_SECONDS + 2) or 204) as server:
        hook = register(api, server.url)
        with procfile_process("jobs", redis.url, **PRIVATE):
            api.table()
            [attempt] = eventually(lambda: deliveries(api, hook), seconds=60)
    assert (attempt["outcome"], seqs(server)) == ("delivered", [1])
