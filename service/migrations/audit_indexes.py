"""Listing by time the tables and wallet entries that were stored before that was done, and adding
up each day's adjustments and each wallet's loss.
"""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

import msgspec

from service.migrations.logs import every_head
from service.migrations.scanning import keys_starting_with
from service.players.adjustment_totals import AdjustmentTotals
from service.players.wallet_index import rows_of
from service.players.wallet_state import DayLoss, Owner, StoredEntry
from service.players.wallet_streams import DAY_LOSS
from service.store import keys
from service.store.archive.logs import Archive
from service.store.connection import Client, StoreError
from service.store.events.feeds import Feeds
from service.store.events.lifetimes import Lifetime
from service.store.events.streams import APP, PAGE, Streams


def build_audit_indexes(client: Client, archive: Archive) -> None:
    """Safe to repeat, even if the earlier release has run meanwhile."""
    _list_tables(client, Streams(client, archive))
    _list_wallet_entries(client)


def _list_tables(client: Client, streams: Streams) -> None:
    heads = every_head(Feeds(client))
    while page := dict(islice(heads, PAGE)):
        pipe = client.pipeline(transaction=False)
        for table_id, head in page.items():
            # Only a table that was skipped as unreadable can have no app.
            if app := streams.metadata(table_id, [APP])[0]:
                key = keys.lifetimes(keys.partition_of(table_id), app)
                lifetime = _lifetime(streams, table_id, head.seq)
                pipe.zrem(key, lifetime.open_row)
                pipe.zadd(key, {lifetime.row: 0})
        pipe.execute()


def _lifetime(streams: Streams, table_id: str, last_seq: int) -> Lifetime:
    try:
        if log := streams.archive.log(table_id):
            return Lifetime(table_id, log.contents.created_at, log.contents.closed_at)
        first, last = streams.commits_at([(table_id, 1), (table_id, last_seq)])
        closed = last.bodies[-1].type == "table_closed"
    except StoreError:
        raise
    except Exception:
        # A log whose dates cannot be read is listed in every period, so that no audit misses it.
        return Lifetime(table_id, 0)
    return Lifetime(table_id, first.at, last.at if closed else None)


def _list_wallet_entries(client: Client) -> None:
    prefixes = (keys.all_of(partition, "wallet_log") for partition in keys.PARTITIONS)
    names, totals = keys_starting_with(client, *prefixes), set()
    while page := list(islice(names, PAGE)):
        # One write for many wallets, since each waits for the disk.
        pipe = client.pipeline(transaction=False)
        for name in page:
            owner = Owner(*name.decode().partition(":wallet_log:")[2].split(":", 1))
            key = keys.wallet_index(keys.partition_for(*owner), owner.app)
            day_loss = DayLoss()
            for entry in _entries(client, owner):
                pipe.zadd(key, dict.fromkeys(rows_of(owner, entry), 0))
                day_loss = day_loss.after(entry.change, entry.at)
            if day_loss.day:
                pipe.hset(keys.wallet(*owner), DAY_LOSS, msgspec.json.encode(day_loss))
            totals.add((keys.partition_for(*owner), owner.app))
        pipe.execute()
    for partition, app in totals:
        AdjustmentTotals(client).reconcile(partition, app, repair=True)


def _entries(client: Client, owner: Owner) -> Iterator[StoredEntry]:
    start = b"-"
    while entries := client.xrange(keys.wallet_stream(*owner), start, count=PAGE):
        for _, fields in entries:
            # A damaged entry has no time. Any audit that comes to its wallet reports it.
            with suppress(KeyError, msgspec.DecodeError):
                yield msgspec.json.decode(fields[b"e"], type=StoredEntry)
        start = b"(" + entries[-1][0]
