"""The sweeper, which finishes in one Redis slot what was begun in another.

It credits cash-outs, frees places, and refunds buy-ins that were left half done. It tells the
leaderboard and the list of players of play, and takes a sign-out, a block or a new name to a
player's seats. It runs in the timekeeper's process, and all of its work is safe to repeat.
"""

import logging
from collections.abc import Sequence
from typing import assert_never

from service import clock
from service.players.wallet_state import Owner
from service.rooms.places import Holder
from service.rules.refusals import Refusal
from service.store.connection import StoreError
from service.store.events.follow_ups import (
    Blocked,
    Departure,
    FollowUp,
    NewPlace,
    OpenDebit,
    Played,
    Renamed,
    SatDown,
    TokenEnded,
    read_follow_up,
)
from service.store.keys import PARTITIONS
from service.wiring import Service
from workers.together import together

log = logging.getLogger(__name__)

_REST_SECONDS = 0.2
# A departure's own follow-up credits the wallet and frees the place at once. Open debits and places
# are checked this often as well, in case Redis has lost that follow-up.
_LOOK_AGAIN_MILLIS = 300_000
_RETRY_MILLIS = 2000


class Sweeper:
    """Works through the follow-ups that are due."""

    def __init__(self, service: Service) -> None:
        self._service = service

    def step(self, partitions: Sequence[int] = PARTITIONS) -> float:
        due = self._service.follow_ups.due(clock.now(), partitions)
        together(self._sweep, due)
        return 0 if len(due) >= 100 else _REST_SECONDS

    def next_due(self, partitions: Sequence[int]) -> int | None:
        return self._service.follow_ups.first(partitions)

    def _sweep(self, partition: int, queued: bytes) -> None:
        follow_ups = self._service.follow_ups
        try:
            look_again = self._follow_up(read_follow_up(queued))
        except StoreError:
            raise
        except Exception as error:
            trace = None if isinstance(error, Refusal) else error
            log.error("A follow-up must wait. The others go on: %s", error, exc_info=trace)
            self._service.metrics.follow_up_failures.inc()
            follow_ups.put_off(partition, queued, clock.now() + _RETRY_MILLIS)
            return
        if look_again:
            follow_ups.put_off(partition, queued, clock.now() + _LOOK_AGAIN_MILLIS)
        else:
            follow_ups.remove(partition, queued)

    def _follow_up(self, it: FollowUp) -> bool:
        """Whether it is to be looked at again."""
        wallets, seater = self._service.wallets, self._service.seater
        match it:
            case Departure():
                for player_id in it.player_ids:
                    wallets.settle(Owner(it.app, player_id))
                    if it.room:
                        seater.settle(Holder(it.app, it.room, player_id))
            case OpenDebit():
                return wallets.follow_up(Owner(it.app, it.player_id), it.debit_id)
            case NewPlace():
                return seater.follow_up(Holder(it.app, it.room, it.player_id), it.place_id)
            case TokenEnded():
                self._service.player_seats.end_tokens(it)
            case Blocked():
                self._service.player_changes.unseat_if_blocked(Owner(it.app, it.player_id))
            case Renamed():
                self._service.player_seats.rename(Owner(it.app, it.player_id))
            case SatDown():
                self._service.sightings.sat_down(it)
            case Played():
                self._service.sightings.played(it)
            case _:
                assert_never(it)
        return False
