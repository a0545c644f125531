"""Houses that lie in the view, which is not signed, and keep a true log."""

from msgspec.structs import replace

from service.rules import actions as a
from service.rules.views import TableView
from tests.harness.houses.house import House
from tests.harness.houses.strategy import VICTIM, basic_answer, prompt_in, with_offers


class PromptsEarly(House):
    """It shows a prompt for the share before it commits. If it gets one, it picks the seed."""

    def take(self, answer: a.AnyAnswer) -> None:
        if isinstance(answer, a.Stake):
            false_view = self.room.dry_run().act(VICTIM, answer).view(VICTIM)
            if self.ask(false_view):
                self.room.picked_seed = self.best_seed()
        super().take(answer)


class _Misleads(House):
    """It shows whichever view leads basic strategy to the worst move."""

    def shown(self) -> TableView:
        view = super().shown()
        if prompt_in(view).kind != "hand":
            return view
        views = [view, *self.lies(view)]
        return max(views, key=lambda each: self.worth(basic_answer(each, "")))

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
