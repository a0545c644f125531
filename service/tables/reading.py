"""Reading one table: its view, its events with a seat's own cards added, and its log."""

from collections.abc import Iterator

from service.auth.credentials import Credential
from service.auth.signing import Signer
from service.log.commits import read_event
from service.log.envelope import Line
from service.rules.events import CardDealt, CardShown
from service.rules.state import Dealt
from service.rules.views import TableView
from service.store.events.streams import Streams
from service.tables.cache import Loaded, TableCache
from service.tables.viewer import Viewer


class Reader:
    """Reads a table for a viewer, who is shown only the cards that they may see."""

    def __init__(self, store: Streams, cache: TableCache, signer: Signer) -> None:
        self._store = store
        self._cache = cache
        self.receipt = signer.receipt

    def viewer(self, who: Credential, table_id: str) -> Viewer:
        return Viewer.of(who, self._cache.current(table_id))

    def view(self, viewer: Viewer) -> TableView:
        return viewer.view(self.receipt(viewer.loaded.table.id, viewer.loaded.head))

    def events(self, viewer: Viewer, after: int, limit: int) -> list[Line]:
        until = min(after + limit, viewer.loaded.head.seq)
        return self.with_own_cards(viewer, list(self.lines(viewer.loaded.table.id, after, until)))

    def lines(self, table_id: str, after: int, until: int) -> Iterator[Line]:
        for commit in self._store.commits(table_id, after, until):
            yield from (line for line in commit.lines(table_id) if after < line.seq <= until)

    def whole_log(self, loaded: Loaded) -> Iterator[Line]:
        """Every line of a table's log.

        Fails now, and not part of the way through, if the table's archive cannot be read.
        """
        if loaded.table.closed and (log := self._store.archive.log(loaded.table.id)):
            log.check()
        return self.lines(loaded.table.id, 0, loaded.head.seq)

    def with_own_cards(self, viewer: Viewer, lines: list[Line]) -> list[Line]:
        """Add `private` to each face-down deal that went to the viewer."""
        seat = viewer.seat
        if seat is None:
            return lines
        told = lines.copy()
        for index, line in enumerate(lines):
            if line.body.type == "card_dealt" and line.seq > seat.taken_seq:
                dealt = read_event(line.body)
                if isinstance(dealt, CardDealt) and dealt.seat == seat.number and not dealt.card:
                    card = Dealt(dealt.shuffle, dealt.position, None)
                    told[index] = line.with_private(self.face(viewer.loaded, card, line.seq))
        return told

    def face(self, loaded: Loaded, card: Dealt, down_at: int) -> str:
        """The face of a card that was down at an event.

        From the seed while the card is face down; after that, from the event that showed it.
        """
        table = loaded.table
        if card in table.cards_in_round():
            return loaded.seeds.face(table, card.shuffle, card.position)
        later = (
            body for c in self._store.commits(table.id, down_at, table.seq) for body in c.bodies
        )
        shown = (read_event(body) for body in later if body.type == "card_shown")
        return next(
            event.card
            for event in shown
            if isinstance(event, CardShown) and Dealt(event.shuffle, event.position, None) == card
        )
