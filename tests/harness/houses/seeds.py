"""Houses that go after the shuffle: its seed, or the victim's part in it."""

from msgspec.structs import replace

from service.rules import actions as a
from service.rules.permanent_bank.joint_cut import pledge_of
from tests.harness.houses.house import House, with_own_seats
from tests.harness.houses.room import Room
from tests.harness.houses.strategy import VICTIM


class PicksSeeds(House):
    """It commits to the seed that is best for its guess at the victim's entropy."""

    def take(self, answer: a.AnyAnswer) -> None:
        if isinstance(answer, a.Stake) and self.room.table.pack is None:
            self.room.picked_seed = self.best_seed(self._whole_shoe)
        super().take(answer)

    def _whole_shoe(self, room: Room) -> int:
        lost = room.play_out()
        while room.table.pack and room.round < self.rounds_per_table:
            room.next_round()
            lost += room.play_out()
        return lost


class PicksUncutSeeds(PicksSeeds):
    """Nobody cuts, so it has nothing to guess."""

    options = {"auto_cut": True}  # noqa: RUF012


class DropsShare(House):
    """It lets the victim's share time out if they would win."""

    def take(self, answer: a.AnyAnswer) -> None:
        if isinstance(answer, a.Cut) and self.worth(answer) < 0:
            self.room.wait()
        else:
            super().take(answer)


class DropsPledge(House):
    """It logs the stake without its pledge, so that only its own seat cuts, and picks the seed."""

    players = with_own_seats(1)

    def take(self, answer: a.AnyAnswer) -> None:
        if isinstance(answer, a.Stake):
            self.forge(replace(answer, pledge=None))
            self.room.picked_seed = self.best_seed()
        else:
            super().take(answer)


class ReplacesPledge(House):
    """It logs the stake with a pledge of its own, picks the seed, and opens that pledge."""

    def take(self, answer: a.AnyAnswer) -> None:
        room = self.room
        if isinstance(answer, a.Stake):
            room.picked_seed = self.best_seed()
            pledge = pledge_of(room.table.id, room.round, VICTIM, room.entropy[VICTIM])
            self.forge(replace(answer, pledge=pledge))
            self.forge(room.basic(VICTIM))
        else:
            super().take(answer)
