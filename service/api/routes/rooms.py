"""Setting up, listing and joining rooms."""

from functools import partial
from typing import Any

from service.api.calls import Call
from service.api.endpoints import Routes
from service.api.replies import RoomSeat
from service.api.schemas import NewRoom, NewRoomSeat, load_options
from service.auth.apps import KeyRecord, PublicKey
from service.auth.credentials import PlayerToken
from service.players.wallet_state import Owner
from service.rooms.directory import Room, RoomList, RoomWish
from service.rooms.places import Holder
from service.rooms.previews import RoomTable
from service.rooms.records import RoomRecord
from service.rooms.wishes import Join
from service.rules.refusals import bad_field
from service.tables.access import held_seat
from service.tables.viewer import Viewer

routes = Routes("rooms", "Named kinds of table, which the service opens, fills, starts and closes.")


@routes.add("PUT", "/v1/rooms/{name}", reply=Room, body=NewRoom(), refusals=("limit_reached",))
def put_room(call: Call, name: str) -> Room:
    """Set a room up, or change it

    Needs an operator key. Tables keep the options that they were opened with. After a change of
    `game`, `options`, `bots` or the default buy-in they play on, and joins go to new ones. With
    `open: false` they close, each when its round ends.

    Unless `options` says false, the private game has `shuffle_every_round`, and the casino game has
    `joint_cut` if its other options allow that.
    """
    app, body = call.operator_key().app, call.body
    if body.get("name", name) != name:
        raise bad_field("name", "Must be the name in the path. A room cannot be renamed.")
    wish = RoomWish(
        game=body["game"],
        options=load_options(body),
        buy_in=body.get("buy_in", {}),
        bots=body.get("bots", 0),
        private=body.get("private", False),
        open=body.get("open", True),
        host_may_set=tuple(body.get("host_may_set", ())),
    )
    return call.service.directory.put(app, name, wish)


@routes.add("DELETE", "/v1/rooms/{name}", status=204)
def delete_room(call: Call, name: str) -> None:
    """Stop new joins

    Needs an operator key. Those who are seated play on, and a join still gives them their seats.
    """
    call.service.directory.remove(call.operator_key().app.name, name)


@routes.add("GET", "/v1/rooms", reply=RoomList, admits=(PlayerToken, PublicKey))
def list_rooms(call: Call) -> RoomList:
    """List the app's rooms

    Needs a key, a public key or a player token. Only a key sees private rooms.
    """
    return call.service.directory.listed(call.app, isinstance(call.caller, KeyRecord))


@routes.add(
    "GET", "/v1/rooms/{name}/tables/{table_id}", reply=RoomTable, admits=(PlayerToken, PublicKey)
)
def get_room_table(call: Call, name: str, table_id: str) -> RoomTable:
    """Look at a room's table before joining it

    Needs a key, a public key or a player token. It is 404 once the table takes no more joins.
    """
    return call.service.previews.of(call.app, name, table_id, isinstance(call.caller, KeyRecord))


@routes.add(
    "POST",
    "/v1/rooms/{name}/seats",
    status=201,
    unchanged="The player already had this seat. Nothing was bought.",
    reply=RoomSeat,
    body=NewRoomSeat(),
    admits=(PlayerToken,),
    refusals=(
        "player_not_seated",
        "insufficient_funds",
        "table_full",
        "table_closed",
        "room_closed",
        "already_seated",
        "seat_leaving",
        "limit_reached",
        "player_blocked",
        "loss_limit_reached",
    ),
)
def join_room(call: Call, name: str) -> tuple[RoomSeat, int]:
    """Join a room

    Needs a player token, or an operator key and `player_id`. Takes a seat at the fullest table that
    has one free and can play, or opens a table. Play starts by itself. A player token that has
    opened too many tables in this hour gets 429, unless a table that is open has a seat for it.

    A player has at most one seat in a room. A repeated join gives that one, or 409 if it asks for
    something else. If the seat waits alone and another table would play, the join moves it there
    with its chips, and answers 201 with a new token.
    """
    service, (app, player_id) = call.service, _joiner(call)
    asked = {field: value for field, value in call.body.items() if field != "player_id"}
    asked["options"] = partial(_hosts_options, call.body.get("options", {}))
    holder, by_operator = Holder(app, name, player_id), isinstance(call.caller, KeyRecord)
    joined = service.room_joiner.join(Join(holder, by_operator, call.idempotency_key(), **asked))
    if not by_operator:
        # A sign-out during this join may have missed the new seat, so its token is withheld.
        call.authenticate_again()
    view = service.reader.view(Viewer(joined.loaded, held_seat(joined.token, joined.loaded.table)))
    seat = RoomSeat(view.id, joined.seat, player_id, service.tokens.sign(joined.token), view)
    return seat, 201 if joined.new else 200


def _hosts_options(sent: dict[str, Any], room: RoomRecord) -> dict[str, Any]:
    return load_options({"game": room.game, "options": sent}, beneath=room.options)


def _joiner(call: Call) -> Owner:
    if isinstance(call.caller, PlayerToken):
        return call.player(call.body.get("player_id", "me"))
    call.operator_key()
    if "player_id" not in call.body:
        raise bad_field("player_id", "With an operator key, say who joins.")
    return call.player(call.body["player_id"])
