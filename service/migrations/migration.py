"""The migration, step by step.

All that can refuse it comes before the first change. The version changes last, and every step
before that is safe to repeat, so it may be killed anywhere and run again.
"""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from service.books.reading import ReadModels
from service.books.runner import obstacle_of
from service.books.segments import Segments
from service.books.stalled import Stall
from service.migrations import records
from service.migrations.audit_indexes import build_audit_indexes
from service.migrations.logs import (
    GO_ON_WITHOUT,
    every_head,
    require_readable_logs,
    unreadable_logs,
)
from service.migrations.old_processes import OldProcesses
from service.migrations.past_audits import list_past_audits
from service.migrations.players import list_players
from service.migrations.progress import Progress, Say
from service.migrations.read_models import (
    build_read_models,
    delete_old_read_models,
    has_old_read_models,
)
from service.migrations.scanning import every_master
from service.migrations.secret import adopt_keys, check_secret
from service.settings import Settings, SetupError
from service.store import keys
from service.store.archive.logs import Archive
from service.store.connection import OutOfMemory, connect
from service.store.coordination.leases import Leases
from service.store.durability import Durability
from service.store.events.feeds import Feeds
from service.store.events.streams import APP, Streams
from service.store.losses import Losses
from service.store.memory import fullness
from service.store.probing import fault_of
from service.store.version import VERSION, StoreVersion

# The new read models take the place of the old, and may be a little larger.
_FULLEST = 0.9
# The earlier releases' `rebuild` and `migrate` hold the lease of this name too.
_LEASE = "rebuild"
_LEASE_RETRY_SECONDS = 0.5
# Redis decides ten times a second whether to rewrite its file.
_REWRITE_BEGUN_SECONDS = 0.3


class Overrides(NamedTuple):
    """The checks that the operator has chosen to go without."""

    ignore_connections: bool = False
    skip_unreadable: bool = False
    secret_lost: bool = False


class Migration:
    """The move of one store to this release's version. It tells its progress through `say`."""

    def __init__(self, settings: Settings, say: Say, overrides: Overrides) -> None:
        self._settings = settings
        self._say = say
        self._overrides = overrides
        self._client = connect(settings.require_redis_url())
        self._version = StoreVersion(self._client)
        self._archive = Archive(self._client, settings.archive)
        self._feeds = Feeds(self._client)

    def run(self) -> list[Stall]:
        """Migrate the store if it is an older one. Gives the tables that could not be folded."""
        stalls = []
        if self._version.is_older():
            with self._alone():
                # The migration that was waited for may have done it all.
                stalls = self._migrate() if self._version.is_older() else []
        self._version.require()
        return stalls

    def _migrate(self) -> list[Stall]:
        client, overrides = self._client, self._overrides
        self._say(f"Migrating the store from version {self._version.read()} to {VERSION}.")
        queue = connect(self._settings.require_queue_url())
        if fault := fault_of(queue, "rq:probe"):
            raise SetupError(f"VINGTUN_QUEUE_URL cannot be used. {fault}")
        old_processes = OldProcesses(client, queue, self._say, overrides.ignore_connections)
        old_processes.require_none()
        self._require_room()
        signing_keys = [] if overrides.secret_lost else check_secret(client, self._settings)
        events = sum(head.seq for _, head in every_head(self._feeds))
        skipped = self._check_logs(events)

        try:
            stalls = self._replace_read_models(events, skipped)
            build_audit_indexes(client, self._archive)
            list_past_audits(client)
            records.reset_guest_counts(client)
            read_models = ReadModels(client, Segments(client, self._archive))
            records.schedule_lone_seats(client, read_models)
            progress = Progress(self._say, "Listing the players", events)
            unread = {stall.table_id for stall in stalls}
            list_players(client, Streams(client, self._archive), read_models, unread, progress)
            records.delete_archive_queue(queue)
            adopt_keys(client, signing_keys)
        except OutOfMemory:
            raise SetupError(
                "Redis ran out of memory. Raise its `maxmemory`, and run `vingtun migrate` again."
            ) from None

        old_processes.require_none()
        if has_old_read_models(client):
            raise SetupError("An earlier release ran meanwhile. Run `vingtun migrate` again.")
        self._finish()
        return stalls

    def _require_room(self) -> None:
        if (share := max(map(fullness, every_master(self._client)))) > _FULLEST:
            raise SetupError(
                f"Redis is {share:.0%} full, and a migration needs {1 - _FULLEST:.0%} free. Raise "
                "its `maxmemory`, or run the earlier release's `vingtun archive`. Then run "
                "`vingtun migrate`."
            )

    def _check_logs(self, events: int) -> list[Stall]:
        """Refuse a log that cannot be read, or else give those that are to be skipped."""
        streams = Streams(self._client, self._archive)
        progress = Progress(self._say, "Checking the logs", events)
        if not self._overrides.skip_unreadable:
            require_readable_logs(streams, self._feeds, progress)
            return []
        return [
            Stall(app, table_id, obstacle_of(error))
            for table_id, error in unreadable_logs(streams, self._feeds, progress)
            for app in streams.metadata(table_id, [APP])
            if app
        ]

    def _replace_read_models(self, events: int, skipped: list[Stall]) -> list[Stall]:
        self._say("Deleting the old read models.")
        delete_old_read_models(self._client)
        progress = Progress(self._say, "Building the read models", events)
        stalls = build_read_models(self._client, self._archive, skipped, progress)
        if stalls and not self._overrides.skip_unreadable:
            raise SetupError(
                f"Tables that could not be read: {len(stalls):,}, such as {stalls[0].table_id} "
                f"({stalls[0].obstacle}). Put that right, and run `vingtun migrate` again. "
                + GO_ON_WITHOUT
            )
        return stalls

    def _finish(self) -> None:
        """Set the version, and only now record which server holds the store.

        A restart looks like a restore, which voids the rounds in hand, if Redis has rewritten its
        file since that record was last written. So much writing is likely to make it do so.
        """
        wait_replicas, accept_loss = self._settings.wait_replicas, self._settings.accept_data_loss
        with Durability(self._client, wait_replicas, accept_loss).of_any_write():
            self._version.mark_migrated()
        time.sleep(_REWRITE_BEGUN_SECONDS)
        for partition in keys.PARTITIONS:
            Losses(self._client).check(partition)

    @contextmanager
    def _alone(self) -> Iterator[None]:
        """Hold the lease, after waiting for another migration to end or a killed one's to lapse."""
        told = False
        while True:
            with Leases(self._client).running(_LEASE) as ours:
                if ours:
                    yield
                    return
            if not told:
                self._say("Waiting for another migration or rebuild. A dead one takes 10 s.")
            told = True
            time.sleep(_LEASE_RETRY_SECONDS)
