"""Workers with nothing to do ask Redis for little, and wake for whatever they would have found."""

from contextlib import contextmanager

import gevent
import pytest

from service.store import keys
from service.store.connection import connect
from service.store.coordination.membership import Assignment, Membership
from service.store.events.follow_ups import GRACE_MILLIS, TokenEnded, member
from tests.support.causes import caused_by
from tests.support.counting import commands_run
from tests.support.processes import RedisServer, eventually, losing_writes
from workers.lookout import Lookout
from workers.loop import Duty, Worker
from workers.outages import Outages
from workers.projector import Projector
from workers.sweeper import Sweeper
from workers.timekeeper import Timekeeper


class Spy(Lookout):
    def __init__(self, client):
        self.calls = []
        super().__init__(client, lambda: self.calls.append(None))
        self.step()

    def finds_news(self):
        self.calls.clear()
        self.step()
        return bool(self.calls)


@contextmanager
def asleep(service, redis, worker):
    """Runs a worker until it sleeps. Yields a wait that lets it run, and a list of its steps."""
    steps, sleeps = [], []

    def step(partitions):
        steps.append(list(partitions))
        return worker.step(partitions)

    def next_due(partitions):
        sleeps.append(worker.next_due(partitions))
        return sleeps[-1]

    def until(condition):
        eventually(lambda: gevent.sleep(0.01) or condition())

    # With two connections the lookout does not block, which here would stop every greenlet.
    client = connect(redis.url, 2)
    loops = Worker("timekeeper", client, service.store_check, [Duty(step, next_due)])
    running = gevent.spawn(loops.run)
    try:
        until(lambda: sleeps)
        yield until, steps
    finally:
        loops.stop()
        running.get()


@pytest.mark.parametrize(("connections", "reads"), [(48, 2), (3, 2), (2, 1)])
def test_a_look_at_all_the_feeds_is_one_read_and_a_wait_another(api, redis, connections, reads):
    api.table()
    lookout = Spy(connect(redis.url, connections))
    with commands_run(redis.client) as run:
        assert not lookout.finds_news()
    assert run == {"xread": reads}


def test_a_commit_an_order_and_a_loss_are_each_news_once(api, redis):
    table, lookout = api.table(1), Spy(connect(redis.url, 2))
    found = []

    def look():
        found.append([lookout.finds_news(), lookout.finds_news()])

    with losing_writes(redis):
        table.buy(), table.buy()
        look()
    look()
    for _ in range(2):
        api.post("/v1/audits", {"table_id": table.id}).ok()
        look()
    redis.client.flushall()
    look()
    assert found == [[True, False]] * 5


def test_while_redis_is_away_anything_may_have_happened():
    with RedisServer() as redis:
        lookout = Spy(connect(redis.url, 2))
        redis.kill()
        assert lookout.finds_news()
        redis.start()
        assert [lookout.finds_news(), lookout.finds_news()] == [True, False]


def test_what_an_idle_worker_repeats_takes_few_commands(api, service, redis, wind):
    api.table()
    projector, outages = Projector(redis.client), Outages(service.deadlines, service.durability)
    membership = Membership(redis.client, "projector")
    for work, expected in (
        (projector.step, {"mget": 1, "xread": 1}),
        (outages.step, {"zadd": 1}),
        (service.metrics.report, {}),
        (
            lambda: membership.heartbeat("me"),
            {"evalsha": 1, "time": 1, "zadd": 1, "zrangebyscore": 1},
        ),
    ):
        work()
        with commands_run(redis.client) as run:
            work()
        # The projector also reads the stalled tables, if it is time to.
        run.pop("zrange", None)
        assert run == expected


def test_a_sleeping_timekeeper_takes_no_step_until_a_deadline_is_near(api, service, redis, wind):
    table = api.dealt("T 9", "T 8", decision_seconds=5)
    with asleep(service, redis, Timekeeper(service)) as (until, steps):
        taken, roster = len(steps), keys.membership("timekeeper")
        beat = redis.client.zrange(roster, 0, 0, withscores=True)
        until(lambda: redis.client.zrange(roster, 0, 0, withscores=True) != beat)
        assert len(steps) == taken
        wind(5)
        until(lambda: caused_by(table, "clock"))


def test_a_commit_wakes_it_for_a_sooner_deadline(api, service, redis, wind):
    table = api.table(2, decision_seconds=1)
    with asleep(service, redis, Timekeeper(service)) as (until, _):
        table.play("1 start")
        wind(1)
        until(lambda: caused_by(table, "clock"))


def test_a_deadline_that_is_brought_forward_wakes_it(api, service, redis, wind):
    table = api.table(1)
    with asleep(service, redis, Timekeeper(service)) as (until, steps):
        steps.clear()
        service.deadlines.make_due(table.id, service.feeds.head(table.id), wind(0))
        until(lambda: steps)


def test_it_wakes_to_take_over_from_one_that_has_gone(api, service, redis, wind):
    other = Assignment(redis.client, "timekeeper")
    other.partitions()
    with asleep(service, redis, Timekeeper(service)) as (until, steps):
        assert len(steps[0]) == 8
        other.give_up()
        until(lambda: steps[-1] == list(keys.PARTITIONS))


def test_a_follow_up_that_came_with_no_commit_is_done_when_it_is_due(api, service, redis, wind):
    with asleep(service, redis, Sweeper(service)) as (until, _):
        queued = member(TokenEnded("test", "nobody", "request"))
        redis.client.zadd(keys.follow_ups(3), {queued: wind(0) + GRACE_MILLIS})
        wind(GRACE_MILLIS / 1000)
        until(lambda: not redis.client.exists(keys.follow_ups(3)))


def test_a_worker_stays_in_its_roster_while_redis_is_full():
    with RedisServer("--maxmemory", "1") as redis:
        assert list(Assignment(redis.client, "jobs").partitions()) == list(keys.PARTITIONS)
