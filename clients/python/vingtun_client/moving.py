"""Asking a room to move a seat that waits alone, and finding a seat that has been moved."""

import threading
import time
from collections.abc import Callable

from vingtun_client.errors import VingtunError
from vingtun_client.follower import is_outage
from vingtun_client.proof.faults import Json
from vingtun_client.witness import Witness

# The first wait gives the room time to free the place of whoever has just left.
_FIRST_SECONDS = 0.5
_AGAIN_SECONDS = 2

# Repeats the join. If the seat is no longer this witness's, it gives a new one, and its view.
Rejoin = Callable[[Witness], tuple[Witness, Json] | None]


class Moving:
    """When a seat should next repeat its join."""

    def __init__(self, rejoin: Rejoin | None) -> None:
        self._rejoin = rejoin
        self._due: float | None = None
        #: Held from a request until the seat has taken its answer.
        self.lock = threading.Lock()
        #: The seat went while it waited alone, so another process may have moved it.
        self.is_lost = False

    def watch(self, view: Json) -> None:
        if not view["you"]:
            if self._due is not None and not self.is_lost:
                self._due, self.is_lost = time.monotonic(), True
        elif self._rejoin and _waits_alone(view):
            self._due, self.is_lost = self._due or time.monotonic() + _FIRST_SECONDS, False
        else:
            self._due, self.is_lost = None, False

    def seconds_left(self) -> float | None:
        """None if there is nothing to ask."""
        return None if self._due is None else max(self._due - time.monotonic(), 0)

    def ask(self, witness: Witness) -> tuple[Witness, Json] | None:
        rejoin, was_lost = self._rejoin, self.is_lost
        try:
            moved = rejoin(witness) if rejoin and not witness.caught else None
        except VingtunError as error:
            moved = None
            if is_outage(error):
                was_lost = False
            else:
                # The room has closed, or the player has no seat or a new token.
                self._rejoin = None
        if moved or was_lost or not self._rejoin:
            self._due, self.is_lost = None, False
        elif self._due is not None:
            self._due = time.monotonic() + _AGAIN_SECONDS
        return moved

    def stop(self) -> None:
        """Waits for any move that is under way, and allows no other."""
        with self.lock:
            self._rejoin, self._due, self.is_lost = None, None, False


def _waits_alone(view: Json) -> bool:
    in_play = [it["seat"] for it in view["seats"] if it["status"] == "in_play"]
    waiting = view["game"] == "rotating_bank" and view["status"] == "waiting"
    return bool(waiting and in_play == [view["you"]["seat"]])
