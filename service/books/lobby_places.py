"""Finding the places of a page of the lobby, newest first, across the partitions."""

from collections.abc import Iterator
from importlib.resources import files
from itertools import islice

from service import clock
from service.books.models.lobby import Listing, place_of, table_at
from service.store import keys
from service.store.connection import Client
from service.store.events.lifetimes import Lifetimes
from service.store.ranges import Period, sortable

_LOBBY = files(__package__).joinpath("lobby.lua").read_bytes()
_CHECKED_AT_ONCE = 200


def newest_places(
    client: Client, app: str, listing: Listing, period: Period, before: str | None, count: int
) -> list[str]:
    """The first places before `before` of a listing's tables that were open in a period.

    Those made in the period are a range of the listing. Those still open from earlier come last.
    """
    low, high = sortable(period.since), min(sortable(period.until), before or "~")
    pipe = client.pipeline(transaction=False)
    for partition in keys.PARTITIONS:
        names = [each.key(partition, app) for each in listing.by_status()]
        pipe.execute_command("EVAL", _LOBBY, len(names), *names, f"({high}", f"[{low}", count)
    made = {place.decode() for places in pipe.execute() for place in places}
    found = sorted(made, reverse=True)[:count]
    if len(found) < count and 0 < period.since <= clock.now():
        earlier = (place_of(*it) for it in Lifetimes(client).open_at(app, period.since))
        candidates = sorted((place for place in earlier if place < high), reverse=True)
        found += islice(_listed(client, app, listing, iter(candidates)), count - len(found))
    return found


def _listed(client: Client, app: str, listing: Listing, places: Iterator[str]) -> Iterator[str]:
    """Those of some places that a listing has."""
    listings = listing.by_status()
    while batch := list(islice(places, _CHECKED_AT_ONCE)):
        pipe = client.pipeline(transaction=False)
        for place in batch:
            names = [each.key(keys.partition_of(table_at(place)), app) for each in listings]
            pipe.execute_command("EVAL", _LOBBY, len(names), *names, f"[{place}", f"[{place}", 1)
        yield from (place for place, found in zip(batch, pipe.execute(), strict=True) if found)
