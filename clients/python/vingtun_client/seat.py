"""A seat at a table, or a watcher's place beside it."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from functools import partial
from typing import Any, NamedTuple, Self, cast

from vingtun_client.errors import Cheating, VingtunError, own_error
from vingtun_client.follower import Follower
from vingtun_client.moves import OVERTAKEN, Moves, check_choice
from vingtun_client.moving import Moving, Rejoin
from vingtun_client.proof.faults import Json
from vingtun_client.proof.hashes import BEGINNING
from vingtun_client.proof.offers import UNPROMPTED
from vingtun_client.proof.verifier import verify_log
from vingtun_client.types import Event, LogReport, TableView
from vingtun_client.witness import Witness, receipts_in


class _Asked(NamedTuple):
    """A prompt as the caller was shown it."""

    id: int
    hash: str
    offers: list[Json]


class Seat:
    """One table, as one token sees it. Iterate it for views, and `act` on them.

    Get one from `Player.join` or `Vingtun.seat`. Threads may share it. A thread of its own opens
    each share that it pledges, whatever the caller is doing.

    A seat from `Player.join` that waits alone asks to be moved to a table that can play, while you
    iterate or `refresh` it. Its `table_id` and `token` then change.
    """

    #: The latest view that the loop, `act` or `refresh` has brought.
    view: TableView
    #: The events between the loop's latest view and the one before.
    events: list[Event]

    def __init__(self, witness: Witness, view: Json, *, rejoin: Rejoin | None = None) -> None:
        """`rejoin` is given for a seat that a join has just given."""
        self.player_id, self.events = witness.player_id, []
        self._changed, self._moving = threading.Condition(), Moving(rejoin)
        self._follower: Follower | None = None
        self._failure: Exception | None = None
        self._has_loop = self._is_closed = False
        self._begin(witness, view, has_joined=rejoin is not None)

    def __iter__(self) -> Iterator[TableView]:
        """The table as it is, and then each new view, until the seat goes or the table closes.

        A loop that falls behind gets the newest view, with every event since its last in `events`.
        A thread follows the table from now until `close`.
        """
        follower, told = self._follow(), None
        while True:
            if self._follower is follower and self._move_if_due():
                if self._is_closed:
                    return
                follower, told = self._follow(), None
            with self._changed:
                is_lost = self._moving.is_lost and self._follower is follower
                if is_lost or (self._witness.head == told and not follower.stopped.is_set()):
                    self._changed.wait(self._moving.seconds_left())
                    continue
                self._raise_failure()
                if self._witness.head == told or self._follower is not follower:
                    return
                if self._witness.head == BEGINNING:
                    self._look()
                self.events = cast(list[Event], self._witness.take_events())
                told, view = self._witness.head, self._show()
            yield view

    def act(self, type: str, /, **fields: Any) -> list[Event]:
        """Makes a move, such as `act("stake", amount=25)`, and gives the events that it caused.

        An answer is for the last prompt that you were shown, or for `prompt_id` if you give one.
        If the table has moved on, or another process answered first, the move is dropped and the
        list is empty.
        """
        choice = {name: _whole(value) for name, value in fields.items() if value is not None}
        if type == "leave":
            self._moving.stop()
        with self._working():
            if self._witness.head == BEGINNING:
                self._witness.look()
            send = self._send if type in UNPROMPTED else self._answer
            events = send(choice | {"type": type})
            self._moves.tend()
            self._show()
            return cast(list[Event], events)

    def refresh(self) -> TableView:
        """Fetches the view, for a program that does not iterate."""
        self._look()
        if not self._has_loop:
            self._move_if_due()
        return self.view

    def seconds_left(self) -> float | None:
        """Until your prompt's deadline, or else the table's next. None if there is none."""
        view, seen_at = self._timed
        prompt = view["you"] and view["you"]["prompt"]
        waits = [prompt] if prompt else view["waiting_on"]
        deadlines = filter(None, [*(it["deadline"] for it in waits), view["next_round_at"]])
        if not (deadline := min(deadlines, default=None)):
            return None
        span = datetime.fromisoformat(deadline) - datetime.fromisoformat(view["now"])
        return max(span.total_seconds() - (time.monotonic() - seen_at), 0)

    def leave(self) -> None:
        """Gives up the seat, which goes when any round that it is in ends. So does the loop."""
        if self.player_id is None:
            self.close()
            return
        self._moving.stop()
        try:
            self._witness.routes.act({"type": "leave"})
        except VingtunError as error:
            if error.code not in OVERTAKEN:
                raise
        if not self._witness.caught:
            self.refresh()

    def close(self) -> None:
        """Stops following the table, and ends the loop. The seat is kept.

        Until you iterate again, only `act` and `refresh` open a share.
        """
        with self._changed:
            if self._follower:
                self._follower.stop()
            self._follower, self._has_loop, self._is_closed = None, False, True
            self._changed.notify_all()

    def verify(self) -> LogReport:
        """Downloads the table's log, and judges it by this device's pins, receipts and key."""
        record, routes = self._witness.record, self._witness.routes
        # These are read first, so that none of them is later than the log.
        receipts, key = receipts_in(record.table(self.table_id)), self.public_key
        return verify_log(
            routes.signed_log(),
            keys=self._witness.trusted_keys(),
            receipts=receipts,
            player_id=self.player_id,
            player_keys=[key] if key else [],
        )

    @property
    def public_key(self) -> str | None:
        """The key with which this device signs the player's moves, at a table that takes one."""
        signs = self.player_id and self._timed[0]["options"].get("signed_moves")
        return self._witness.record.pen().key if signs else None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _begin(self, witness: Witness, view: Json, has_joined: bool) -> None:
        with self._changed:
            self.table_id, self.token = witness.routes.table_id, witness.routes.token
            self._witness, self._moves = witness, Moves(witness)
            self._asked: _Asked | None = None
            witness.see(view)
            with self._working():
                # The private game deals a seat its first card before it asks for anything.
                if has_joined or not witness.table.is_casino:
                    self._moves.key_new_seat()
                self._moves.tend()
                self._show()

    def _move_if_due(self) -> bool:
        """Repeats the join if it is time to. True if the seat is now at another table."""
        with self._moving.lock:
            if self._moving.seconds_left() != 0 or not (moved := self._moving.ask(self._witness)):
                return False
            with self._changed:
                if self._follower:
                    self._follower.stop()
                self._begin(*moved, has_joined=True)
            return True

    def _look(self) -> None:
        with self._working():
            self._witness.look()
            self._moves.tend()
            self._show()

    def _send(self, action: Json) -> list[Json]:
        you = self.view["you"]
        was_offered = you and any(it["type"] == action["type"] for it in you["actions"])
        return self._moves.send(action, may_be_overtaken=bool(was_offered))

    def _answer(self, choice: Json) -> list[Json]:
        if not (asked := self._asked):
            raise own_error("not_your_turn", "Your seat has nothing to decide.", status=409)
        if choice.pop("prompt_id", asked.id) != asked.id:
            return []
        check_choice(asked.offers, choice)
        return self._moves.answer(asked.id, asked.hash, choice)

    def _show(self) -> TableView:
        """Hands over the latest view, without a prompt that is not the caller's to answer."""
        view, prompt = self._witness.view, self._moves.open_prompt()
        if prompt and self._moves.is_for_the_player(prompt):
            self._asked = _Asked(prompt.id, prompt.hash, view["you"]["prompt"]["actions"])
        elif prompt:
            view = view | {"you": view["you"] | {"prompt": None}}
        self.view, self._timed = cast(TableView, view), (view, self._witness.seen_at)
        return self.view

    def _is_over(self) -> bool:
        view = self._witness.view
        return view["status"] == "closed" or (self.player_id is not None and not view["you"])

    @contextmanager
    def _working(self) -> Iterator[None]:
        """Holds the seat for one caller, and then wakes the loop."""
        with self._changed:
            try:
                if self._witness.caught:
                    raise self._witness.caught
                if not self._has_loop:
                    self._raise_failure()
                yield
                self._moving.watch(self._witness.view)
                self._follow_if_needed()
            except Cheating as error:
                self._fail(self._witness, error)
                raise
            finally:
                self._changed.notify_all()

    def _follow(self) -> Follower:
        with self._working():
            self._raise_failure()
            self._witness.look()
            self._moves.tend()
            self._has_loop, self._is_closed = True, False
            return self._start_follower()

    def _follow_if_needed(self) -> None:
        """With no loop, the table is followed only while a share is owed."""
        if not (self._is_closed or self._failure) and self._moves.owes_share():
            self._start_follower()
        elif self._follower and (self._is_over() or not self._has_loop):
            self._follower.stop()

    def _start_follower(self) -> Follower:
        if not self._follower or self._follower.stopped.is_set():
            hear, fail = partial(self._hear, self._witness), partial(self._fail, self._witness)
            self._follower = Follower(self._witness, hear, fail)
            self._follower.start()
        return self._follower

    def _hear(self, witness: Witness, view: Json, events: list[Json], at_least: int) -> None:
        with self._working():
            # A follower may have one last update from the table that the seat has moved from.
            if witness is self._witness:
                witness.see(view, events, at_least)
                self._moves.tend()

    def _fail(self, witness: Witness, error: Exception) -> None:
        with self._changed:
            if witness is not self._witness:
                return
            self._failure = error
            if self._follower:
                self._follower.stop()
            self._changed.notify_all()

    def _raise_failure(self) -> None:
        failure, self._failure = self._failure, None
        if failure:
            raise failure


def _whole(value: Any) -> Any:
    """The service reads 10.0 as 10, and a signature covers what it has read."""
    return int(value) if isinstance(value, float) and value.is_integer() else value
