"""The hub: one read for all the feeds, and no fetch of what this process wrote itself."""

import time
from contextlib import ExitStack

import pytest

from service.live.topics import UNKNOWN_COMMIT
from service.store import keys
from service.store.events.feeds import Entry, Feeds
from tests.support.processes import eventually
from tests.support.services import api_of, new_service


def add(redis, partition, table):
    return redis.client.xadd(keys.feed(partition), {"t": table, "a": "app", "h": "ab"}).decode()


def test_one_wait_gives_each_feeds_new_entries_and_no_others(redis):
    positions = {partition: add(redis, partition, "old") for partition in keys.PARTITIONS[1:]}
    new = [(partition, add(redis, partition, "new")) for partition in (0, 5, 5)]
    assert Feeds(redis.client).wait(positions | {0: "0-0"}) == {
        partition: [Entry(at, "new", "app", "ab") for it, at in new if it == partition]
        for partition in (0, 5)
    }


@pytest.mark.parametrize("grown_since", [False, True])
def test_a_feed_that_has_lost_the_readers_place_says_so(redis, grown_since):
    positions = {partition: add(redis, partition, "seen") for partition in (4, 5)}
    redis.client.xdel(keys.feed(5), positions[5])
    add(redis, 5 if grown_since else 4, "new")
    assert Feeds(redis.client).wait(positions)[5] is None


class Audience:
    """Some listeners to one table in one process, each of which has caught up."""

    def __init__(self, service, table, stack):
        who, head = service.tokens.read(table.watch_token), service.cache.current(table.id).head
        self.listener = stack.enter_context(service.hub.table(who, table.id))
        self.topic, self.fetches = self.listener.topic, 0
        eventually(lambda: self.topic.announced == UNKNOWN_COMMIT)
        service.follower.refresh(self.topic, table.id)
        follow = service.follower.follow
        self.all = [stack.enter_context(follow(who, table.id, head, False)) for _ in range(3)]
        self.all = [following.updates() for following in self.all]
        assert [next(updates).lines for updates in self.all] == [[]] * 3
        self._check, service.cache._streams.check = service.cache._streams.check, self._count

    def _count(self, *arguments):
        self.fetches += 1
        return self._check(*arguments)

    def next_seqs(self):
        return [[line.seq for line in next(updates).lines] for updates in self.all]


@pytest.fixture
def stack():
    with ExitStack() as stack:
        yield stack


def test_a_commit_of_this_process_is_never_fetched(api, service, stack):
    table = api.table(1)
    audience = Audience(service, table, stack)
    for seq in range(3, 8):
        table.buy()
        # Time for the feed to name it too.
        time.sleep(0.05)
        assert audience.next_seqs() == [[seq]] * 3
    assert audience.fetches == 0


def test_a_commit_of_another_process_is_fetched_once_for_all(api, service, redis, stack):
    table = api.table(1)
    audience, elsewhere = Audience(service, table, stack), table.via(api_of(new_service(redis.url)))
    for seq in range(3, 8):
        elsewhere.buy()
        assert audience.next_seqs() == [[seq]] * 3
    assert audience.fetches == 5


def test_an_entry_that_cannot_be_read_does_not_end_the_following(api, service, redis, stack):
    table = api.table(1)
    audience, elsewhere = Audience(service, table, stack), table.via(api_of(new_service(redis.url)))
    redis.client.xadd(keys.feed(keys.partition_of(table.id)), {"stray": "entry"})
    elsewhere.buy()
    assert audience.next_seqs() == [[3]] * 3


def test_a_commit_that_lands_during_a_fetch_is_not_missed(api, service, redis, stack, monkeypatch):
    table = api.table(1)
    audience, elsewhere = Audience(service, table, stack), table.via(api_of(new_service(redis.url)))
    news_since = service.cache.news_since

    def overtaken(before):
        monkeypatch.undo()
        news = news_since(before)
        table.buy()
        return news

    monkeypatch.setattr(service.cache, "news_since", overtaken)
    elsewhere.buy()
    assert [[line.seq for line in next(audience.all[0]).lines] for _ in "ab"] == [[3], [4]]
