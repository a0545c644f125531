"""Turning a place into a seat, and freeing the place once that seat is gone or can never come."""

from contextlib import suppress
from functools import partial

from service import clock
from service.players.wallet_state import Owner
from service.players.wallets import Wallets
from service.rooms.places import Holder, Place, Places
from service.rooms.records import RoomRecord
from service.rules.actions import Cause, CreateTable, TakeSeat
from service.rules.games import find_game
from service.rules.refusals import Refusal
from service.store.events.deadlines import Deadlines
from service.store.events.references import References
from service.tables.buy_ins import BuyIns, Purchase
from service.tables.cache import Loaded, TableCache
from service.tables.presence import Presence, idle_lone_seat
from service.tables.writing import Command, Done, Writer
from service.telemetry.metrics import Metrics


class _BotSeated(Refusal):
    def __init__(self) -> None:
        super().__init__("already_seated", "Another join has seated this bot.")


class Seater:
    def __init__(
        self,
        places: Places,
        references: References,
        writer: Writer,
        cache: TableCache,
        buy_ins: BuyIns,
        wallets: Wallets,
        metrics: Metrics,
        presence: Presence,
        deadlines: Deadlines,
    ) -> None:
        self._places = places
        self._references = references
        self._writer = writer
        self._cache = cache
        self._buy_ins = buy_ins
        self._wallets = wallets
        self._metrics = metrics
        self._presence = presence
        self._deadlines = deadlines

    def seat(self, holder: Holder, room: RoomRecord, place: Place, name: str | None) -> Done:
        """Take a place's seat. Any number of requests may try, and the reference lands once."""
        self._places.confirm(holder, place)
        loaded = self._table(holder.app, room, place.table_id)
        reference = place.id if place.buy_in else None
        cause = Cause("operator", None, TakeSeat(holder.player_id, None, place.buy_in, reference))
        command = Command(lambda loaded, at: cause, None, place.id, name)
        if loaded.table.options.wallet:
            purchase = Purchase(Owner(holder.app, holder.player_id), place.table_id, place.buy_in)
            done = self._buy_ins.pay(purchase, command)
        else:
            done = self._writer.execute(place.table_id, command)
        self._metrics.room_seatings.inc()
        return done

    def give_up(self, holder: Holder, place: Place, retire_table: bool = False) -> None:
        """Free a place, and refund its debit, unless its seat has been taken."""
        self._wallets.give_up(Owner(holder.app, holder.player_id), place.table_id, place.id)
        self._release_if_over(holder, place, retire_table)

    def follow_up(self, holder: Holder, place_id: str) -> bool:
        """Deal with a place whose request has had its time. True while it is held."""
        place = self._places.of(holder)
        if place is None or place.id != place_id:
            return False
        fate = self._references.fate(place.table_id, place.id)
        if not (fate.pending or fate.over):
            self._call_timekeeper_if_overdue(place.table_id)
            return True
        self.give_up(holder, place)
        return self._places.of(holder) == place

    def settle(self, holder: Holder) -> None:
        """Free the player's place, if they have left its seat."""
        if place := self._places.of(holder):
            self._release_if_over(holder, place)

    def _call_timekeeper_if_overdue(self, table_id: str) -> None:
        """A table that was last written by an earlier release has no deadline for its lone seat."""
        loaded = self._cache.current(table_id)
        seat = idle_lone_seat(loaded.table)
        if seat and self._presence.is_overdue(loaded.table, seat):
            self._deadlines.reschedule(table_id, loaded.head, clock.now())

    def _release_if_over(self, holder: Holder, place: Place, retire_table: bool = False) -> None:
        fate = self._references.fate(place.table_id, place.id)
        if fate.over:
            self._references.confirm_over(place.table_id, place.id, fate)
            self._places.release(holder, place, retire_table)

    def _table(self, app: str, room: RoomRecord, table_id: str) -> Loaded:
        """A place's table, with its bots. Whoever reserved it first may not have got so far."""
        loaded = self._cache.find(table_id)
        if loaded is None:
            find_game(room.game, room.rules_version)
            action = CreateTable(room.game, room.options, room.sandbox)
            loaded = self._writer.create_in_room(table_id, app, action, room.name)
        for number in range(loaded.table.sittings + 1, room.bots + 1):
            command = Command(partial(_bot_seating, number), name=f"Bot {number}", answered=False)
            with suppress(_BotSeated):
                self._writer.execute(table_id, command)
        return loaded


def _bot_seating(number: int, loaded: Loaded, at: int) -> Cause:
    if loaded.table.sittings >= number:
        raise _BotSeated
    bot_id = f"bot_{loaded.table.id[-12:]}_{number}"
    return Cause("operator", None, TakeSeat(bot_id, bot="basic"))
