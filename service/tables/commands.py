"""What clients ask of tables, turned into commands."""

import secrets
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import NamedTuple

from service.auth.credentials import Credential, forbidden, is_operator
from service.auth.tokens import InviteToken, SeatToken, Tokens
from service.log.commits import read_event
from service.players.wallet_state import Owner
from service.rooms.records import Rooms
from service.rules import actions as a
from service.rules.events import ChipsMoved, Event, SeatTaken
from service.rules.refusals import Refusal, bad_field
from service.rules.terms import PLAYER
from service.store.events.streams import CREDIT_UNSET, IdempotencyKey, Streams
from service.tables import causes
from service.tables.access import admit
from service.tables.buy_ins import BuyIns, Purchase
from service.tables.cache import Loaded, TableCache
from service.tables.removals import Removals
from service.tables.writing import Command, Done, Writer

_CREDIT_UNSET = (
    "This table was created without `credit_limit`, so a seat could cash out chips that nobody "
    "paid for. Create one with `options.credit_limit` set to 0, or to null if debts are meant."
)


class Seating(NamedTuple):
    """A request for a seat. Whatever is left out is None."""

    player_id: str | None = None
    name: str | None = None
    seat: int | None = None
    buy_in: int | None = None
    reference: str | None = None
    bot: str | None = None


class Seated(NamedTuple):
    seat: int
    player_id: str
    token: str | None


class Commands:
    def __init__(
        self,
        writer: Writer,
        cache: TableCache,
        store: Streams,
        tokens: Tokens,
        buy_ins: BuyIns,
        rooms: Rooms,
        removals: Removals,
    ) -> None:
        self._writer = writer
        self._cache = cache
        self._store = store
        self._tokens = tokens
        self._buy_ins = buy_ins
        self._rooms = rooms
        self._removals = removals

    def act(
        self,
        who: Credential,
        table_id: str,
        action: a.AnyAction,
        idempotency_key: IdempotencyKey | None = None,
    ) -> Done:
        if isinstance(action, a.BuyIn):
            return self._buy_in(who, table_id, action, idempotency_key)
        if isinstance(action, a.RemovePlayer) and is_operator(who):
            return self._removals.remove(who, table_id, action, idempotency_key)
        return self._execute(
            who, table_id, Command(partial(causes.of_action, who, action), idempotency_key)
        )

    def take_seat(
        self, who: Credential, table_id: str, wish: Seating, idempotency_key: IdempotencyKey | None
    ) -> Seated:
        if not is_operator(who):
            wish = self._as_guest(who, table_id, wish)
        loaded = self._cache.cached(table_id)
        player_id = wish.player_id or f"{'bot' if wish.bot else 'plr'}_{secrets.token_hex(8)}"

        def command_with(reference: str | None) -> Command:
            action = a.TakeSeat(player_id, wish.seat, wish.buy_in, reference, wish.bot)
            cause = partial(self._seating, who, action)
            return Command(cause, idempotency_key, reference, wish.name)

        options = loaded.table.options
        amount = options.starting_chips if wish.buy_in is None else wish.buy_in
        if options.wallet and is_operator(who) and not (wish.player_id or wish.bot):
            admit(who, loaded)
            raise bad_field("player_id", "At a wallet table, say whose wallet the seat draws on.")
        purchase = Purchase(Owner(loaded.app, player_id), table_id, amount)
        with self._telling_conflicts(table_id, wish.player_id, amount):
            done = self._purchase(who, purchase, wish.reference, idempotency_key, command_with)
        taken = read_event(done.lines[0].body)
        assert isinstance(taken, SeatTaken)
        # A bot's token would show its cards to whoever held it.
        token = None if taken.bot else self._seat_token(done, taken.player_id)
        return Seated(taken.seat, taken.player_id, token)

    def reissue_token(
        self, who: Credential, table_id: str, player_id: str, idempotency_key: IdempotencyKey | None
    ) -> str:
        done = self.act(who, table_id, a.ReissueToken(player_id), idempotency_key)
        return self._seat_token(done, player_id)

    def open_invite(
        self, who: Credential, table_id: str, idempotency_key: IdempotencyKey | None
    ) -> str:
        done = self.act(who, table_id, a.OpenInvite(), idempotency_key)
        return self._tokens.sign(InviteToken(table_id, done.lines[0].seq))

    def _seating(self, who: Credential, action: a.TakeSeat, loaded: Loaded, at: int) -> a.Cause:
        cause = causes.of_seating(who, action, loaded, at)
        if isinstance(who, SeatToken):
            self._removals.refuse_if_removed(who, loaded.head.seq)
        return cause

    def _buy_in(
        self, who: Credential, table_id: str, action: a.BuyIn, key: IdempotencyKey | None
    ) -> Done:
        loaded = self._cache.cached(table_id)
        own = isinstance(who, SeatToken) and who.player_id == action.player_id
        if not (is_operator(who) or (own and loaded.table.options.wallet)):
            # With no reference, it learns nothing of those that were used. The cause refuses it.
            return self._execute(who, table_id, Command(partial(causes.of_action, who, action)))
        room = self._rooms.get(loaded.app, loaded.names.room) if own and loaded.names.room else None

        def command_with(reference: str | None) -> Command:
            bought = a.BuyIn(action.player_id, action.amount, reference)
            most = room.buy_in.max if room else None
            return Command(partial(causes.of_buy_in, who, bought, most), key, reference)

        purchase = Purchase(Owner(loaded.app, action.player_id), table_id, action.amount)
        with self._telling_conflicts(table_id, action.player_id, action.amount):
            return self._purchase(who, purchase, action.reference, key, command_with)

    def _purchase(
        self,
        who: Credential,
        purchase: Purchase,
        reference: str | None,
        idempotency_key: IdempotencyKey | None,
        command_with: Callable[[str | None], Command],
    ) -> Done:
        """Run a command that may buy chips. At a wallet table they are paid for first."""
        loaded = self._cache.cached(purchase.table_id)
        paid = loaded.table.options.wallet and purchase.amount
        if paid or reference:
            # Redis checks a reference whatever the cause said, so a stranger must not get so far.
            admit(who, loaded)
        if reference and self._credit_is_unset(loaded):
            raise bad_field("reference", _CREDIT_UNSET)
        if not paid:
            command = command_with(reference)
            if loaded.table.options.wallet:
                # Its references are debits' ids. The rules refuse one that comes with no buy-in.
                command = command._replace(reference=None)
            return self._execute(who, purchase.table_id, command)
        done = self._buy_ins.execute(purchase, reference, idempotency_key, command_with)
        admit(who, done.loaded)
        return done

    def _credit_is_unset(self, loaded: Loaded) -> bool:
        unlimited = loaded.table.options.credit_limit is None
        return unlimited and any(self._store.metadata(loaded.table.id, [CREDIT_UNSET]))

    @contextmanager
    def _telling_conflicts(
        self, table_id: str, player_id: str | None, amount: int
    ) -> Iterator[None]:
        """Keep `duplicate_reference`, which means that the chips are there, for the same buy-in."""
        try:
            yield
        except Refusal as refusal:
            seq = refusal.facts.get("seq")
            if refusal.code != "duplicate_reference" or not isinstance(seq, int):
                raise
            [commit] = self._store.commits_at([(table_id, seq)])
            first = read_event(commit.bodies[seq - commit.first_seq])
            if _is_buy_in_of(first, player_id, amount):
                raise
            detail = f"Event {seq} used this reference for another player or amount. Nothing moved."
            raise Refusal("reference_conflict", detail, seq=seq) from None

    def _execute(self, who: Credential, table_id: str, command: Command) -> Done:
        done = self._writer.execute(table_id, command)
        # A repeat skips the cause, and its token may have been reissued since. A guest whose reply
        # was lost must still get the seat's token, though the invite has ended meanwhile.
        if not isinstance(who, InviteToken):
            admit(who, done.loaded)
        return done

    def _as_guest(self, who: Credential, table_id: str, wish: Seating) -> Seating:
        """The part of a seating that a guest may choose.

        A guest chooses a name and a seat. One who is coming back keeps their `player_id`.
        """
        if not isinstance(who, InviteToken | SeatToken):
            admit(who, self._cache.cached(table_id))
            raise forbidden("Taking a seat needs an operator key or an invite token.")
        for field in ("player_id", "buy_in", "reference", "bot"):
            if getattr(wish, field) is not None:
                raise bad_field(field, "Only an operator key may set this.")
        return wish if isinstance(who, InviteToken) else wish._replace(player_id=who.player_id)

    def _seat_token(self, done: Done, player_id: str) -> str:
        return self._tokens.sign(SeatToken(done.loaded.table.id, player_id, done.lines[0].seq))


def _is_buy_in_of(event: Event, player_id: str | None, amount: int) -> bool:
    if not isinstance(event, ChipsMoved) or event.amount != amount:
        return False
    return player_id is None or event.payee == PLAYER + player_id
