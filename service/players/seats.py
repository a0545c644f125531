"""Finding the tables at which a player has a seat, however far behind the projector is."""

from service.books.models.lobby import Listing
from service.books.reading import ReadModels
from service.players.wallet_state import Owner
from service.store import keys
from service.store.connection import Client
from service.store.events.deadlines import Deadlines
from service.store.events.feeds import Feeds
from service.store.events.streams import Streams


class SeatFinder:
    """The lobby's list of a player's tables, and a search of those that it has yet to take in."""

    def __init__(self, client: Client, streams: Streams, read_models: ReadModels) -> None:
        self._client = client
        self._streams = streams
        self._read_models = read_models
        self._feeds = Feeds(client)
        self._deadlines = Deadlines(client)

    def candidates(self, owner: Owner) -> list[str]:
        """Each of the app's tables at which the player is seated now, and perhaps some others."""
        # In this order, so that a seat which is projected meanwhile is in one or the other.
        unprojected = self._streams.may_have_seated(owner.player_id, self._unprojected())
        apps = zip(unprojected, self._streams.apps_of(unprojected), strict=True)
        return sorted({table for table, app in apps if app == owner.app} | self._listed(owner))

    def _unprojected(self) -> list[str]:
        if self._read_models.rebuilding():
            return list(self._deadlines.open_tables())
        found: list[str] = []
        for partition, changes in self._feeds.since(self._read_models.checkpoints()).items():
            whole = not (changes.gap or changes.more)
            found += changes.tables if whole else self._deadlines.open_tables([partition])
        return found

    def _listed(self, owner: Owner) -> set[str]:
        listing = Listing(player_id=owner.player_id)
        pipe = self._client.pipeline(transaction=False)
        for partition in keys.PARTITIONS:
            pipe.zrange(listing.key(partition, owner.app), 0, -1)
        return {place.decode().partition(".")[2] for places in pipe.execute() for place in places}
