"""What a join asks for, and whether a room or a seat can give that."""

from collections.abc import Callable
from typing import Any, NamedTuple

from service.rooms.hosts import HostsGame, hosts_game
from service.rooms.listings import Listing
from service.rooms.places import Holder, Place
from service.rooms.records import RoomRecord
from service.rules.refusals import Refusal, bad_field
from service.rules.state import Seat, Table
from service.store.events.streams import IdempotencyKey

_GO_BACK = "To go back to that seat, send only `resume_only: true`."


def _no_options(room: RoomRecord) -> dict[str, Any]:
    return {}


class Join(NamedTuple):
    """A request to join a room. The fields with defaults are those of its body."""

    holder: Holder
    by_operator: bool
    idempotency_key: IdempotencyKey | None
    name: str | None = None
    buy_in: int | None = None
    resume_only: bool = False
    move_only: bool = False
    new_table: bool = False
    table_id: str | None = None
    # Gives the host's options, which can be validated only once the room's game is known.
    options: Callable[[RoomRecord], dict[str, Any]] = _no_options
    bots: int | None = None

    @property
    def is_matched(self) -> bool:
        """Whether it leaves the choice of table to the room."""
        return not (self.new_table or self.table_id)

    def game(self, room: RoomRecord) -> HostsGame | None:
        """The host's game, if this join opens a table with one."""
        return hosts_game(room, self.options(room), self.bots) if self.new_table else None


def admitting(join: Join, room: RoomRecord | None, moving: bool) -> RoomRecord:
    """The room, unless this request may seat nobody there, even at a place that is reserved.

    A player whom the operator has seated in a private room may move within it.
    """
    if room is None or (room.private and not (join.by_operator or moving)):
        raise Refusal("not_found", "There is no such room. GET /v1/rooms lists them.")
    if join.resume_only:
        raise not_seated()
    if not room.open:
        raise _room_closed()
    return room


def not_seated() -> Refusal:
    return Refusal("player_not_seated", "The player has no seat in this room.")


def check_buy_in(join: Join, room: RoomRecord) -> None:
    if join.buy_in is None:
        return
    if not (join.by_operator or room.wallet):
        raise bad_field("buy_in", "A player chooses it only where it comes from a wallet.")
    if not room.buy_in.min <= join.buy_in <= room.buy_in.max:
        raise bad_field("buy_in", f"Must be from {room.buy_in.min:,} to {room.buy_in.max:,}.")


def is_table_asked_for(
    join: Join, room: RoomRecord | None, place: Place, listing: Listing | None
) -> bool:
    """With `new_table`, that is a friends' table which this player opened with the same choices."""
    if not join.new_table:
        return join.table_id in (None, place.table_id)
    if not (room and listing) or listing.matched or room.edition != place.edition:
        return False
    game = join.game(room)
    same_game = listing.game == (game.text() if game else None)
    return same_game and listing.host in (None, join.holder.player_id)


def check_seat_stays(join: Join, room: RoomRecord | None, table: Table, seat: Seat) -> None:
    """Refuse to answer a join with a seat that is about to go, unless it asks only for that."""
    if join.resume_only:
        return
    if room and not room.open:
        raise _room_closed(f" The player's table closes when its round ends. {_GO_BACK}")
    if seat.leaving or table.closing:
        detail = f"The player's seat at {table.id} goes when its round ends. Join again then."
        raise Refusal("seat_leaving", f"{detail} {_GO_BACK}")


def seated_elsewhere(place: Place) -> Refusal:
    detail = f"The player has a seat at {place.table_id}, and may have only one in a room."
    return Refusal("already_seated", f"{detail} Leave it, and join again. {_GO_BACK}")


def _room_closed(more: str = "") -> Refusal:
    return Refusal("room_closed", f"This room is closed for now. Try again later.{more}")
