"""The read models, one in each file. A new one needs only its file and a place in `MODELS`."""

from service.books.model import ReadModel
from service.books.models.closed import ClosedTables
from service.books.models.daily import DailyFigures
from service.books.models.entries import EntryIndex
from service.books.models.ledger import Ledger
from service.books.models.lobby import LobbyIndex
from service.books.models.milestones import Milestones
from service.books.models.rounds import RoundIndex
from service.books.models.statements import StatementIndex

# Each commit is folded in this order. A milestone has the rounds as they were before it, and a
# statement has those that it ended.
MODELS: tuple[type[ReadModel], ...] = (
    Milestones,
    RoundIndex,
    StatementIndex,
    EntryIndex,
    Ledger,
    LobbyIndex,
    DailyFigures,
    ClosedTables,
)
