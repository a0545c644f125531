"""Listing the audits that were stored when one could be found only by its id."""

from contextlib import suppress

import msgspec
from msgspec import Struct

from service.migrations.scanning import keys_starting_with
from service.store import keys
from service.store.connection import Client
from service.store.finished_audits import FinishedAudits, place_of


class _Audit(Struct):
    status: str
    created_at: str


class _Record(Struct):
    id: str
    app: str
    audit: _Audit


def list_past_audits(client: Client) -> None:
    """Safe to repeat. An unfinished audit is listed when it finishes."""
    finished = FinishedAudits(client)
    for key in keys_starting_with(client, keys.audit("")):
        # One that has just expired, or is damaged, cannot be read by its id either.
        with suppress(msgspec.DecodeError):
            record = msgspec.json.decode(client.get(key) or b"", type=_Record)
            if record.audit.status == "finished":
                finished.add(record.app, place_of(record.audit.created_at, record.id))
