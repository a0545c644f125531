"""What clients ask of a table: one short method for each use case, which runs a command."""

import secrets
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from service.auth.credentials import Credential, forbidden, is_operator
from service.auth.tokens import InviteToken, SeatToken, Tokens
from service.log.commits import read_event
from service.players.limits import PlayerLimits
from service.players.wallet_state import Owner
from service.rules import actions as a
from service.rules.events import ChipsMoved, SeatTaken
from service.rules.refusals import Refusal, bad_field
from service.rules.terms import PLAYER
from service.store.events.streams import CREDIT_UNSET, IdempotencyKey, Streams
from service.tables.access import admit
from service.tables.buy_ins import BuyIns, Purchase
from service.tables.cache import Loaded, TableCache
from service.tables.commands import (
    Move,
    Seating,
    ToCause,
    TopUp,
    cause_of_move,
    cause_of_seating,
    cause_of_top_up,
)
from service.tables.removals import Removals
from service.tables.writing import Done, Writer

_CREDIT_UNSET = (
    "This table was created without `credit_limit`, so a seat could cash out chips that nobody "
    "paid for. Create one with `options.credit_limit` set to 0, or to null if debts are meant."
)


class SeatWish(NamedTuple):
    """The body of a request for a seat. Whatever is left out is None."""

    player_id: str | None = None
    name: str | None = None
    seat: int | None = None
    buy_in: int | None = None
    reference: str | None = None
    bot: str | None = None


class Seated(NamedTuple):
    """A seat that was taken, and its token. A bot's seat has none."""

    seat: int
    player_id: str
    token: str | None


class TableRequests:
    """The use cases that change a table for a client. Each checks the client's credential."""

    def __init__(
        self,
        writer: Writer,
        cache: TableCache,
        store: Streams,
        tokens: Tokens,
        buy_ins: BuyIns,
        removals: Removals,
        limits: PlayerLimits,
        top_up_limit: Callable[[str, str], int | None],
    ) -> None:
        """`top_up_limit` gives the largest buy-in of an app's room, if the room still exists."""
        self._writer = writer
        self._cache = cache
        self._store = store
        self._tokens = tokens
        self._buy_ins = buy_ins
        self._removals = removals
        self._limits = limits
        self._top_up_limit = top_up_limit

    def act(
        self, who: Credential, table_id: str, action: a.AnyAction, key: IdempotencyKey | None = None
    ) -> Done:
        if isinstance(action, a.BuyIn):
            return self._top_up(who, table_id, action, key)
        move = Move(table_id, who, action, idempotency_key=key)
        if isinstance(action, a.RemovePlayer) and is_operator(who):
            return self._removals.remove(move, action.player_id)
        return _admit_if_repeated(who, self._writer.execute(move, cause_of_move))

    def take_seat(
        self, who: Credential, table_id: str, wish: SeatWish, key: IdempotencyKey | None
    ) -> Seated:
        if not is_operator(who):
            wish = self._as_guest(who, table_id, wish)
        loaded = self._cache.cached(table_id)
        options = loaded.table.options
        if options.wallet and is_operator(who) and not (wish.player_id or wish.bot):
            admit(who, loaded)
            raise bad_field("player_id", "At a wallet table, say whose wallet the seat draws on.")
        player_id = wish.player_id or f"{'bot' if wish.bot else 'plr'}_{secrets.token_hex(8)}"
        amount = options.starting_chips if wish.buy_in is None else wish.buy_in
        action = a.TakeSeat(player_id, wish.seat, wish.buy_in, wish.reference, wish.bot)
        seating = Seating(
            table_id, who, action, idempotency_key=key, reference=wish.reference, name=wish.name
        )
        try:
            done = self._buy(loaded, amount, seating, self._cause_of_seating)
        except Refusal as refusal:
            self._refuse_if_conflict(refusal, table_id, wish.player_id, amount)
            raise
        taken = read_event(done.lines[0].body)
        assert isinstance(taken, SeatTaken)
        # A bot's token would show its cards to whoever held it.
        token = None if taken.bot else self._seat_token(done, taken.player_id)
        return Seated(taken.seat, taken.player_id, token)

    def reissue_token(
        self, who: Credential, table_id: str, player_id: str, key: IdempotencyKey | None
    ) -> str:
        return self._seat_token(self.act(who, table_id, a.ReissueToken(player_id), key), player_id)

    def open_invite(self, who: Credential, table_id: str, key: IdempotencyKey | None) -> str:
        done = self.act(who, table_id, a.OpenInvite(), key)
        return self._tokens.sign(InviteToken(table_id, done.lines[0].seq))

    def _top_up(
        self, who: Credential, table_id: str, action: a.BuyIn, key: IdempotencyKey | None
    ) -> Done:
        loaded = self._cache.cached(table_id)
        own = isinstance(who, SeatToken) and who.player_id == action.player_id
        if not (is_operator(who) or (own and loaded.table.options.wallet)):
            # This will be refused. The command carries no reference, so that the refusal cannot
            # tell the caller which references have been used.
            return self._writer.execute(Move(table_id, who, action), cause_of_move)
        room = loaded.names.room
        most = self._top_up_limit(loaded.app, room) if own and room else None
        top_up = TopUp(table_id, who, action, most, idempotency_key=key, reference=action.reference)
        try:
            return self._buy(loaded, action.amount, top_up, cause_of_top_up)
        except Refusal as refusal:
            self._refuse_if_conflict(refusal, table_id, action.player_id, action.amount)
            raise

    def _buy(
        self, loaded: Loaded, amount: int, command: Purchase, to_cause: ToCause[Purchase]
    ) -> Done:
        """Run a command that may buy chips. At a wallet table they are paid for first."""
        wallet, owner = loaded.table.options.wallet, Owner(loaded.app, command.action.player_id)
        to_cause = self._unless_blocked(owner, to_cause)
        if (wallet and amount) or command.reference:
            # The append reports a used reference even if the cause refuses the caller. So refuse
            # a stranger here, who could otherwise probe for references.
            admit(command.who, loaded)
        if command.reference and self._credit_is_unset(loaded):
            raise bad_field("reference", _CREDIT_UNSET)
        if wallet and amount:
            done = self._buy_ins.execute(owner, amount, command, to_cause)
        elif wallet:
            # Here only a debit's id is a reference. The rules refuse one that has no buy-in.
            done = self._writer.execute(replace(command, reference=None), to_cause)
        else:
            done = self._writer.execute(command, to_cause)
        return _admit_if_repeated(command.who, done)

    def _unless_blocked(self, owner: Owner, to_cause: ToCause[Purchase]) -> ToCause[Purchase]:
        """The cause refuses a blocked player, so a repeat of a buy-in that landed still says so."""

        def checked(command: Purchase, loaded: Loaded, at: int) -> a.Cause:
            cause = to_cause(command, loaded, at)
            if refusal := self._limits.of(owner).block():
                raise refusal
            return cause

        return checked

    def _cause_of_seating(self, seating: Seating, loaded: Loaded, at: int) -> a.Cause:
        cause = cause_of_seating(seating, loaded, at)
        if isinstance(seating.who, SeatToken):
            self._removals.refuse_if_removed(seating.who, loaded.head.seq)
        return cause

    def _credit_is_unset(self, loaded: Loaded) -> bool:
        unlimited = loaded.table.options.credit_limit is None
        return unlimited and any(self._store.metadata(loaded.table.id, [CREDIT_UNSET]))

    def _refuse_if_conflict(
        self, refusal: Refusal, table_id: str, player_id: str | None, amount: int
    ) -> None:
        """Raise `reference_conflict` if a duplicate reference was used for a different buy-in.

        A client takes `duplicate_reference` to mean that its chips are at the table.
        """
        seq = refusal.facts.get("seq")
        if refusal.code != "duplicate_reference" or not isinstance(seq, int):
            return
        [commit] = self._store.commits_at([(table_id, seq)])
        first = read_event(commit.bodies[seq - commit.first_seq])
        if not (
            isinstance(first, ChipsMoved)
            and first.amount == amount
            and (player_id is None or first.payee == PLAYER + player_id)
        ):
            detail = f"Event {seq} used this reference for another player or amount. Nothing moved."
            raise Refusal("reference_conflict", detail, seq=seq) from None

    def _as_guest(self, who: Credential, table_id: str, wish: SeatWish) -> SeatWish:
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


def _admit_if_repeated(who: Credential, done: Done) -> Done:
    """Check the credential of a repeat, which is answered whatever its cause says now.

    A seat's token may have been reissued since the first request. An invite is not checked: a guest
    whose reply was lost must still get the seat's token, even if the invite has ended.
    """
    if done.repeated and not isinstance(who, InviteToken):
        admit(who, done.loaded)
    return done
