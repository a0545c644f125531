"""The game that a host chooses for a friends' table, within what the room allows."""

from collections.abc import Sequence
from typing import Any

import msgspec
from msgspec import Struct, structs

from service.log.decoding import decoder
from service.rooms.records import RoomRecord, least_playable
from service.rules import engine
from service.rules.actions import CreateTable
from service.rules.games import read_options
from service.rules.options import Options
from service.rules.refusals import bad_field

BOTS = "bots"


class HostsGame(Struct, frozen=True, forbid_unknown_fields=True):
    """What a friends' table has in place of its room's settings."""

    rules_version: int
    options: dict[str, Any]
    bots: int

    def text(self) -> str:
        return msgspec.json.encode(self).decode()


read_hosts_game = decoder(HostsGame, "a host's game")


def check_table(options: Options, bots: int) -> None:
    """Refuse what no table of a room may have, whether an operator or a host chose it."""
    for name in ("decision_seconds", "unseat_after_seconds"):
        if not getattr(options, name):
            raise bad_field(f"options.{name}", "A room needs it, or one player could hold a table.")
    if bots and options.wallet:
        raise bad_field(BOTS, "Must be 0 with `wallet`, since a bot has no wallet.")
    if bots >= options.max_seats:
        raise bad_field(BOTS, f"Must be below max_seats, {options.max_seats}, to leave a seat.")


def check_host_may_set(names: Sequence[str], options: Options) -> None:
    known = (*options.__struct_fields__, BOTS)
    for number, name in enumerate(names):
        if name not in known:
            raise bad_field(f"host_may_set.{number}", f"Must be one of: {', '.join(known)}.")
        if name == BOTS and options.wallet and "wallet" not in names:
            raise bad_field(f"host_may_set.{number}", "No bot can sit at a `wallet` table.")


def check_may_set(room: RoomRecord, options: dict[str, Any], bots: int | None) -> None:
    asked = {name: f"options.{name}" for name in options} | ({} if bots is None else {BOTS: BOTS})
    for name, field in asked.items():
        if name not in room.host_may_set:
            allowed = ", ".join(room.host_may_set) or "nothing"
            raise bad_field(field, f"Not in `host_may_set`. This room lets a host set {allowed}.")


def hosts_game(room: RoomRecord, chosen: dict[str, Any], bots: int | None) -> HostsGame | None:
    """The room's game with a host's choices, or None if they change nothing.

    The choices are laid over every option of the room's, its safeguards among them. So one that
    cannot go with a safeguard is refused, and never turns it off.
    """
    check_may_set(room, chosen, bots)
    bots = room.bots if bots is None else bots
    asked = room.options | chosen
    options = read_options(room.game, asked)
    check_table(options, bots)
    made = engine.create(CreateTable(room.game, asked, room.sandbox))
    chips, allowed = options.starting_chips, room.buy_in
    if not allowed.min <= chips <= allowed.max:
        detail = f"Must be from {allowed.min:,} to {allowed.max:,}, the room's range of buy-ins."
        raise bad_field("options.starting_chips", detail)
    if chips < least_playable(options.min_stake, options.credit_limit):
        raise bad_field("options.min_stake", f"The table's buy-in of {chips:,} must cover it.")
    game = HostsGame(made.rules_version, made.options, bots)
    usual = read_options(room.game, room.options)
    return None if (options, bots) == (usual, room.bots) else game


def as_hosted(room: RoomRecord, game: HostsGame | None) -> RoomRecord:
    """The room's settings as they apply at one table."""
    if game is None:
        return room
    hosted = structs.replace(room, **structs.asdict(game))
    least = max(room.buy_in.min, hosted.least_playable)
    buy_in = structs.replace(room.buy_in, min=least, default=game.options["starting_chips"])
    return structs.replace(hosted, buy_in=buy_in)
