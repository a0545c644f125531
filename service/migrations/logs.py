"""Making sure that every log can be read, before the read models that came from it are deleted."""

from collections.abc import Iterator
from itertools import islice

from service.log.commits import EMPTY, Head
from service.migrations.progress import Progress
from service.settings import SetupError
from service.store import keys
from service.store.archive.blob_store import BlobStoreAway
from service.store.connection import StoreError
from service.store.events.feeds import Feeds
from service.store.events.streams import APP, Streams

_FAULTS_LISTED = 20
GO_ON_WITHOUT = (
    "To go on without them, run `vingtun migrate --skip-unreadable`. Their apps' books then answer "
    "503 until they can be read."
)


def every_head(feeds: Feeds) -> Iterator[tuple[str, Head]]:
    for partition in keys.PARTITIONS:
        for batch in feeds.all_tables(partition):
            yield from batch.items()


def require_readable_logs(streams: Streams, feeds: Feeds, progress: Progress) -> None:
    """Refuse unless each stream and each archive is as it was written. Only reads."""
    listed = []
    for table_id, error in islice(unreadable_logs(streams, feeds, progress), _FAULTS_LISTED):
        if isinstance(error, BlobStoreAway):
            raise SetupError(
                f"The store has archived tables, which the migration must read. {error} "
                + GO_ON_WITHOUT
            )
        listed.append(f"  {table_id}: {error}\n")
    if listed:
        more = " There may be more." * (len(listed) == _FAULTS_LISTED)
        raise SetupError(
            f"These logs cannot be read:\n\n{''.join(listed)}\n"
            f"Check VINGTUN_ARCHIVE_URL, or restore them from a backup.{more} {GO_ON_WITHOUT}"
        )


def unreadable_logs(
    streams: Streams, feeds: Feeds, progress: Progress
) -> Iterator[tuple[str, Exception]]:
    for table_id, head in every_head(feeds):
        try:
            if not streams.metadata(table_id, [APP])[0]:
                raise ValueError("Its metadata, which names its app, is missing.")
            if archived := streams.archive.log(table_id):
                archived.check()
            else:
                _check_stream(streams, table_id, head)
        except StoreError:
            raise
        except Exception as error:
            yield table_id, error
        progress.add(head.seq)


def _check_stream(streams: Streams, table_id: str, head: Head) -> None:
    reached = EMPTY
    for commit in streams.commits(table_id, 0, head.seq):
        if not commit.follows(reached) or commit.lines(table_id)[-1].hash != commit.hash:
            break
        reached = commit.head
    if reached != head:
        raise ValueError(f"Its hash chain breaks after event {reached.seq:,}.")
