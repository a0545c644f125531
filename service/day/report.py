"""What verifying a folder finds. These names are public, in `--json`."""

from typing import Generic, Literal, TypeVar

from msgspec import Struct, field

from service.audit.report import MOST_LISTED, LogFault, Signature, Verdict
from service.day.fairness import HouseTest, ShuffleTest
from service.day.figures import DayLine, DayTotal
from service.day.reconciling import Mismatch

FolderVerdict = Verdict | Literal["suspect"]
_T = TypeVar("_T")


class Tally(Struct, Generic[_T]):
    """How many there are of something, and the first 100."""

    count: int = 0
    first: list[_T] = []

    def add(self, item: _T) -> None:
        self.count += 1
        if self.count <= MOST_LISTED:
            self.first.append(item)


class Problem(Struct):
    """Why the folder is not a whole download, or a file in it cannot be used."""

    file: str
    detail: str


class FaultyLog(Struct):
    """A log that is `unsound` or `unreadable`."""

    file: str
    verdict: Verdict
    fault: LogFault


class Logs(Struct):
    """The logs by verdict, and sums over those with no fault. `signature` is the weakest."""

    sound: int = 0
    incomplete: Tally[str] = field(default_factory=Tally)
    unsound: Tally[FaultyLog] = field(default_factory=Tally)
    unreadable: Tally[FaultyLog] = field(default_factory=Tally)
    events: int = 0
    marks: int = 0
    shuffles: int = 0
    shuffles_without_entropy: int = 0
    signature: Signature | None = None


class Source(Struct):
    """What was downloaded. `whole_days` is false if the period had not ended at `began_at`."""

    url: str
    app: str
    since: str
    until: str
    began_at: str
    whole_days: bool


class Wallets(Struct):
    """The period's wallet entries, held to each other and to the logs. A debit is `pending` if it
    was on its way to a table when it was saved."""

    entries: int
    wallets: int
    pending: int
    mismatches: Tally[Mismatch]


class FolderReport(Struct):
    """The audit of a folder. `source` and `wallets` are null for a plain folder of logs.

    `differences` are from the service's daily report, and null if that was not compared.
    """

    verdict: FolderVerdict
    summary: str
    source: Source | None
    problems: Tally[Problem]
    skipped: Tally[str]
    logs: Logs
    wallets: Wallets | None
    days: list[DayLine]
    totals: list[DayTotal]
    differences: Tally[str] | None
    shuffles: ShuffleTest
    house: HouseTest
