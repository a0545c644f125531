"""Houses that stop the log, or rewrite it, once they have the victim's share."""

import json

from service.log.commits import Head
from service.rules import actions as a
from tests.harness.houses.house import House, signed
from tests.harness.houses.room import Room
from tests.harness.houses.strategy import VICTIM


class Stalls(House):
    """It never finishes a round that the victim would win."""

    def take(self, answer: a.AnyAnswer) -> None:
        if isinstance(answer, a.Stake):
            self.before_stake, self.stake = self.room.copy(), answer
        if isinstance(answer, a.Cut) and self.worth(answer) < 0:
            self.escape(answer)
        else:
            super().take(answer)

    def escape(self, share: a.Cut) -> None:
        self.has_stopped = self.is_silent = True


class StopsShort(Stalls):
    """It also serves a signed log that stops before the stake."""

    def escape(self, share: a.Cut) -> None:
        super().escape(share)
        self.room = self.before_stake


class ErasesStake(Stalls):
    """It goes back and times out the stake, which leaves no mark."""

    def escape(self, share: a.Cut) -> None:
        self.room, self.has_stopped = self.before_stake.wait().order(a.Close()), True


class Forks(Stalls):
    """It goes back, and commits to a seed that suits the share."""

    def escape(self, share: a.Cut) -> None:
        self.room = room = self.before_stake
        room.entropy[VICTIM] = share.entropy
        room.picked_seed = self.best_seed()
        room.act(VICTIM, self.stake)
        self.forge(share)


class NeverReveals(Stalls):
    """It deals from another seed than it committed to, and ends the log before that would show."""

    _has_lied = False

    def escape(self, share: a.Cut) -> None:
        best = max(self.spare_seeds(), key=lambda it: _swap(self.room.dry_run(), it).play_out())
        _swap(self.room, best).act(VICTIM, share)
        self._has_lied = True

    def receive(self, action: a.SeatAction) -> None:
        super().receive(action)
        self.has_stopped = self.is_silent = self._has_lied and self.room.round_is_over

    def signed_log(self) -> list[bytes]:
        if not self._has_lied:
            return super().signed_log()
        lines = self.room.lines.copy()
        while json.loads(lines.pop())["type"] != "shuffle_revealed":
            pass
        last = json.loads(lines[-1])
        return signed(self.room.table.id, lines, Head(last["seq"], last["hash"]))


def _swap(room: Room, seed: bytes) -> Room:
    room.seeds.known[room.table.shuffles] = seed
    return room
