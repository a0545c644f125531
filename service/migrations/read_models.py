"""Replacing the earlier releases' read models by this one's."""

from itertools import islice

from service.books.runner import Runner
from service.books.stalled import Stall, Stalled
from service.migrations.progress import Progress
from service.migrations.scanning import delete_starting_with, keys_starting_with
from service.store import keys
from service.store.archive.logs import Archive
from service.store.connection import Client
from service.store.events.feeds import Feeds

_OLD = (
    *(keys.all_of(it, kind) for it in keys.PARTITIONS for kind in ("read1", "read2", "read3")),
    "vingtun:{apps}:broken_logs:",
    "vingtun:{apps}:deferred",
    "vingtun:{apps}:rebuilding",
)
_NEW = tuple(keys.all_of(partition, "books") for partition in keys.PARTITIONS)
# Few enough that the script which writes their rows ends well within a timeout.
_TABLES_AT_ONCE = 20


def has_old_read_models(client: Client) -> bool:
    return any(keys_starting_with(client, *_OLD))


def delete_old_read_models(client: Client) -> None:
    """This comes before the new ones are built, so that Redis need not have room for both."""
    if has_old_read_models(client):
        # If there are new ones too, the earlier release has run since a migration was cut short.
        # It may have archived tables that were half folded, so that work cannot be carried on.
        delete_starting_with(client, *_NEW)
        delete_starting_with(client, *_OLD)


def build_read_models(
    client: Client, archive: Archive, skipped: list[Stall], progress: Progress
) -> list[Stall]:
    """Fold every table, from wherever an earlier run left it. Gives those that stalled."""
    runner, feeds, stalled = Runner(client, archive), Feeds(client), Stalled(client)
    for stall in stalled.all():
        stalled.remove(stall)
    # A log that was cut short or altered may fold with no error, and give books that are wrong.
    for stall in skipped:
        stalled.add(stall)
    left_out = {stall.table_id for stall in skipped}
    for partition, end in zip(keys.PARTITIONS, feeds.ends(), strict=True):
        tables = (table for batch in feeds.all_tables(partition) for table in batch.items())
        while heads := dict(islice(tables, _TABLES_AT_ONCE)):
            runner.project([it for it in heads if it not in left_out])
            progress.add(sum(head.seq for head in heads.values()))
        runner.set_checkpoint(partition, end)
    return stalled.all()
