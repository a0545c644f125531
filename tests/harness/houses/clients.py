"""The victim's client, which does its part, and careless ones that each leave something out."""

from collections.abc import Sequence
from typing import NamedTuple

from service.log.commits import EMPTY, Commit, fold
from service.log.receipts import Receipt, SigningKey
from service.rules import actions as a
from service.rules.events import PromptOpened
from service.rules.permanent_bank.joint_cut import pledge_of
from service.rules.seeds import Seeds
from service.rules.state import Table
from service.rules.views import TableView
from tests.harness.houses.strategy import (
    VICTIM,
    VICTIM_ID,
    basic_answer,
    derived,
    offers_in,
    prompt_in,
    view_of,
    with_offers,
)


class Served(NamedTuple):
    """What the server says when it asks for a move. Only the events are signed."""

    view: TableView
    commits: Sequence[Commit]
    receipt: Receipt


class Client:
    """It plays from signed events alone, and never changes an answer."""

    def __init__(self, secret: str, key: SigningKey) -> None:
        self.receipts: list[Receipt] = []
        # Why it has stopped playing, if it has.
        self.objection: str | None = None
        self._secret, self._key = secret, key
        self._answers: dict[int, a.AnyAnswer] = {}
        self._sent: set[a.SeatAction] = set()
        self._table: Table | None = None
        # Those of its last prompt, where the log has them.
        self._offers: tuple[str, ...] | None = None
        self._head, self._commits_read = EMPTY, 0

    @property
    def has_moved(self) -> bool:
        return bool(self._sent)

    @property
    def last_signed_round(self) -> int:
        return self._table.round if self._table else 0

    def entropy(self, round_number: int) -> str:
        return derived(self._secret, round_number).hex()[:32]

    def answer(self, served: Served) -> a.AnyAnswer | None:
        """Its move, or None if it will not make one. To ask twice is to refuse the first."""
        view = self._believed(served)
        if view is None:
            return None
        answer = self._choose(view)
        self._answers[answer.prompt_id] = answer
        self._sent.add(answer)
        return answer

    def sit_in(self) -> a.SitIn:
        self._sent.add(a.SitIn())
        return a.SitIn()

    def unsent_rounds(self, commits: Sequence[Commit]) -> list[int]:
        """The round of each move that the log has from its seat, and that it did not send."""
        causes = [(commit.bodies[0].round, commit.read_cause()) for commit in commits]
        return [n for n, cause in causes if cause.seat == VICTIM and cause.action not in self._sent]

    def _choose(self, view: TableView) -> a.AnyAnswer:
        earlier = self._answers.get(prompt_in(view).id)
        return earlier or basic_answer(view, self.entropy(view.round))

    def _believed(self, served: Served) -> TableView | None:
        """The view that the signed events give, if they hold a prompt that is safe to answer."""
        table = self._follow(served)
        if table is None:
            self.objection = "The signed events do not follow from the last."
            return None
        if not self._is_own_seat(table):
            self.objection = "The log has another player in this seat."
            return None
        prompt, pledge = table.prompts.get(VICTIM), table.seats[VICTIM].pledge
        if prompt is None or prompt.id != prompt_in(served.view).id:
            return None
        if prompt.kind == "cut" and table.options.lanes:
            own = pledge_of(table.id, table.round, VICTIM, self.entropy(table.round))
            if pledge != own or table.pack is None:
                return None
        # A player's cards are face up in the casino game, so the view needs no seed.
        view = view_of(table, VICTIM, Seeds(bytes))
        return with_offers(view, list(self._offers)) if self._offers else view

    def _is_own_seat(self, table: Table) -> bool:
        return table.seats[VICTIM].player_id == VICTIM_ID

    def _follow(self, served: Served) -> Table | None:
        """The table by its events, or None unless they go on from the last and are signed."""
        table_id = served.view.id
        for commit in served.commits[self._commits_read :]:
            if not commit.follows(self._head) or commit.lines(table_id)[-1].hash != commit.hash:
                return None
            events = commit.read_events()
            self._table = fold(table_id, self._table, commit, events)
            for event in events:
                if isinstance(event, PromptOpened) and event.seat == VICTIM:
                    self._offers = event.offers
            self._head, self._commits_read = commit.head, self._commits_read + 1
        if served.receipt.head != self._head or not self._key.signed(table_id, served.receipt):
            return None
        # The latest vouches for all before it.
        self.receipts = [served.receipt]
        return self._table


class TrustsView(Client):
    """It believes the view, and keeps no receipt."""

    def _believed(self, served: Served) -> TableView | None:
        return served.view


class TrustsOffers(Client):
    """It checks the cards, but chooses among the view's offers and not the log's."""

    def _believed(self, served: Served) -> TableView | None:
        view = super()._believed(served)
        return view and with_offers(view, offers_in(served.view))


class TrustsName(Client):
    """It does not look at whose name the log has for its seat."""

    def _is_own_seat(self, table: Table) -> bool:
        return True


class ChoosesAgain(Client):
    """It makes the next best move when one is refused."""

    def _choose(self, view: TableView) -> a.AnyAnswer:
        if refused := self._answers.pop(prompt_in(view).id, None):
            view = with_offers(view, [name for name in offers_in(view) if name != refused.name()])
        return super()._choose(view)
