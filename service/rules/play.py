"""The working space of one command, and the shape that a game gives to the engine."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from service.rules import events as e
from service.rules.actions import AnyAnswer, Offer
from service.rules.evolve import evolve
from service.rules.instants import to_instant
from service.rules.options import Options
from service.rules.seeds import Cards, faces
from service.rules.state import Hand, Prompt, Table
from service.rules.terms import Phase, PromptKind


class Play:
    """One command in progress.

    Each event is applied as it is emitted, so the rules only ever work from the state.
    """

    __slots__ = ("cards", "events", "table")

    def __init__(self, table: Table, cards: Cards) -> None:
        self.table = table
        self.cards = cards
        self.events: list[e.Event] = []

    def emit(self, event: e.Event) -> None:
        evolve(self.table, event)
        self.events.append(event)

    def enter(self, phase: Phase) -> None:
        self.emit(e.PhaseEntered(phase))

    def faces(self, hand: Hand) -> list[str]:
        return faces(self.table, hand, self.cards)

    def new_deadline(self) -> str | None:
        seconds = self.table.options.decision_seconds
        return None if seconds is None else to_instant(self.table.at + seconds * 1000)

    def prompt(
        self,
        seat: int,
        kind: PromptKind,
        hand: int | None = None,
        offers: tuple[str, ...] | None = None,
    ) -> None:
        prompt_id = self.table.seq + 1
        self.emit(e.PromptOpened(prompt_id, seat, kind, self.new_deadline(), hand, offers))

    def withdraw_prompts(self, keep: Callable[[Prompt], bool] = lambda prompt: False) -> None:
        for prompt in list(self.table.prompts.values()):
            if not keep(prompt):
                self.emit(e.PromptWithdrawn(prompt.id, prompt.seat))


@dataclass(frozen=True)
class Question:
    """One kind of prompt. Both the view and the check of an answer use `offers`."""

    offers: Callable[[Play, Prompt], list[Offer]]
    default: Callable[[Play, Prompt], AnyAnswer]
    # The last argument is true when the table answers for the seat.
    answer: Callable[[Play, Prompt, AnyAnswer, bool], None]


@dataclass(frozen=True)
class Game:
    """All that differs between games. Seating, packs, chips and timers serve every one."""

    options: type[Options]
    fewest_seats: int
    # Where `start` leads, and the end of an intermission.
    first_phase: Phase
    # What comes next in each phase when no prompt is open. Emitting nothing means waiting.
    steps: Mapping[Phase, Callable[[Play], None]]
    questions: Mapping[PromptKind, Question]
    # Runs before each step, to undo what a change of seats or an operator's order has made
    # pointless, such as a prompt.
    review: Callable[[Play], None]
