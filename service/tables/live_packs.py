"""Going through the packs in play at every open table, to retire them or seal them again."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

from service.auth.sealing import Sealer
from service.rules.actions import Cause, RetirePack
from service.rules.seeds import MissingSeed
from service.store.connection import StoreError
from service.store.events.deadlines import Deadlines
from service.store.events.streams import Streams, seed_field
from service.tables.cache import Loaded, TableCache
from service.tables.commands import Command
from service.tables.timekeeping import NothingDue
from service.tables.writing import Writer

# Each table that needed something, what came of it, and whether that went well.
Sweep = Iterator[tuple[str, str, bool]]

_NO_SECRET = "Its pack was sealed under a secret that is not in VINGTUN_OLD_SECRET_KEYS."


@dataclass(frozen=True)
class _RetirePacks(Command):
    shuffles: set[int]


class LivePacks:
    """Retires, or seals again, the unrevealed pack of every open table."""

    def __init__(
        self,
        deadlines: Deadlines,
        streams: Streams,
        cache: TableCache,
        writer: Writer,
        sealer: Sealer,
    ) -> None:
        self._deadlines = deadlines
        self._streams = streams
        self._cache = cache
        self._writer = writer
        self._sealer = sealer

    def retire(self, app: str | None, dry_run: bool) -> Sweep:
        return self._sweep(partial(self._retire, app, dry_run))

    def reseal(self) -> Sweep:
        return self._sweep(self._reseal)

    def _sweep(self, visit: Callable[[Loaded], str | None]) -> Sweep:
        for table_id in self._deadlines.open_tables():
            try:
                if outcome := visit(self._cache.current(table_id)):
                    yield table_id, outcome, True
            except StoreError:
                raise
            except MissingSeed:
                yield table_id, _NO_SECRET, False
            except Exception as error:
                yield table_id, f"It failed, and the others go on: {error}", False

    def _retire(self, app: str | None, dry_run: bool, found: Loaded) -> str | None:
        suspect = {pack.shuffle for pack in found.table.unrevealed()}
        if not suspect or app not in (None, found.app):
            return None
        if dry_run:
            return f"Round {found.table.round} is in hand." if found.table.in_round else "No round."
        try:
            command = _RetirePacks(found.table.id, suspect)
            lines = self._writer.execute(command, _cause_of_retiring).lines
        except NothingDue:
            return None
        voided = [line.body.round for line in lines if line.body.type == "round_voided"]
        return f"Retired, and round {voided[0]} voided." if voided else "Retired."

    def _reseal(self, loaded: Loaded) -> str | None:
        table = loaded.table
        shuffles = [pack.shuffle for pack in table.unrevealed()]
        if not shuffles:
            return None
        if loaded.lacks_a_seed:
            raise MissingSeed
        fields = list(map(seed_field, shuffles))
        stored = zip(fields, self._streams.metadata(table.id, fields), strict=True)
        stale = {name: it for name, it in stored if it and self._sealer.is_stale(it)}
        for name, sealed in stale.items():
            self._streams.update_metadata(table.id, {name: self._sealer.reseal(sealed)})
        return "Sealed again." if stale else None


def _cause_of_retiring(command: _RetirePacks, loaded: Loaded, at: int) -> Cause:
    if not any(pack.shuffle in command.shuffles for pack in loaded.table.unrevealed()):
        # Play has moved on to a new pack meanwhile.
        raise NothingDue
    return Cause("operator", None, RetirePack())
