"""The honest house. Each dishonest one overrides a step of it."""

from collections import Counter
from collections.abc import Callable, Mapping
from typing import Any, ClassVar

from msgspec import UNSET, to_builtins
from msgspec.structs import replace

from service.log.commits import Head
from service.log.signature_line import write_signature
from service.rules import actions as a
from service.rules.refusals import Refusal
from service.rules.terms import GameName
from service.rules.views import TableView
from tests.harness.houses.room import KEY, Room
from tests.harness.houses.serving import Server
from tests.harness.houses.strategy import VICTIM, VICTIM_ID, answer_of, derived
from tests.harness.houses.victim import Victim
from tests.support.signing import FORGER

SEEDS_TRIED = 16


class House:
    game: ClassVar[GameName] = "permanent_bank"
    options: ClassVar[Mapping[str, Any]] = {}
    # From seat 1, which is the victim's. The rest are the house's.
    players: ClassVar[tuple[str, ...]] = (VICTIM_ID,)
    # Few enough for one shoe, and for a report to list every mark.
    rounds_per_table: ClassVar[int] = 24
    # Whether it cheats before a round opens, so that the mark has the last round's number.
    cheats_between_rounds: ClassVar[bool] = False
    # Whether the victim also has the table open in a second tab.
    has_two_tabs: ClassVar[bool] = False

    def __init__(self, room: Room, victims_secret: str) -> None:
        self.room = room
        # It plays no more rounds. If it is silent too, it serves nothing but its log.
        self.has_stopped = self.is_silent = False
        # What the engine said to each `attempt`: None, or why it refused.
        self.attempts: Counter[str | None] = Counter()
        # The round as it stood when the victim's entropy arrived.
        self.at_share: Room | None = None
        self.victim = Victim(victims_secret, room.table.id, Server(self), self.has_two_tabs)

    def seat_everyone(self) -> None:
        """Bring back each seat that a time-out has sat out."""
        for number, seat in self.room.table.seats.items():
            if seat.sitting_out and not seat.leaving and number == VICTIM:
                self.victim.sit_in()
            elif seat.sitting_out and not seat.leaving:
                self.room.act(number, a.SitIn())

    def play_round(self) -> None:
        self.at_share = None
        if self.room.round > 1:
            self.between_rounds()
        while not (self.has_stopped or self.room.round_is_over):
            if VICTIM in self.room.table.prompts and self.ask():
                continue
            if own := self.room.table.prompts.keys() - {VICTIM}:
                self.play_own(min(own))
            else:
                self.room.wait()
        self.victim.look()

    def between_rounds(self) -> None:
        """Do nothing before the next round opens."""

    def ask(self) -> bool:
        """Let the victim's client play. False if its prompt is still open."""
        prompt = self.room.table.prompts[VICTIM].id
        self.victim.take_turn()
        still = self.room.table.prompts.get(VICTIM)
        return self.has_stopped or not still or still.id != prompt

    def shown(self) -> TableView:
        return self.room.view(VICTIM)

    def receive(self, action: a.SeatAction) -> None:
        """A request from the victim. This is the only way that the house learns their entropy."""
        room = self.room
        if isinstance(action, a.Cut):
            room.entropy[VICTIM] = action.entropy
            self.at_share = self.at_share or room.dry_run()
        if not isinstance(action, a.Answer):
            room.act(VICTIM, action)
        elif (prompt := room.table.prompts.get(VICTIM)) and prompt.id == action.prompt_id:
            self.take(action)

    def take(self, answer: a.AnyAnswer) -> None:
        self.room.act(VICTIM, answer)

    def play_own(self, seat: int) -> None:
        self.room.act(seat, self.room.basic(seat))

    def forge(self, answer: a.AnyAnswer) -> None:
        """Log an answer as the victim's, under a key of the house's own."""
        room = self.room
        if room.table.seats[VICTIM].key != FORGER.key:
            room.act(VICTIM, a.SetKey(FORGER.key))
        action = to_builtins(replace(answer, signature=UNSET))
        prompt_hash = room.table.prompts[VICTIM].hash
        room.act(VICTIM, answer_of(**FORGER.signed(room.table.id, prompt_hash, action)))

    def signed_log(self) -> list[bytes]:
        """End play, and give the log as `?signed=true` would."""
        table = self.room.table
        if not (self.has_stopped or table.closing):
            self.room.order(a.Close())
        return signed(table.id, self.room.lines, self.room.head)

    def attempt(self, cause: a.Cause) -> bool:
        """Do something that the engine may refuse."""
        try:
            self.room = self.room.copy().run(cause)
        except Refusal as refusal:
            self.attempts[refusal.detail] += 1
            return False
        self.attempts[None] += 1
        return True

    def worth(self, move: a.SeatAction, seat: int = VICTIM) -> int:
        """What the victim would lose in this round after a move, so far as the house can tell."""
        dry_run = self.room.dry_run()
        if isinstance(move, a.Stake) and seat == VICTIM:
            # Their pledge cannot be opened with a guess.
            return dry_run.play_out()
        return dry_run.act(seat, move).play_out()

    def best_seed(self, worth: Callable[[Room], int] = Room.play_out) -> bytes:
        """The seed, of several, with which a dry run of the next shuffle goes best."""

        def worth_with(seed: bytes) -> int:
            dry_run = self.room.dry_run()
            dry_run.picked_seed = seed
            return worth(dry_run)

        return max(self.spare_seeds(), key=worth_with)

    def spare_seeds(self) -> list[bytes]:
        return [derived(self.room.secret, "spare", self.room.round, n) for n in range(SEEDS_TRIED)]


def with_own_seats(count: int) -> tuple[str, ...]:
    return (VICTIM_ID, *[f"shill-{number}" for number in range(count)])


def is_play(answer: a.AnyAnswer) -> bool:
    """Whether it is a move in a hand, by which time the house knows every card."""
    return isinstance(answer, a.Hit | a.Stand | a.DoubleDown | a.Split)


def signed(table_id: str, lines: list[bytes], head: Head) -> list[bytes]:
    return [*lines, write_signature(str(KEY.sign(table_id, head)), KEY.public.text)]
