"""Reporting the progress of reads, so that a layer above can pace the long ones."""

from collections.abc import Callable
from typing import Any

# Is given the number of rows fetched since its last call. It may wait, or raise.
OnProgress = Callable[[int], None]

# No script is among these: scripts go in batches that carry other requests' moves too.
_PAGED_COMMANDS = {
    *("XRANGE", "XREVRANGE", "HSCAN", "SSCAN", "ZSCAN", "ZRANGE", "ZREVRANGE"),
    *("ZRANGEBYLEX", "ZREVRANGEBYLEX", "ZRANGEBYSCORE", "ZREVRANGEBYSCORE"),
}


def ignore(rows: int) -> None:
    """The `OnProgress` of reads that nothing paces."""


def report_pages(client: Any, on_progress: OnProgress) -> None:
    """Call `on_progress` with the rows fetched, after each round trip that reads a range or scans.

    The connection is back in its pool by then, so `on_progress` may wait.
    """
    run_command, new_pipeline = client.execute_command, client.pipeline

    def execute_command(name: str, *arguments: Any, **options: Any) -> Any:
        reply = run_command(name, *arguments, **options)
        if name in _PAGED_COMMANDS:
            on_progress(_rows(reply))
        return reply

    def pipeline(*arguments: Any, **options: Any) -> Any:
        return _reporting(new_pipeline(*arguments, **options), on_progress)

    client.execute_command, client.pipeline = execute_command, pipeline


def _reporting(pipe: Any, on_progress: OnProgress) -> Any:
    add_command, run_all = pipe.execute_command, pipe.execute
    paged = False

    def execute_command(name: str, *arguments: Any, **options: Any) -> Any:
        nonlocal paged
        paged = paged or name in _PAGED_COMMANDS
        return add_command(name, *arguments, **options)

    def execute(*arguments: Any, **options: Any) -> Any:
        replies = run_all(*arguments, **options)
        if paged:
            on_progress(sum(map(_rows, replies)))
        return replies

    pipe.execute_command, pipe.execute = execute_command, execute
    return pipe


def _rows(reply: object) -> int:
    match reply:
        case (int(), list() | dict() as scanned):
            return len(scanned)
        case list():
            return len(reply)
    return 0
