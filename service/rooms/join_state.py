"""All that a join must know before it reserves a place, read in one round trip."""

from typing import NamedTuple

from service.players.listing import NAME
from service.players.wallet_streams import WALLET_FIELDS, StoredWallet
from service.rooms.places import Holder
from service.rooms.records import RoomRecord, read_room
from service.rooms.table_limit import this_hours_key
from service.store import keys
from service.store.connection import Client


class JoinState(NamedTuple):
    """A room's settings, and the name, wallet and count of opened tables of a player who joins."""

    room: RoomRecord | None
    name: str | None
    wallet: StoredWallet
    tables_opened: int


def read_join_state(client: Client, holder: Holder) -> JoinState:
    owner, pipe = holder.owner, client.pipeline(transaction=False)
    pipe.hget(keys.rooms(holder.app), holder.room)
    pipe.hget(keys.player(*owner), NAME)
    pipe.hmget(keys.wallet(*owner), WALLET_FIELDS)
    pipe.get(this_hours_key(owner))
    room, name, wallet, tables_opened = pipe.execute()
    return JoinState(
        read_room(room) if room else None,
        name.decode() if name else None,
        StoredWallet.parse(wallet),
        int(tables_opened or 0),
    )
