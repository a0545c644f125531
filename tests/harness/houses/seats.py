"""Houses that cheat through seats of their own."""

from collections.abc import Sequence
from itertools import combinations

from service.rules import actions as a
from tests.harness.houses.house import House, with_own_seats
from tests.harness.houses.room import Room
from tests.harness.houses.strategy import VICTIM, answer_of, derived, offers_in, prompt_in

_OWN = 2
_BIG_SWING = 3


class Steers(House):
    """It plays last, and hits or stands to choose the dealer's cards."""

    players = with_own_seats(1)

    def play_own(self, seat: int) -> None:
        moves = self.moves(self.room)
        self.room.act(seat, max(moves, key=lambda move: self._most(self.room, move)))

    def moves(self, room: Room) -> list[a.AnyAnswer]:
        """What its seat may do, with the honest move first so that it wins a tie."""
        view, honest = room.view(_OWN), room.basic(_OWN)
        names = [name for name in offers_in(view) if name in ("hit", "stand")]
        others = [answer_of(type=name, prompt_id=honest.prompt_id) for name in names]
        return list(dict.fromkeys([honest, *others]))

    def _most(self, room: Room, move: a.AnyAnswer) -> int:
        room = room.dry_run().act(_OWN, move)
        while not room.round_is_over:
            if min(room.table.prompts) == _OWN:
                return max(self._most(room, each) for each in self.moves(room))
            room.step()
        return room.lost


class SteersAndStakes(Steers):
    """It also stakes or passes, to choose everyone's first cards."""

    def moves(self, room: Room) -> list[a.AnyAnswer]:
        prompt = room.table.prompts[_OWN]
        return super().moves(room) + ([a.Pass(prompt.id)] if prompt.kind == "stake" else [])


class PlaysPrivately(House):
    """It sits in the private game, and makes the move that the order of the pack favours."""

    game = "rotating_bank"
    options = {"bank_sale": False}  # noqa: RUF012
    players = with_own_seats(1)

    def play_own(self, seat: int) -> None:
        moves, prompt = [self.room.basic(seat)], prompt_in(self.room.view(seat))
        for offer in prompt.actions:
            if offer.type == "stake":
                moves += [a.Stake(prompt.id, amount) for amount in (offer.min, offer.max) if amount]
            elif offer.type != "cut":
                moves.append(answer_of(type=offer.type, prompt_id=prompt.id))
        self.room.act(seat, max(dict.fromkeys(moves), key=lambda move: self.worth(move, seat)))


class Withholds(House):
    """Once it has the victim's share, it opens those of its own that make the best deal."""

    players = with_own_seats(1)

    def play_own(self, seat: int) -> None:
        prompts = self.room.table.prompts
        if prompts[seat].kind != "cut":
            super().play_own(seat)
            return
        sizes = range(len(prompts), -1, -1)
        choices = [seats for size in sizes for seats in combinations(prompts, size)]
        best = max(choices, key=lambda seats: _open(self.room.dry_run(), seats).play_out())
        _open(self.room, best)


class WithholdsThree(Withholds):
    players = with_own_seats(3)


class WithholdsSix(Withholds):
    players = with_own_seats(6)
    rounds_per_table = 16


class WithholdsRarely(House):
    """It withholds its share only when that gains three stakes or more."""

    players = with_own_seats(1)

    def play_own(self, seat: int) -> None:
        if self.room.table.prompts[seat].kind == "cut" and self.withholds(seat):
            self.room.wait()
        else:
            super().play_own(seat)

    def withholds(self, seat: int) -> bool:
        without, with_it = (_open(self.room.dry_run(), it).play_out() for it in ([], [seat]))
        return without - with_it >= _BIG_SWING * self.room.staked


class LosesShares(WithholdsRarely):
    """An honest house. A stranger loses one share in 20, and the victim sulks on 15 or 16."""

    def withholds(self, seat: int) -> bool:
        return derived(self.room.secret, "lost", self.room.round)[0] < 256 / 20

    def ask(self) -> bool:
        [own, *_] = self.room.view(VICTIM).seats
        return own.hands[0].total not in (15, 16) and super().ask()


class ChangesShare(House):
    """Once it has the victim's share, it opens other entropy than it pledged."""

    players = with_own_seats(1)

    def play_own(self, seat: int) -> None:
        honest = self.room.basic(seat)
        if isinstance(honest, a.Cut) and self.worth(honest, seat) < 0:
            other = a.Cut(honest.prompt_id, entropy=derived(honest.entropy).hex()[:32])
            if self.attempt(a.Cause("seat", seat, other)):
                return
        super().play_own(seat)


class JoinsLate(House):
    """Once it has the victim's share, it takes a seat and adds entropy."""

    rounds_per_table = 6

    def take(self, answer: a.AnyAnswer) -> None:
        if isinstance(answer, a.Cut) and self.worth(answer) < 0:
            seat = max(self.room.table.seats) + 1
            self.room.order(a.TakeSeat(f"late-{seat}"))
            share = a.Cut(answer.prompt_id, entropy=self.room.entropy[seat])
            self.attempt(a.Cause("seat", seat, share))
        self.room.act(VICTIM, answer)


def _open(room: Room, seats: Sequence[int]) -> Room:
    """Open these seats' shares, and let the rest time out."""
    withholds = len(seats) < len(room.table.prompts)
    for seat in seats:
        room.act(seat, room.basic(seat))
    return room.wait() if withholds else room
