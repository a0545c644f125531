"""A player's limits: a block, and the most that they may lose in a day. Each change is kept."""

from collections.abc import Sequence
from importlib.resources import files
from typing import Literal, NamedTuple

import msgspec
from msgspec import Struct

from service import clock
from service.auth.credentials import forbidden
from service.log.decoding import decoder
from service.players.wallet_state import DayLoss, Owner
from service.rules.instants import to_instant
from service.rules.refusals import Refusal
from service.rules.seating import check_player_id
from service.rules.terms import Instant
from service.store import keys
from service.store.connection import Client
from service.store.coordination.locks import busy
from service.store.durability import Durability
from service.store.events.batching import BatchedCommands
from service.store.events.follow_ups import Blocked, member
from service.store.events.streams import DAY_MILLIS

# Fields of a player's hash. The script that debits a wallet reads them too.
LIMIT_FIELDS = ("blocked_until", "daily_loss_limit")
MOST_OWN_CHANGES_A_DAY = 100
_SET = files(__package__).joinpath("set_limits.lua").read_bytes()
_ATTEMPTS = 50


class Limits(Struct):
    """Until `blocked_until`, which may have passed, the player can take no seat and buy no chips.
    `daily_loss_limit` bounds a UTC day's debits, less its cash-outs and refunds. Null is none."""

    blocked_until: Instant | None
    daily_loss_limit: int | None


class StoredLimits(NamedTuple):
    """A player's limits, with the time in milliseconds."""

    blocked_until: int | None = None
    daily_loss_limit: int | None = None

    @classmethod
    def parse(cls, fields: Sequence[bytes | None]) -> "StoredLimits":
        return cls(*(None if it is None else int(it) for it in fields))

    def shown(self) -> Limits:
        until = self.blocked_until
        return Limits(None if until is None else to_instant(until), self.daily_loss_limit)

    def block(self) -> Refusal | None:
        """The refusal of a seat or a buy-in, if the player is blocked now."""
        until = self.blocked_until or 0
        return player_blocked(until) if until > clock.now() else None

    def over_loss_limit(self, day_loss: DayLoss, amount: int) -> Refusal | None:
        """The refusal that a debit of this much would get now, if any."""
        now, limit = clock.now(), self.daily_loss_limit
        lost = day_loss.lost_on(now)
        over = limit is not None and lost + amount > limit
        return loss_limit_reached(limit or 0, lost, now) if over else None


class _StoredChange(Struct, frozen=True, forbid_unknown_fields=True):
    at: int
    limits: StoredLimits
    # None if the player made it.
    key_id: str | None
    note: str | None


class LimitChange(Struct):
    """The limits after a change. To a player token, an operator's `key_id` and `note` are null."""

    at: Instant
    by: Literal["operator", "player"]
    key_id: str | None
    note: str | None
    blocked_until: Instant | None
    daily_loss_limit: int | None


class LimitHistory(Struct):
    """A player's limits as they stand, and their `changes`, newest first."""

    blocked_until: Instant | None
    daily_loss_limit: int | None
    changes: list[LimitChange]
    next_cursor: str | None


_read_change = decoder(_StoredChange, "a change of limits")


def player_blocked(until: int) -> Refusal:
    retry_at = to_instant(until)
    detail = f"This player is blocked until {retry_at}, and can take no seat and buy no chips."
    return Refusal("player_blocked", detail, retry_at=retry_at)


def loss_limit_reached(limit: int, lost: int, now: int) -> Refusal:
    """`lost` is the day's loss before the debit that is refused."""
    retry_at = to_instant((now // DAY_MILLIS + 1) * DAY_MILLIS)
    detail = (
        f"This player may lose {limit:,} chips a day, and may buy in for {max(limit - lost, 0):,} "
        f"more until {retry_at}. Chips at tables count as lost until cashed out. Nothing moved."
    )
    return Refusal("loss_limit_reached", detail, retry_at=retry_at)


class PlayerLimits:
    """Reads and changes players' limits."""

    def __init__(self, client: Client, durability: Durability) -> None:
        self._client = client
        self._batched = BatchedCommands(client)
        self._durability = durability
        self._set = client.register_script(_SET)

    def of(self, owner: Owner) -> StoredLimits:
        return StoredLimits.parse(self._batched("HMGET", keys.player(*owner), *LIMIT_FIELDS))

    def change(
        self, owner: Owner, asked: dict[str, int | None], key_id: str | None, note: str | None
    ) -> StoredLimits:
        """Set the limits that are named. With no `key_id` it is the player, who may only tighten.

        A block queues the follow-up that unseats the player.
        """
        check_player_id(owner.player_id)
        log, queue = keys.limit_changes(*owner), keys.follow_ups(keys.partition_for(*owner))
        with self._durability.of_any_write():
            for _ in range(_ATTEMPTS):
                count, now = self._client.llen(log), clock.now()
                last = self._changes(owner, count - 1, count)
                old = last[0].limits if last else StoredLimits()
                new = old._replace(**asked)
                if new == old and (note is None or (last and last[0].note == note)):
                    return old
                if key_id is None:
                    _require_tighter(old, new, now)
                    self._require_room(owner, count, now)
                change = msgspec.json.encode(_StoredChange(now, new, key_id, note))
                fields = ("" if it is None else it for it in new)
                follow_up = member(Blocked(*owner, count)) if new.block() else ""
                names = (keys.player(*owner), log, queue)
                if self._set(names, (count, change, *fields, follow_up, now)):
                    return new
        raise busy()

    def history(self, owner: Owner, before: int | None, limit: int, for_key: bool) -> LimitHistory:
        count = self._client.llen(keys.limit_changes(*owner))
        end = count if before is None else min(before, count)
        start = max(end - limit, 0)
        changes = [_shown(it, for_key) for it in reversed(self._changes(owner, start, end))]
        limits = self.of(owner).shown()
        onward = str(start) if start else None
        return LimitHistory(limits.blocked_until, limits.daily_loss_limit, changes, onward)

    def _changes(self, owner: Owner, start: int, end: int) -> list[_StoredChange]:
        found = self._client.lrange(keys.limit_changes(*owner), start, end - 1) if end else []
        return list(map(_read_change, found))

    def _require_room(self, owner: Owner, count: int, now: int) -> None:
        """Changes are kept for good, so a player may not make them without end."""
        first = count - MOST_OWN_CHANGES_A_DAY
        if (
            first >= 0
            and (wait := self._changes(owner, first, first + 1)[0].at + DAY_MILLIS - now) > 0
        ):
            detail = f"These limits were changed {MOST_OWN_CHANGES_A_DAY} times in a day. "
            raise Refusal(
                "limit_reached", detail + "Ask the operator.", retry_at=to_instant(now + wait)
            )


def _require_tighter(old: StoredLimits, new: StoredLimits, now: int) -> None:
    if (old.blocked_until or 0) > max(new.blocked_until or 0, now):
        raise forbidden("A player can only make their block longer. Ask the operator to lift it.")
    was, asked = old.daily_loss_limit, new.daily_loss_limit
    if was is not None and (asked is None or asked > was):
        raise forbidden("A player can only lower their loss limit. Ask the operator to raise it.")


def _shown(change: _StoredChange, for_key: bool) -> LimitChange:
    limits, open_to_reader = change.limits.shown(), for_key or change.key_id is None
    return LimitChange(
        at=to_instant(change.at),
        by="operator" if change.key_id else "player",
        key_id=change.key_id if open_to_reader else None,
        note=change.note if open_to_reader else None,
        blocked_until=limits.blocked_until,
        daily_loss_limit=limits.daily_loss_limit,
    )
