"""Each day's sums of an app's adjustments. The append adds to them as it writes an entry."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice

from msgspec import Struct

from service.players.wallet_index import EntryPlace, row_start
from service.players.wallet_streams import entries_at
from service.rules.instants import to_instant
from service.rules.refusals import Refusal
from service.store import keys
from service.store.connection import Client, master_of
from service.store.events.streams import PAGE
from service.store.ranges import members_between

_LOW, _HIGH = row_start("adjustment"), row_start("adjustment") + "~"
_ATTEMPTS = 5


class Adjustments(Struct):
    """How many adjustments there were, guests' first chips included, and the chips that they gave
    and took."""

    count: int = 0
    given: int = 0
    taken: int = 0


class AdjustmentTotals:
    """One hash in each partition, with the fields `DAY count`, `DAY given` and `DAY taken`."""

    def __init__(self, client: Client) -> None:
        self._client = client

    def by_day(self, app: str, days: Sequence[str]) -> dict[str, Adjustments]:
        """The sums of each of these UTC days, which are written as 2027-01-05."""
        parts = Adjustments.__struct_fields__
        fields = [f"{day} {part}" for day in days for part in parts]
        pipe = self._client.pipeline(transaction=False)
        for partition in keys.PARTITIONS if days else ():
            pipe.hmget(keys.adjustment_totals(partition, app), fields)
        try:
            sums = (sum(int(it or 0) for it in each) for each in zip(*pipe.execute(), strict=True))
            return {day: Adjustments(*islice(sums, len(parts))) for day in days}
        except ValueError:
            detail = "The totals of adjustments are damaged. Run `vingtun rebuild`."
            raise Refusal("projection_behind", detail) from None

    def reconcile(self, partition: int, app: str, *, repair: bool) -> bool:
        """Whether the totals differed from the entries. Adjustments may be made meanwhile."""
        key, index = keys.adjustment_totals(partition, app), keys.wallet_index(partition, app)
        sums, counted = Counter[str](), set[str]()
        for _ in range(_ATTEMPTS):
            for page in self._uncounted(index, counted):
                self._add(sums, app, page)
                counted.update(page)
            transaction = master_of(self._client, key).pipeline()
            rows, stored = (
                transaction.zlexcount(index, f"[{_LOW}", f"({_HIGH}").hgetall(key).execute()
            )
            if rows == len(counted):
                return self._correct(key, sums, stored, repair)
        raise Refusal("unavailable", f"The adjustments of {app} come too fast to count. Try again.")

    def _uncounted(self, index: str, counted: set[str]) -> Iterator[list[str]]:
        rows = (it for it in members_between(self._client, index, _LOW, _HIGH) if it not in counted)
        while page := list(islice(rows, PAGE)):
            yield page

    def _add(self, sums: Counter[str], app: str, rows: list[str]) -> None:
        places = [EntryPlace.parse(row.removeprefix(_LOW)) for row in rows]
        for _, entry in entries_at(self._client, app, places):
            day, amount = to_instant(entry.at)[:10], entry.change.amount
            sums[f"{day} count"] += 1
            sums[f"{day} {'given' if amount > 0 else 'taken'}"] += abs(amount)

    def _correct(
        self, key: str, sums: Counter[str], stored: dict[bytes, bytes], repair: bool
    ) -> bool:
        differed = False
        for field in sums.keys() | {it.decode() for it in stored}:
            text = stored.get(field.encode(), b"0")
            if text != b"%d" % sums[field]:
                differed = True
                if repair and text.isdigit() and text == b"%d" % int(text):
                    # It only adds, so that an adjustment made meanwhile still counts.
                    self._client.hincrby(key, field, sums[field] - int(text))
                elif repair:
                    self._client.hset(key, field, sums[field])
        return differed
