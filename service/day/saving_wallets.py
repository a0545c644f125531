"""Saving a period's wallet entries, and the wallets that they and the logs do not explain."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import msgspec

from service.day import folder as f
from service.day.reading import follow
from service.day.reconciling import Reconciliation
from service.day.remote import DownloadError, Query, Remote
from service.day.sittings import Sittings

_PAGE = 1000


class _Page(msgspec.Struct):
    entries: list[dict[str, Any]]
    next_cursor: str | None


def save_entries(
    remote: Remote, folder: Path, manifest: f.Manifest, progress: Callable[[int], None]
) -> None:
    """Goes on from any that an earlier run saved. `progress` is told how many there are so far."""
    path = folder / f.ENTRIES
    if path.exists():
        return
    count, since = _keep_what_is_whole(f.part_of(path))
    period = {"since": since or manifest.since, "until": manifest.until}
    with f.whole_or_not_at_all(path, "ab") as file:
        for lines in _pages(remote, "/v1/wallets/entries", period):
            file.writelines(lines)
            file.flush()
            progress(count := count + len(lines))


def _keep_what_is_whole(part: Path) -> tuple[int, str | None]:
    """Cut a part back to before its last time, which may have more entries.

    Gives how many are left, and that time.
    """
    if not part.exists():
        return 0, None
    last_time, kept, kept_bytes, read_bytes = None, 0, 0, 0
    with part.open("rb") as file, suppress(ValueError):
        for number, line in enumerate(file):
            if (at := f.read_entry(line).at) != last_time:
                last_time, kept, kept_bytes = at, number, read_bytes
            read_bytes += len(line)
    os.truncate(part, kept_bytes)
    return kept, last_time


def wallets_to_explain(
    folder: Path, table_ids: Iterable[str], wallets: Reconciliation
) -> list[str]:
    """The players whose entries, which `wallets` has, are not all matched in these logs."""
    for table_id in table_ids:
        # It is for `vingtun verify` to say what is wrong with a log.
        with (
            (folder / (table_id + f.LOG_SUFFIX)).open("rb") as log,
            suppress(ValueError, OverflowError, RecursionError),
        ):
            follow(log, Sittings(partial(wallets.add_move, table_id)).steps)
    return sorted({it.player_id for it in wallets.mismatches() if f.is_label(it.player_id)})


def save_edges(remote: Remote, folder: Path, player_ids: Iterable[str]) -> None:
    with f.whole_or_not_at_all(folder / f.EDGES) as file:
        for player_id in player_ids:
            # Reading a wallet credits any cash-out that is due, which the sweeper may not have.
            remote.json(wallet := f"/v1/players/{player_id}/wallet", dict)
            for lines in _pages(remote, f"{wallet}/entries", {}):
                file.writelines(lines)


def _pages(remote: Remote, path: str, query: Query) -> Iterator[list[bytes]]:
    """Each page's entries, as lines. They keep the fields that reconciling does not need."""
    cursor = None
    while True:
        page = remote.json(path, _Page, {**query, "cursor": cursor, "limit": _PAGE}, _check)
        yield [msgspec.json.encode(entry) + b"\n" for entry in page.entries]
        if (cursor := next_cursor(cursor, page.next_cursor)) is None:
            return


def _check(page: _Page) -> None:
    msgspec.convert(page.entries, list[f.WalletEntry])


def next_cursor(last: str | None, following: str | None) -> str | None:
    if following is not None and following == last:
        raise DownloadError("The service gives the same page over and over.")
    return following
