"""Quiet feeds share one blocking read, and miss nothing by it."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from service.store import keys
from service.store.connection import connect, connect_for_feeds
from service.store.events.shared_feeds import feeds_to_wait_on
from tests.support.counting import commands_run
from tests.support.processes import RedisServer, eventually


@pytest.fixture
def redis():
    """Its own, since the shared read outlives a test by some seconds."""
    with RedisServer() as server:
        yield server


@pytest.fixture(params=[48, 2], ids=["no cap", "a cap"])
def feeds(request, redis):
    url, connections = redis.url, request.param
    return feeds_to_wait_on(connect(url, connections), connect_for_feeds(url, connections))


def settle(feeds, redis, positions):
    """Wait on each feed at once, until a round in which none of them was read by itself."""

    def all_shared():
        with commands_run(redis.client) as run, ThreadPoolExecutor(len(positions)) as pool:
            found = list(pool.map(feeds.wait, positions, positions.values()))
        assert [it.position for it in found] == list(positions.values())
        return "xrange" not in run and run.get("xread", 0) <= 4

    eventually(all_shared)


def add(redis, partition, table):
    return redis.client.xadd(keys.feed(partition), {"t": table, "a": "app"}).decode()


def test_all_the_quiet_feeds_are_waited_for_together(feeds, redis):
    settle(feeds, redis, {partition: add(redis, partition, "t") for partition in keys.PARTITIONS})


def test_each_change_is_given_once_as_a_feed_goes_quiet_and_busy(feeds, redis):
    position = add(redis, 5, "first")
    for table, quiet in (("a", True), ("b", False), ("c", True)):
        if quiet:
            settle(feeds, redis, {5: position})
        end = add(redis, 5, table)
        changes = eventually(lambda at=position: (it := feeds.wait(5, at)).tables and it)
        assert changes == ({table: "app"}, end, False, False)
        position = end


def test_a_quiet_feed_that_loses_its_end_has_a_gap(feeds, redis):
    position = add(redis, 5, "lost")
    settle(feeds, redis, {5: position})
    redis.client.xdel(keys.feed(5), position)
    eventually(lambda: feeds.wait(5, position).gap)
