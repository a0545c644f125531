"""Doing one thing at every table where a player sits: ending tokens, unseating or renaming."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from service.players.profiles import Players
from service.players.seats import SeatFinder
from service.players.wallet_state import Owner
from service.rules.actions import Cause, ReissueToken, RemovePlayer
from service.rules.refusals import Refusal
from service.rules.state import Seat
from service.store.events.follow_ups import TokenEnded
from service.store.events.streams import IdempotencyKey, Streams
from service.tables.cache import Loaded, TableCache
from service.tables.commands import Command
from service.tables.writing import Writer


@dataclass(frozen=True)
class _AtSeat(Command):
    player_id: str


class _NoSeat(Refusal):
    def __init__(self) -> None:
        super().__init__("player_not_seated", "The player has no seat here.")


class PlayerSeats:
    """Acts at a player's seats in the operator's name. Each act is safe to repeat."""

    def __init__(
        self,
        players: Players,
        finder: SeatFinder,
        writer: Writer,
        cache: TableCache,
        streams: Streams,
    ) -> None:
        self._players = players
        self._finder = finder
        self._writer = writer
        self._cache = cache
        self._streams = streams

    def tables(self, owner: Owner) -> list[str]:
        """Those at which the player has a seat now."""
        found = []

        def look(table_id: str) -> None:
            if self._cache.current(table_id).table.seat_of(owner.player_id):
                found.append(table_id)

        self._at_each(owner, look)
        return found

    def end_tokens(self, ended: TokenEnded) -> None:
        """A seat's token is ended by a reissue whose new token goes to nobody."""

        def end(table_id: str) -> None:
            # However often the sweeper has to try, it reissues once at each table.
            once = IdempotencyKey(f"{ended.request_id}:{table_id}", "-")
            with suppress(_NoSeat):
                command = _AtSeat(table_id, ended.player_id, idempotency_key=once)
                self._writer.execute(command, _cause_of_ending)

        self._at_each(Owner(ended.app, ended.player_id), end)

    def remove(self, owner: Owner) -> None:
        self._at_each(owner, lambda table_id: self.remove_at(table_id, owner))

    def remove_at(self, table_id: str, owner: Owner) -> None:
        with suppress(_NoSeat):
            self._writer.execute(_AtSeat(table_id, owner.player_id), _cause_of_removal)

    def rename(self, owner: Owner) -> None:
        self._at_each(owner, lambda table_id: self.rename_at(table_id, owner))

    def rename_at(self, table_id: str, owner: Owner) -> None:
        """Give a seat in a room its player's name. Elsewhere, whoever seats them names them."""
        loaded = self._cache.current(table_id)
        if not (loaded.names.room and loaded.table.seat_of(owner.player_id)):
            return
        shown = loaded.names.players.get(owner.player_id)
        # Read again after each write, in case the name was changed or erased meanwhile.
        while (name := self._players.name(owner)) != shown:
            self._streams.set_name(table_id, owner.player_id, name)
            shown = name

    def _at_each(self, owner: Owner, act: Callable[[str], None]) -> None:
        """Act at every table, even if one refuses. The first refusal is raised last."""
        refusals = []
        for table_id in self._finder.candidates(owner):
            try:
                act(table_id)
            except Refusal as refusal:
                # The lobby can list a table that Redis has lost.
                if refusal.code != "not_found":
                    refusals.append(refusal)
        if refusals:
            raise refusals[0]


def _seat(command: _AtSeat, loaded: Loaded) -> Seat:
    if seat := loaded.table.seat_of(command.player_id):
        return seat
    raise _NoSeat


def _cause_of_ending(command: _AtSeat, loaded: Loaded, at: int) -> Cause:
    if _seat(command, loaded).bot:
        raise _NoSeat
    return Cause("operator", None, ReissueToken(command.player_id))


def _cause_of_removal(command: _AtSeat, loaded: Loaded, at: int) -> Cause:
    if _seat(command, loaded).leaving:
        raise _NoSeat
    return Cause("operator", None, RemovePlayer(command.player_id))
