"""Downloading a period into a folder, from wherever an earlier run stopped.

The order matters while people play. Entries come first, so each cash-out among them is in the logs.
The wallets of whatever is then unmatched come last, so they have each buy-in of the logs.
"""

import fcntl
import os
from collections.abc import Collection, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Protocol

import msgspec
from msgspec import Struct

from service.day import folder as f
from service.day.reading import Days
from service.day.reconciling import Reconciliation
from service.day.remote import DownloadError, NotFound, NotYet, Remote
from service.day.saving_logs import save_log
from service.day.saving_wallets import next_cursor, save_edges, save_entries, wallets_to_explain
from service.rules.instants import to_instant, to_millis
from service.rules.terms import Label, RoomName

# An entry is stamped just before it is written, so a day is whole only a little after its end.
_SETTLING_MILLIS = 60_000
_PAGE = 200


class Progress(Protocol):
    """Shows how far a download is."""

    def count(self, what: str, so_far: int) -> None:
        """For a step whose length is not known."""

    def each(self, what: str, items: Collection[str]) -> Iterable[str]:
        """The items, as they are worked through."""


class _Key(Struct):
    app: Label


class _SigningKeys(Struct):
    keys: list[str]


class _Table(Struct, gc=False):
    id: f.TableId
    room: RoomName | None
    seq: int


class _Lobby(Struct):
    tables: list[_Table]
    next_cursor: str | None
    up_to_date: bool


def download(remote: Remote, days: Days, folder: Path, progress: Progress) -> f.Manifest:
    manifest = _new_manifest(remote, days)
    folder.mkdir(parents=True, exist_ok=True)
    with _alone_in(folder) as descriptor:
        _take_over(folder, manifest)
        save_entries(
            remote, folder, manifest, lambda count: progress.count("Wallet entries", count)
        )
        with closing(Reconciliation(manifest)) as wallets:
            wallets.add_entries(map(f.read_entry, f.lines_in(folder / f.ENTRIES)))
            _save_logs(remote, folder, manifest, wallets.tables_named(), progress)
            unexplained = wallets_to_explain(
                folder, progress.each("Matching", manifest.logs), wallets
            )
        save_edges(remote, folder, progress.each("Wallets at the edges", unexplained))
        if manifest.whole_days:
            report = remote.json("/v1/reports/daily", dict, days._asdict())
            with f.whole_or_not_at_all(folder / f.DAILY_REPORT) as file:
                file.write(msgspec.json.encode(report) + b"\n")
        manifest.digests = {name: f.digest_of(folder / name) for name in manifest.other_files}
        manifest.finished = True
        # The other files' names must be on the disk before the one that says they are all there.
        os.fsync(descriptor)
        f.write_manifest(folder, manifest)
    return manifest


def _new_manifest(remote: Remote, days: Days) -> f.Manifest:
    app = remote.json("/v1/keys/me", _Key).app
    keys = remote.json("/v1/signing-keys", _SigningKeys).keys
    assert remote.time is not None
    if remote.time < to_millis(days.since):
        raise DownloadError(
            f"The period has not begun. At the service it is {to_instant(remote.time)}."
        )
    return f.Manifest(
        url=remote.url,
        app=app,
        signing_keys=keys,
        since=days.since,
        until=days.until,
        began_at=to_instant(remote.time),
        whole_days=remote.time >= to_millis(days.until) + _SETTLING_MILLIS,
    )


@contextmanager
def _alone_in(folder: Path) -> Iterator[int]:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise DownloadError("Another download is writing to this folder.") from None
        yield descriptor
    finally:
        os.close(descriptor)


def _take_over(folder: Path, manifest: f.Manifest) -> None:
    """Mark the folder as an unfinished download, unless it holds anything else."""
    try:
        earlier = f.read_manifest(folder)
    except msgspec.DecodeError as error:
        raise DownloadError(f"The folder's {f.MANIFEST} cannot be read: {error}.") from None
    if earlier:
        _require_same(earlier, manifest)
        # Keep them on the list, so that a table which the service stops listing is not lost.
        manifest.logs = earlier.logs
    elif {it.name for it in folder.glob("[!.]*")} - {f.MANIFEST + f.PART_SUFFIX}:
        raise DownloadError("The folder has files that are no download's. Give a new or empty one.")
    if earlier and (earlier.finished or not earlier.whole_days):
        (folder / f.ENTRIES).unlink(missing_ok=True)
        f.part_of(folder / f.ENTRIES).unlink(missing_ok=True)
    f.write_manifest(folder, manifest)


def _require_same(earlier: f.Manifest, new: f.Manifest) -> None:
    if (earlier.url, earlier.app) != (new.url, new.app):
        held = f"is of the app {earlier.app} at {earlier.url}"
    elif set(earlier.signing_keys).isdisjoint(new.signing_keys):
        held = "is of another service at this address, with other signing keys"
    elif (earlier.since, earlier.until) != (new.since, new.until):
        held = f"is of --since {earlier.since} --until {earlier.until}"
    else:
        return
    raise DownloadError(f"The download in this folder {held}. Give another folder.")


def _save_logs(
    remote: Remote, folder: Path, manifest: f.Manifest, named: list[str], progress: Progress
) -> None:
    """Those of the tables that were open in the period, or that its entries name."""
    listed = {it.id: it for it in _lobby(remote, manifest, progress)}
    for table_id in progress.each("Logs", sorted({*listed, *named, *manifest.logs})):
        if table := listed.get(table_id):
            head = save_log(remote, folder, table_id, table.seq)
            manifest.logs[table_id] = f.SavedLog(str(head), table.room)
            continue
        # A debit may be for a table that was never opened.
        with suppress(NotFound):
            head, saved = save_log(remote, folder, table_id, None), manifest.logs.get(table_id)
            manifest.logs[table_id] = f.SavedLog(str(head), saved.room if saved else None)


def _lobby(remote: Remote, manifest: f.Manifest, progress: Progress) -> Iterator[_Table]:
    period, cursor, count = {"since": manifest.since, "until": manifest.until}, None, 0
    while True:
        query = {**period, "cursor": cursor, "limit": _PAGE}
        page = remote.json("/v1/tables", _Lobby, query, _require_up_to_date)
        progress.count("Tables", count := count + len(page.tables))
        yield from page.tables
        if (cursor := next_cursor(cursor, page.next_cursor)) is None:
            return


def _require_up_to_date(page: _Lobby) -> None:
    if not page.up_to_date:
        raise NotYet("The service's list of tables is behind, or lacks one that it cannot read.")
