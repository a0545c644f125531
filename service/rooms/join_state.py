"""All that a join must know before it reserves a place, read in one round trip."""

from typing import NamedTuple

from service.players.limits import LIMIT_FIELDS, StoredLimits
from service.players.listing import NAME
from service.players.wallet_streams import WALLET_FIELDS, StoredWallet
from service.rooms.listings import Listing, Stack, read_listing
from service.rooms.places import Holder
from service.rooms.records import RoomRecord, read_room
from service.rooms.table_limit import this_hours_key
from service.store import keys
from service.store.connection import Client


class JoinState(NamedTuple):
    """A room's settings, and what is known of a player who joins it."""

    room: RoomRecord | None
    name: str | None
    wallet: StoredWallet
    tables_opened: int
    limits: StoredLimits
    stack: Stack | None
    # That of the table which the join names, if it names one.
    listing: Listing | None
    # The last 100 tables that the player has left while others stayed.
    tables_left: frozenset[str]


def read_join_state(client: Client, holder: Holder, table_id: str | None) -> JoinState:
    owner, pipe = holder.owner, client.pipeline(transaction=False)
    pipe.hget(keys.rooms(holder.app), holder.room)
    pipe.hmget(keys.player(*owner), NAME, *LIMIT_FIELDS)
    pipe.hmget(keys.wallet(*owner), WALLET_FIELDS)
    pipe.get(this_hours_key(owner))
    pipe.get(keys.room_move(*holder))
    pipe.hget(keys.room_tables(holder.app, holder.room), table_id or "")
    pipe.lrange(keys.room_tables_left(*holder), 0, -1)
    room, (name, *limits), wallet, tables_opened, stack, listing, left = pipe.execute()
    return JoinState(
        read_room(room) if room else None,
        name.decode() if name else None,
        StoredWallet.parse(wallet),
        int(tables_opened or 0),
        StoredLimits.parse(limits),
        Stack.parse(stack.decode()) if stack else None,
        read_listing(listing) if listing else None,
        frozenset(it.decode() for it in left),
    )
