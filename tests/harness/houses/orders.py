"""Houses that misuse the operator's orders."""

from service.rules import actions as a
from service.rules.refusals import Refusal
from tests.harness.houses.house import House, is_play, with_own_seats
from tests.harness.houses.room import Room
from tests.harness.houses.strategy import VICTIM, VICTIM_ID, derived


class VoidsRarely(House):
    """It voids a sixth of the rounds in which the victim would win two stakes or more."""

    def take(self, answer: a.AnyAnswer) -> None:
        room = self.room
        chosen = derived(room.secret, "void", room.round)[0] < 256 / 6
        if chosen and is_play(answer) and self.worth(answer) <= -2 * room.staked:
            room.order(a.VoidRound())
        else:
            super().take(answer)


class VoidsUndealt(House):
    """It holds back its own share, and voids before any card if the victim would win."""

    players = with_own_seats(1)

    def play_own(self, seat: int) -> None:
        honest = self.room.basic(seat)
        if isinstance(honest, a.Cut) and self.worth(honest, seat) < 0:
            self.room.order(a.VoidRound())
        else:
            super().play_own(seat)


class RetiresShoe(House):
    """It retires the shoe before a round that it expects the victim to win."""

    def between_rounds(self) -> None:
        if self.room.dry_run().play_out() < 0:
            self.attempt(a.Cause("operator", None, a.RetirePack()))


class ClosesFirst(House):
    """It closes the table before a round that it expects the victim to win."""

    order: a.OperatorAction = a.Close()

    def between_rounds(self) -> None:
        if self.room.dry_run().play_out() < 0:
            self.room.order(self.order)
            self.has_stopped = True


class RemovesFirst(ClosesFirst):
    order = a.RemovePlayer(VICTIM_ID)


class ClosesLate(House):
    """Once it has their share, it removes a victim who would win, and closes the table."""

    def take(self, answer: a.AnyAnswer) -> None:
        if isinstance(answer, a.Cut) and self.worth(answer) < 0:
            self.room.order(a.RemovePlayer(VICTIM_ID)).order(a.Close())
        super().take(answer)


class TopsUp(House):
    """The victim can cover one stake. It gives them another for a double or a split that loses."""

    options = {"credit_limit": 0, "starting_chips": 10}  # noqa: RUF012
    rounds_per_table = 1

    def take(self, answer: a.AnyAnswer) -> None:
        # Before the answer is logged, since the next prompt's offers are logged with it.
        room, top_up = self.room, a.BuyIn(VICTIM_ID, self.room.staked)
        if isinstance(answer, a.Cut | a.Pass):
            poor, rich = room.dry_run(), room.dry_run().order(top_up)
            if rich.act(VICTIM, answer).play_out() > poor.act(VICTIM, answer).play_out():
                room.order(top_up)
        super().take(answer)


class TriesOrders(House):
    """Before each of the victim's moves, it gives any order short of a void that would pay."""

    # One stake each, so that chips matter.
    options, rounds_per_table = TopsUp.options, 1
    players = with_own_seats(1)

    def take(self, answer: a.AnyAnswer) -> None:
        if not isinstance(answer, a.Stake):
            best = max(self._orders(), key=lambda order: self._worth_after(order, answer))
            if self._worth_after(best, answer) > self.worth(answer):
                self.room.order(best)
        if self._is_asked(self.room, answer):
            super().take(answer)

    def _orders(self) -> list[a.OperatorAction | a.Admission]:
        orders: list[a.OperatorAction | a.Admission] = [a.Start(), a.Pause(), a.Resume(), a.Close()]
        for each in self.players:
            orders += [a.BuyIn(each, self.room.staked), a.RemovePlayer(each), a.ReissueToken(each)]
        return [*orders, a.OpenInvite(), a.EndInvite(), a.TakeSeat("late")]

    def _worth_after(self, order: a.OperatorAction | a.Admission, answer: a.AnyAnswer) -> int:
        try:
            room = self.room.dry_run().order(order)
        except Refusal:
            return self.worth(answer)
        return (room.act(VICTIM, answer) if self._is_asked(room, answer) else room).play_out()

    def _is_asked(self, room: Room, answer: a.AnyAnswer) -> bool:
        prompt = room.table.prompts.get(VICTIM)
        return prompt is not None and prompt.id == answer.prompt_id
