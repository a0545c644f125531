"""A table together with the seat from which it is seen."""

from msgspec import Struct

from service import clock
from service.auth.credentials import Credential
from service.rules.state import Seat
from service.rules.views import TableView, table_view
from service.tables.access import admit
from service.tables.cache import Loaded


class Viewer(Struct, frozen=True):
    """A credential that was admitted to a table, and the seat whose cards it may see."""

    loaded: Loaded
    seat: Seat | None

    @classmethod
    def of(cls, who: Credential, loaded: Loaded) -> "Viewer":
        return cls(loaded, admit(who, loaded))

    def view(self, receipt: str = "") -> TableView:
        it, now = self.loaded, clock.now()
        return table_view(it.table, it.head.hash, it.names, self.seat, it.seeds, now, receipt)
