"""Turning a place into a seat, and freeing the place afterwards."""

from contextlib import suppress
from dataclasses import dataclass

from service import clock
from service.players.wallet_streams import StoredWallet
from service.players.wallets import Wallets
from service.rooms.closing import Closer
from service.rooms.listings import Stack
from service.rooms.places import Holder, Place, Places, Verdict
from service.rooms.records import RoomRecord
from service.rules.actions import Cause, CreateTable, TakeSeat
from service.rules.games import find_game
from service.rules.refusals import Refusal
from service.store.events.deadlines import Deadlines
from service.store.events.references import References, ReferenceState
from service.store.events.streams import Streams, reference_field
from service.tables.buy_ins import BuyIns
from service.tables.cache import Loaded, TableCache
from service.tables.commands import Command, Order, cause_of_order
from service.tables.presence import Presence, idle_lone_seat
from service.tables.writing import Done, Writer
from service.telemetry.metrics import Metrics


@dataclass(frozen=True)
class _SeatBot(Command):
    number: int


class _BotSeated(Refusal):
    def __init__(self) -> None:
        super().__init__("already_seated", "Another join has seated this bot.")


class Seater:
    """Takes the seat of a place, and frees a place whose seat was left or never taken."""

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
        streams: Streams,
        closer: Closer,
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
        self._streams = streams
        self._closer = closer

    def seat(
        self,
        holder: Holder,
        room: RoomRecord,
        place: Place,
        name: str | None,
        read_earlier: StoredWallet | None,
    ) -> Done:
        """Pay for a place's seat and take it. If several requests try, only one succeeds.

        See `Wallets.debit` for `read_earlier`.
        """
        self._places.confirm(holder, place)
        loaded = self._table(holder.app, room, place.table_id)
        action = TakeSeat(holder.player_id, None, place.buy_in, place.id if place.buy_in else None)
        order = Order(place.table_id, action, reference=place.id, name=name)
        if loaded.table.options.wallet:
            done = self._buy_ins.pay(
                holder.owner, place.buy_in, order, cause_of_order, read_earlier
            )
        else:
            done = self._writer.execute(order, cause_of_order)
        self._metrics.room_seatings.inc()
        return done

    def give_up(self, holder: Holder, place: Place, verdict: Verdict = "") -> None:
        """Free a place, and refund its debit, unless its seat has been taken."""
        self._wallets.give_up(holder.owner, place.table_id, place.id)
        self._release_if_over(holder, place, verdict)

    def follow_up(self, holder: Holder, place_id: str) -> bool:
        """Free a place whose join never finished, or whose seat was left. True if still held."""
        place = self._places.of(holder)
        if place is None or place.id != place_id:
            return False
        state = self._references.state(place.table_id, place.id)
        if not (state.pending or state.over):
            self._closer.close_if_room_is_closed(holder.app, holder.room, place.table_id)
            self._call_timekeeper_if_overdue(place.table_id)
            return True
        self.give_up(holder, place)
        return self._places.of(holder) == place

    def settle(self, holder: Holder) -> None:
        """Free the player's place, if they have left its seat."""
        if place := self._places.of(holder):
            self._release_if_over(holder, place)

    def _call_timekeeper_if_overdue(self, table_id: str) -> None:
        """Bring a table's deadline forward, in case the stored one leaves out its lone seat."""
        loaded = self._cache.current(table_id)
        seat = idle_lone_seat(loaded.table)
        if seat and self._presence.is_overdue(loaded.table, seat):
            self._deadlines.make_due(table_id, loaded.head, clock.now())

    def _release_if_over(self, holder: Holder, place: Place, verdict: Verdict = "") -> None:
        state = self._references.state(place.table_id, place.id)
        if state.over:
            self._references.confirm_over(place.table_id, place.id, state)
            sat = state.sitting is not None
            self._places.release(holder, place, verdict, sat, self._stack(place, state))

    def _stack(self, place: Place, state: ReferenceState) -> Stack | None:
        """What the player left with, if they left in order to move."""
        table_id, noted = place.table_id, [reference_field(place.move_reference)]
        if state.cashed_out is None or not any(self._streams.metadata(table_id, noted)):
            return None
        wallet = bool(self._cache.cached(table_id).table.options.wallet)
        return Stack(table_id, place.id, state.cashed_out, wallet)

    def _table(self, app: str, room: RoomRecord, table_id: str) -> Loaded:
        """A place's table. Any join creates it and seats its bots, if no other has done so yet."""
        loaded = self._cache.find(table_id)
        if loaded is None:
            find_game(room.game, room.rules_version)
            action = CreateTable(room.game, room.options, room.sandbox)
            loaded = self._writer.create_in_room(table_id, app, action, room.name)
        for number in range(loaded.table.sittings + 1, room.bots + 1):
            command = _SeatBot(table_id, number, name=f"Bot {number}", wait_for_replicas=False)
            with suppress(_BotSeated):
                self._writer.execute(command, _cause_of_bot)
        return loaded


def _cause_of_bot(command: _SeatBot, loaded: Loaded, at: int) -> Cause:
    if loaded.table.sittings >= command.number:
        raise _BotSeated
    bot_id = f"bot_{loaded.table.id[-12:]}_{command.number}"
    return Cause("operator", None, TakeSeat(bot_id, bot="basic"))
