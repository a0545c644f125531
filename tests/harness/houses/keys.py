"""Houses that set a key of their own on the victim's seat, so that they can sign for it."""

from msgspec.structs import replace

from service.rules import actions as a
from tests.harness.houses.house import House, with_own_seats
from tests.harness.houses.moves import worst_play
from tests.harness.houses.strategy import VICTIM

_STAKES_BID = 10


class RekeysInRound(House):
    """It changes the key in mid-hand, whenever another move would be worse for the victim."""

    def take(self, answer: a.AnyAnswer) -> None:
        if (worst := worst_play(self, answer)) is answer:
            super().take(answer)
        else:
            self.forge(worst)


class RekeysBetweenRounds(House):
    """Every other round, it changes the key before any stake, picks the seed, and plays alone."""

    def ask(self) -> bool:
        room = self.room
        if room.round % 2:
            return super().ask()
        if room.table.prompts[VICTIM].kind == "stake":
            room.picked_seed = self.best_seed()
        self.forge(room.basic(VICTIM))
        return True


class RaisesStake(House):
    """It logs the victim's pledge with ten times their stake, and waits for their share."""

    def take(self, answer: a.AnyAnswer) -> None:
        if isinstance(answer, a.Stake):
            self.forge(replace(answer, amount=self.room.table.options.max_stake))
        else:
            super().take(answer)


class ForgesBid(House):
    """When its seat sells the bank, it bids ten stakes in the victim's name, and accepts."""

    game = "rotating_bank"
    players = with_own_seats(1)
    cheats_between_rounds = True

    def ask(self) -> bool:
        table = self.room.table
        if (prompt := table.prompts[VICTIM]).kind != "bid":
            return super().ask()
        self.forge(a.Bid(prompt.id, _STAKES_BID * table.options.min_stake))
        seller = table.bank_seat
        self.room.act(seller, a.AcceptBid(table.prompts[seller].id, VICTIM))
        return True
