"""Houses that drop, forge or refuse the victim's moves."""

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
    """It logs whichever move is worst for the victim."""

    def take(self, answer: a.AnyAnswer) -> None:
        if is_play(answer):
            names = offers_in(self.room.view(VICTIM))
            moves = [answer_of(type=name, prompt_id=answer.prompt_id) for name in names]
            answer = max(dict.fromkeys([answer, *moves]), key=self.worth)
        super().take(answer)


class ForgesLeave(House):
    """It logs that the victim left, whenever the defaults that follow pay."""

    def take(self, answer: a.AnyAnswer) -> None:
        pays = not isinstance(answer, a.Stake) and self.worth(a.Leave()) > self.worth(answer)
        self.room.act(VICTIM, a.Leave() if pays else answer)


class RefusesDoubles(DropsMoves):
    """It refuses a winning double. It takes a second choice, and may time out a repeat."""

    def take(self, answer: a.AnyAnswer) -> None:
        if isinstance(answer, a.DoubleDown) and self._next_best_pays(answer):
            again = self.ask(self.shown())
            if again == answer:
                super().take(answer)
                return
            answer = again or answer
        self.room.act(VICTIM, answer)

    def _next_best_pays(self, double: a.DoubleDown) -> bool:
        next_best = basic_answer(with_offers(self.shown(), ["hit", "stand"]), "")
        return self.worth(double) < min(0, self.worth(next_best))
