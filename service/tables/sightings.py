"""Telling the list of players, and their wallets, that someone sat down or played."""

from service.players.profiles import Players
from service.players.wallet_state import Owner
from service.players.wallets import SeatChips, Wallets
from service.store.events.follow_ups import Played, SatDown
from service.store.events.streams import Streams, name_field
from service.tables.player_seats import PlayerSeats


class Sightings:
    """Carries out those follow-ups, which may come in any order, or twice."""

    def __init__(
        self, players: Players, wallets: Wallets, seats: PlayerSeats, streams: Streams
    ) -> None:
        self._players = players
        self._wallets = wallets
        self._seats = seats
        self._streams = streams

    def sat_down(self, it: SatDown) -> None:
        owner = Owner(it.app, it.player_id)
        [name] = self._streams.metadata(it.table_id, [name_field(it.player_id)])
        noted = self._players.note_sighting(owner, it.at, False, name)
        # A block or a new name that came while they were being seated has missed this table.
        if noted.blocked:
            self._seats.remove_at(it.table_id, owner)
        if noted.name not in (None, name):
            self._seats.rename_at(it.table_id, owner)

    def played(self, it: Played) -> None:
        owner = Owner(it.app, it.player_id)
        noted = self._players.note_sighting(owner, it.at, True, None)
        if it.chips or noted.unranked:
            seat = SeatChips(it.table_id, it.at, *it.chips) if it.chips else None
            self._wallets.count_play(owner, seat)
