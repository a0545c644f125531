"""What a device keeps in its store. These forms must stay readable by later releases."""

import json
import secrets
from collections.abc import Callable
from typing import TypeVar

from vingtun_client.proof.faults import Json
from vingtun_client.proof.signatures import Pen
from vingtun_client.stores import Store

_MOST_TABLES = 50
_MOST_CASES = 5

_T = TypeVar("_T")


class Record:
    """One JSON object in a store."""

    def __init__(self, store: Store, *name: str | None) -> None:
        self._store, self._name = store, json.dumps(name)

    def change(self, edit: Callable[[Json], _T]) -> _T:
        """Edits the object in place, atomically, and gives what `edit` returns."""
        results: list[_T] = []

        def rewrite(text: str | None) -> str:
            kept = json.loads(text or "{}")
            results.append(edit(kept))
            return json.dumps(kept, separators=(",", ":"))

        self._store.update(self._name, rewrite)
        return results[-1]

    def read(self) -> Json:
        return self.change(lambda kept: kept)


class PlayerRecord:
    """What is kept for one player of one service, or for its watchers.

    The `seed` of the player's key is in one record with their answers, so that both are lost
    together: a key that outlived them could answer a prompt twice. The record also has the `pins`,
    which are the house's keys as first seen, and for each of the latest `tables`:

    - `first` and `last`, the receipts of event 1 and of the latest view, and any `disputed` ones;
    - the latest `answer`, and as `floor` its prompt's id;
    - the `share` behind the latest pledge.
    """

    def __init__(self, store: Store, url: str, player_id: str | None) -> None:
        self._own = Record(store, url, "player", player_id)
        self._trusted = trusted_keys(store, url)
        self._evidence = Record(store, url, "evidence", player_id)

    def pen(self) -> Pen:
        return self._own.change(_pen_in)

    def keys(self, first_seen: Callable[[], list[str]]) -> list[str]:
        """The house's keys that are trusted."""
        if not (pins := self._own.read().get("pins")):
            seen = first_seen()
            pins = self._own.change(lambda kept: kept.setdefault("pins", seen) if seen else [])
        return list(dict.fromkeys([*pins, *self._trusted.read().get("keys", [])]))

    def table(self, table_id: str) -> Json:
        kept: Json = self._own.read().get("tables", {}).get(table_id, {})
        return kept

    def change_table(self, table_id: str, edit: Callable[[Json], _T]) -> _T:
        return self._own.change(lambda kept: edit(_table_in(kept, table_id)))

    def sign_at_table(self, table_id: str, edit: Callable[[Json, Pen], _T]) -> _T:
        return self._own.change(lambda kept: edit(_table_in(kept, table_id), _pen_in(kept)))

    def keep_evidence(self, evidence: Json) -> None:
        def add(kept: Json) -> None:
            # The first stays, so that a house cannot push it out with lesser lies.
            cases = [*kept.get("cases", []), evidence]
            kept["cases"] = cases[:1] + cases[1:][1 - _MOST_CASES :]

        self._evidence.change(add)


def trusted_keys(store: Store, url: str) -> Record:
    """The house's `keys` that the user has chosen to trust."""
    return Record(store, url, "trusted")


def _pen_in(kept: Json) -> Pen:
    return Pen(kept.setdefault("seed", secrets.token_hex(32)))


def _table_in(kept: Json, table_id: str) -> Json:
    tables = kept.setdefault("tables", {})
    table: Json = tables.pop(table_id, {})
    tables[table_id] = table
    for oldest in list(tables)[:-_MOST_TABLES]:
        del tables[oldest]
    return table
