"""Saving one table's signed log, unless the folder has it already."""

import os
from functools import partial
from pathlib import Path

import requests

from service.day import folder as f
from service.day.remote import NotYet, Remote
from service.log.commits import Head


def save_log(remote: Remote, folder: Path, table_id: str, seq: int | None) -> Head:
    """Gives the saved log's head. `seq` is the table's latest, if that is known."""
    path = folder / (table_id + f.LOG_SUFFIX)
    signature = f.signature_of(path) if path.exists() else None
    is_this_tables = signature and signature.key.signed(table_id, signature.receipt)
    earlier = signature.receipt.head if signature and is_this_tables else None
    if earlier and (earlier.seq == seq or (seq is None and _is_closed(path))):
        return earlier
    try:
        return remote.get(
            f"/v1/tables/{table_id}/log", {"signed": "true"}, partial(_write, path, earlier)
        )
    finally:
        f.part_of(path).unlink(missing_ok=True)


def _is_closed(path: Path) -> bool:
    return b'"type":"table_closed"' in f.last_lines(path)[0]


def _write(path: Path, earlier: Head | None, response: requests.Response) -> Head:
    with f.whole_or_not_at_all(path) as file:
        for chunk in response.iter_content(2**16):
            file.write(chunk)
        file.flush()
        # A proxy may end an answer cleanly when the service stopped half way.
        if not (signature := f.signature_of(f.part_of(path))):
            raise NotYet(f"The log {path.name} came without its signature.")
        if earlier and not _holds(f.part_of(path), earlier):
            # The house has signed two histories, and the earlier file is the only proof of it.
            os.replace(path, path.with_suffix(f".{earlier.hash[:16]}{f.SUPERSEDED_SUFFIX}"))
    return signature.receipt.head


def _holds(path: Path, head: Head) -> bool:
    digest = head.hash.encode()
    return any(digest in line for line in f.lines_in(path))
