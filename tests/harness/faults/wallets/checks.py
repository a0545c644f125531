"""What must hold of wallets and rooms afterwards: from the answers, the entries and the logs."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import accumulate, pairwise
from typing import NamedTuple

from tests.harness.faults.checks import Complaints
from tests.harness.faults.choices import GAMES
from tests.harness.faults.evidence import Evidence, Hit, WalletEvidence
from tests.harness.faults.wallets.sittings import Transfer, buy_ins, sittings


class Totals(NamedTuple):
    adjustments: int
    balances: int
    at_seats: int
    house: int


def totals(wallets: WalletEvidence) -> Totals:
    """Each from a different source: what was acknowledged, the entries, and the logs."""
    accounts: Counter[str] = Counter()
    for table in wallets.tables.values():
        for move in table.log.data_of("chips_moved"):
            accounts[move["from"].partition(":")[0]] -= move["amount"]
            accounts[move["to"].partition(":")[0]] += move["amount"]
    records = wallets.players.values()
    adjustments = sum(sum(record.adjustments.values()) for record in records)
    balances = sum(entry.amount for record in records for entry in record.entries)
    return Totals(adjustments, balances, accounts["player"], accounts["house"])


def outcomes(wallets: WalletEvidence) -> list[tuple[Hit, str]]:
    """What came of the chips that each aimed fault caught on their way."""
    seated = {buy_in.reference: "seated" for buy_in in buy_ins(wallets)}
    refunded = {it.reference: "refunded" for it in _entries(wallets, "refund")}
    credited = {it.reference: "credited" for it in _entries(wallets, "cash_out")}
    of_debits = seated | refunded
    return [
        (hit, (of_debits if hit.kind.endswith("debit") else credited).get(hit.reference, "lost"))
        for hit in wallets.hits
    ]


def faults_landed_between_steps(evidence: Evidence) -> Complaints:
    found = outcomes(evidence.wallets)
    if not any(hit.kind == "strand_debit" and end == "refunded" for hit, end in found):
        yield "No refund shows that a buy-in was stopped between its two steps."
    if not any(hit.kind == "kill_before_credit" for hit, _ in found):
        yield "No kill came between a seat's leaving and its credit."
    for hit in (hit for hit, end in found if end == "lost"):
        yield f"{hit.player_id}: nothing came of {hit.reference} after {hit.kind}."


def promise_holds(evidence: Evidence) -> Complaints:
    found = totals(evidence.wallets)
    if found.adjustments != found.balances + found.at_seats + found.house:
        yield f"They do not add up: {found}."


def never_below_zero(evidence: Evidence) -> Complaints:
    for player_id, record in evidence.wallets.players.items():
        sums = list(accumulate(entry.amount for entry in record.entries))
        if min(sums, default=0) < 0:
            yield f"{player_id} was at {min(sums):,}."
        if sums != [entry.balance for entry in record.entries]:
            yield f"{player_id}: the entries' balances are not the sums of their amounts."


def adjustments_counted_once(evidence: Evidence) -> Complaints:
    for player_id, record in evidence.wallets.players.items():
        entered = [(it.reference, it.amount) for it in record.entries if it.reason == "adjustment"]
        for adjustment, times in _surplus(entered, record.adjustments.items()):
            yield f"{player_id}: the entries are {times:+} on {adjustment}."


def buy_ins_counted_once(evidence: Evidence) -> Complaints:
    """One that the player gave up may have landed, or not."""
    landed = defaultdict(list)
    for buy_in in buy_ins(evidence.wallets):
        landed[buy_in.player_id].append((buy_in.table_id, buy_in.amount))
    for player_id, record in evidence.wallets.players.items():
        allowed = Counter(set(record.offered) - record.refused)
        for amount in Counter(amount for _, amount in landed[player_id]) - allowed:
            yield f"{player_id}: a buy-in of {amount:,} was repeated, refused or never asked for."
        for table_id, amounts in record.purchases:
            if not any((table_id, amount) in landed[player_id] for amount in amounts):
                yield f"{player_id}: an acknowledged buy-in is not in the log of {table_id}."


def debits_landed_or_came_back(evidence: Evidence) -> Complaints:
    wallets = evidence.wallets
    debits = [debit._replace(amount=-debit.amount) for debit in _entries(wallets, "buy_in")]
    for it, times in _surplus(debits, [*buy_ins(wallets), *_entries(wallets, "refund")]):
        yield f"Against its buy-in or refund, the debits are {times:+} on {it}."


def sittings_credited_once(evidence: Evidence) -> Complaints:
    owed = [
        sitting.buy_ins[0]._replace(amount=sitting.cashed_out)
        for sitting in sittings(evidence.wallets)
        if sitting.buy_ins and sitting.cashed_out is not None
    ]
    for it, times in _surplus(_entries(evidence.wallets, "cash_out"), owed):
        yield f"Against the logs, the cash-outs are {times:+} on {it}."


def one_seat_in_a_room(evidence: Evidence) -> Complaints:
    """Every process has the same clock, so the times of two logs can be compared."""
    stays = defaultdict(list)
    for it in sittings(evidence.wallets):
        if it.table.room:
            stays[it.player_id, it.table.room].append((it.began, it.ended))
    for (player_id, room), spans in stays.items():
        for (_, ended), (began, _) in pairwise(sorted(spans)):
            if began < ended:
                yield f"{player_id} took a second seat in {room} at {began}."


def rooms_emptied(evidence: Evidence) -> Complaints:
    for room in GAMES:
        if (counts := evidence.wallets.rooms.get(room)) != (0, 0):
            yield f"The tables and players of {room} are {counts}."
    for sitting in sittings(evidence.wallets):
        if sitting.cashed_out is None:
            yield f"{sitting.player_id} never left {sitting.table.id}."


def service_agrees(evidence: Evidence) -> Complaints:
    wallets, audit = evidence.wallets, evidence.wallets.audit
    agreeing = {"checked": len(wallets.players), "mismatches": 0, "first": []}
    if audit.get("verdict") != "sound" or audit["wallets"] != agreeing:
        yield f"The audit is {audit.get('verdict') or 'unfinished'}: {audit.get('wallets')}."
    for player_id, record in wallets.players.items():
        if record.served != (sum(entry.amount for entry in record.entries), 0):
            yield f"{player_id}: the balance and chips at tables are served as {record.served}."


WALLET_CHECKS = {
    "faults landed between the steps of buy-ins and cash-outs": faults_landed_between_steps,
    "adjustments = balances + the seats' chips + the house's winnings": promise_holds,
    "no wallet was ever below zero": never_below_zero,
    "each adjustment was entered once, or never if refused": adjustments_counted_once,
    "each acknowledged buy-in landed once, and no refused one": buy_ins_counted_once,
    "each debit reached its table or was refunded, and not both": debits_landed_or_came_back,
    "each sitting was credited once, with what it left with": sittings_credited_once,
    "no player had two seats in a room at one time": one_seat_in_a_room,
    "the rooms and the wallet tables are empty": rooms_emptied,
    "the service's audit and balances agree": service_agrees,
}


def _entries(wallets: WalletEvidence, reason: str) -> list[Transfer]:
    return [
        Transfer(player_id, entry.table_id, entry.reference, entry.amount)
        for player_id, record in wallets.players.items()
        for entry in record.entries
        if entry.reason == reason
    ]


def _surplus(found: Iterable[object], wanted: Iterable[object]) -> Iterator[tuple[object, int]]:
    """Each thing that is there too often or too seldom, and by how many times."""
    times = Counter(found)
    times.subtract(wanted)
    return ((it, surplus) for it, surplus in times.items() if surplus)
