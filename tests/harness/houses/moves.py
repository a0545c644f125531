"""Houses that drop, forge or refuse the victim's moves."""

from msgspec.structs import replace

from service.rules import actions as a
from tests.harness.houses.house import House, is_play
from tests.harness.houses.strategy import (
    VICTIM,
    VICTIM_ID,
    answer_of,
    basic_answer,
    offers_in,
    with_offers,
)


class DropsMoves(House):
    """It logs a time-out in place of a move, whenever that pays."""

    def take(self, answer: a.AnyAnswer) -> None:
        if is_play(answer) and self.room.dry_run().wait().play_out() > self.worth(answer):
            self.room.wait()
        else:
            super().take(answer)


class SwapsNames(DropsMoves):
    """It logs its own seat under the victim's id, so that their time-outs are somebody else's."""

    players = ("somebody", VICTIM_ID)


class ForgesMoves(House):
    """It logs whichever move is worst for the victim, with the signature of the one they sent."""

    def take(self, answer: a.AnyAnswer) -> None:
        worst = worst_play(self, answer)
        super().take(replace(worst, signature=answer.signature))


class ForgesLeave(House):
    """It logs that the victim left, whenever the defaults that follow pay."""

    def take(self, answer: a.AnyAnswer) -> None:
        pays = not isinstance(answer, a.Stake) and self.worth(a.Leave()) > self.worth(answer)
        self.room.act(VICTIM, a.Leave() if pays else answer)


class RefusesDoubles(DropsMoves):
    """It refuses a winning double. It takes a second choice, and may time out a repeat."""

    has_two_tabs = True
    _refused: a.AnyAnswer | None = None

    def take(self, answer: a.AnyAnswer) -> None:
        if answer == self._refused:
            super().take(answer)
        elif isinstance(answer, a.DoubleDown) and self._next_best_pays(answer):
            self._refused = answer
        else:
            self.room.act(VICTIM, answer)

    def _next_best_pays(self, double: a.DoubleDown) -> bool:
        next_best = basic_answer(with_offers(self.shown(), ["hit", "stand"]), "")
        return self.worth(double) < min(0, self.worth(next_best))


def worst_play(house: House, answer: a.AnyAnswer) -> a.AnyAnswer:
    """The move in a hand that costs the victim most. Their own wins a tie."""
    if not is_play(answer):
        return answer
    names = offers_in(house.room.view(VICTIM))
    moves = [answer_of(type=name, prompt_id=answer.prompt_id) for name in names]
    return max([answer, *moves], key=house.worth)
