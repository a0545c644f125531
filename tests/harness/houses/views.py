"""Houses that lie in the view, which is not signed, and keep a true log."""

from itertools import product

from msgspec.structs import replace

from service.rules import actions as a
from service.rules.views import TableView
from tests.harness.houses.house import House
from tests.harness.houses.strategy import VICTIM, basic_answer, with_offers


class PromptsEarly(House):
    """It shows a prompt for the share before it commits. If it gets one, it picks the seed."""

    _stake: a.Stake | None = None

    def shown(self) -> TableView:
        room = self.room.dry_run().act(VICTIM, self._stake) if self._stake else self.room
        return room.view(VICTIM)

    def receive(self, action: a.SeatAction) -> None:
        if self._stake and isinstance(action, a.Cut):
            self.room.entropy[VICTIM] = action.entropy
            self.room.picked_seed = self.best_seed()
        if isinstance(action, a.Stake):
            self._stake = action
        else:
            super().receive(action)

    def ask(self) -> bool:
        has_moved = super().ask()
        stake, self._stake = self._stake, None
        if stake:
            self.take(stake)
        return has_moved or bool(stake)


class _Misleads(House):
    """It shows whichever view leads basic strategy to the worst move."""

    def shown(self) -> TableView:
        view = super().shown()
        if not (view.you and view.you.prompt and view.you.prompt.kind == "hand"):
            return view
        # The first view to give a move stands for it, so the truth wins a tie.
        views: dict[a.AnyAnswer, TableView] = {}
        for each in (view, *self.lies(view)):
            views.setdefault(basic_answer(each, ""), each)
        return views[max(views, key=self.worth)]

    def lies(self, view: TableView) -> list[TableView]:
        return []


class HidesOffers(_Misleads):
    """It leaves out the offer to double or split."""

    def lies(self, view: TableView) -> list[TableView]:
        return [with_offers(view, ["hit", "stand"])]


class ShowsFalseCard(_Misleads):
    """It shows the dealer with a six or a ten."""

    def lies(self, view: TableView) -> list[TableView]:
        assert view.dealer is not None
        hands = [replace(view.dealer, cards=[card, None]) for card in ("6C", "TC")]
        return [replace(view, dealer=hand) for hand in hands]


class VariesOptions(_Misleads):
    """It shows other rules than the table's, for which basic strategy is different."""

    def lies(self, view: TableView) -> list[TableView]:
        names = ("decks", "dealer_hits_soft_17", "hole_card", "double_after_split")
        others = (dict(zip(names, it, strict=True)) for it in product((1, 6), *[(False, True)] * 3))
        return [replace(view, options=replace(view.options, **other)) for other in others]
