"""Verifying and summing many logs, on every core."""

import gc
import os
import signal
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from functools import partial
from multiprocessing import parent_process
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread
from typing import BinaryIO, NamedTuple

import msgspec
from msgspec import Struct

from service.audit.report import LogReport
from service.audit.verify import verify
from service.day.figures import FigureCount, Figures
from service.day.luck import Luck, LuckCount
from service.day.reading import Days, follow
from service.day.sittings import Move, Sittings
from service.log.ndjson import lines_of
from service.log.receipts import Receipt, parse_key

# Short logs go to a process together, up to about a tenth of a second's work.
_BATCH_BYTES = 2**20


class LogFile(NamedTuple):
    """A log to check, with the receipts of any earlier copies that it should agree with."""

    path: Path
    size: int
    receipts: Sequence[Receipt] = ()


class _Played(Struct, tag=True, array_like=True):
    day: str
    player_id: str


class _Moved(Struct, tag=True, array_like=True):
    move: Move


_read_note = msgspec.json.Decoder(_Played | _Moved).decode


class Checked(Struct):
    """What came of one log. It has a `report` or, if the file could not be read, an `error`."""

    file: LogFile
    report: LogReport | None = None
    error: str = ""
    sums: dict[str, tuple[Figures, Figures]] = {}
    luck: Luck | None = None
    # A log may have any number of players and moves, so they come back in a temporary file.
    notes: Path | None = None

    def read_notes(self) -> Iterator[Move | tuple[str, str]]:
        """Each move, and each day and person who played on it. They can be read once."""
        assert self.notes is not None
        with self.notes.open("rb") as file:
            for note in map(_read_note, file):
                yield note.move if isinstance(note, _Moved) else (note.day, note.player_id)
        self.notes.unlink()


@contextmanager
def checking(
    files: Sequence[LogFile], keys: Sequence[str], days: Days
) -> Iterator[Iterator[Checked]]:
    """Start on the logs. Their results come longest first, so that no core is left with one."""
    batches = list(_batches(files))
    with TemporaryDirectory(prefix="vingtun-") as scratch:
        pool = ProcessPoolExecutor(max(1, min(_cores(), len(batches))), initializer=_begin)
        try:
            results = pool.map(partial(_check_all, Path(scratch), keys, days), batches)
            yield (checked for batch in results for checked in batch)
        finally:
            pool.shutdown(cancel_futures=True)


def _cores() -> int:
    # A Mac cannot say which cores this process may use.
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _begin() -> None:
    # Ctrl-C ends this process at once, and with no traceback.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    Thread(target=_end_with_parent, daemon=True).start()
    gc.freeze()


def _end_with_parent() -> None:
    """If that is killed, this process would otherwise wait for more work for ever."""
    parent = parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)


def _batches(files: Sequence[LogFile]) -> Iterator[list[LogFile]]:
    batch, size = list[LogFile](), 0
    for file in sorted(files, key=lambda it: (-it.size, it.path)):
        batch.append(file)
        if (size := size + file.size) >= _BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _check_all(
    scratch: Path, keys: Sequence[str], days: Days, batch: list[LogFile]
) -> list[Checked]:
    results, pinned = [], list(map(parse_key, keys))
    for file in batch:
        try:
            with file.path.open("rb", buffering=2**17) as log:
                checked = Checked(file, report := verify(lines_of(log), file.receipts, pinned))
                if report.fault is None:
                    log.seek(0)
                    _sum(log, days, scratch / file.path.name, checked)
        except (OSError, msgspec.DecodeError) as error:
            checked = Checked(file, error=str(error))
        results.append(checked)
    return results


def _sum(log: BinaryIO, days: Days, notes: Path, checked: Checked) -> None:
    with notes.open("wb") as file:

        def note(it: _Played | _Moved) -> None:
            file.write(msgspec.json.encode(it) + b"\n")

        figures, luck = FigureCount(days, lambda *it: note(_Played(*it))), LuckCount(days)
        follow(log, figures.steps, luck.steps, Sittings(lambda move: note(_Moved(move))).steps)
    checked.sums, checked.luck, checked.notes = dict(figures.sums), luck.luck, notes
