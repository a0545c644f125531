"""Accounting for every chip, with none of the rules' code: a replay would repeat its bugs."""

from collections import Counter, deque
from collections.abc import Mapping

from msgspec import Struct

from service.audit.steps import Steps, at_every_event
from service.audit.winnings import WINNINGS, Winnings
from service.log.entries import Entry
from service.log.faults import Unsound
from service.rules import events as e
from service.rules.actions import BuyIn, TakeSeat


class _Move(Struct, frozen=True):
    payer: str
    payee: str
    amount: int
    reason: str

    def __str__(self) -> str:
        return f"{self.amount} from {self.payer} to {self.payee} ({self.reason})"


class ChipCount:
    """The balances and the payments due.

    Chips move only when something has made a payment due, and every one that is due is made.
    """

    def __init__(self, created: e.TableCreated) -> None:
        self._winnings: Winnings = WINNINGS[created.game](created.options)
        self._credit: int | None = created.options["credit_limit"]
        self._may_pay_short = False
        self._starting_chips: int = created.options["starting_chips"]
        self._accounts: dict[int, str] = {}
        self._balances: Counter[str] = Counter()
        self._cashed_out: dict[str, int] = {}
        self._due: deque[_Move] = deque()
        self._paid_in_round: list[_Move] = []
        own: Steps = {
            e.SeatTaken: self._seat_taken,
            e.SeatLeft: self._seat_left,
            e.ChipsMoved: self._moved,
            e.HandSettled: self._settled,
            e.InsuranceSettled: self._insurance_settled,
            e.BidAccepted: self._bank_sold,
            e.RoundVoided: self._voided,
            e.RoundEnded: self._round_ended,
            e.TableClosed: self._closed,
        }
        self.parts = (at_every_event(self._any_event), self._winnings.steps, own)

    def resume(self, seated: Mapping[int, str]) -> None:
        """Start just before a round, with no balance known: any payer may have run short."""
        self._accounts = {seat: f"player:{player_id}" for seat, player_id in seated.items()}
        self._may_pay_short, self._credit = self._credit is not None, None

    def _any_event(self, entry: Entry, event: e.Event) -> None:
        # The limit of chips can order a close between two reversals of a voided round.
        if self._due and (entry.cause or type(event) not in (e.ChipsMoved, e.CloseOrdered)):
            raise _fault(entry, f"A payment should come here: {self._due[0]}.")
        if entry.cause and type(action := entry.cause.action) is BuyIn:
            self._expect("cashier", f"player:{action.player_id}", action.amount, "buy_in")

    def _seat_taken(self, entry: Entry, event: e.SeatTaken) -> None:
        account = self._accounts[event.seat] = f"player:{event.player_id}"
        if entry.cause and isinstance(action := entry.cause.action, TakeSeat):
            amount = self._starting_chips if action.buy_in is None else action.buy_in
            self._expect("cashier", account, amount, "buy_in")

    def _seat_left(self, entry: Entry, event: e.SeatLeft) -> None:
        account = self._account(entry, event.seat)
        del self._accounts[event.seat]
        balance, cashed_out = self._balances[account], self._cashed_out.pop(account, 0)
        if balance > 0:
            raise _fault(entry, f"The {balance} chips of {account} should be cashed out first.")
        if (event.cashed_out, event.owes) != (cashed_out, -balance):
            raise _fault(entry, f"By the ledger, `cashed_out` is {cashed_out}, `owes` {-balance}.")

    def _moved(self, entry: Entry, event: e.ChipsMoved) -> None:
        move = _Move(event.payer, event.payee, event.amount, event.reason)
        if move.reason == "cash_out" and not self._due:
            self._cashed_out[move.payer] = balance = max(self._balances[move.payer], 0)
            self._expect(move.payer, "cashier", balance, "cash_out")
        if not self._due:
            raise _fault(entry, f"No payment is due, but the log moves {move}.")
        if move != (due := self._due.popleft()):
            raise _fault(entry, f"The payment due is {due}, but the log moves {move}.")
        if self._covered(move.payer, move.amount) < move.amount:
            raise _fault(entry, f"This takes {move.payer} past the table's credit limit.")
        self._balances[move.payer] -= move.amount
        self._balances[move.payee] += move.amount
        if move.reason in ("hand", "insurance"):
            self._paid_in_round.append(move)

    def _settled(self, entry: Entry, event: e.HandSettled) -> None:
        player, banker = self._account(entry, event.seat), self._winnings.banker
        bank = self._account(entry, banker) if banker else "house"
        payer, payee, sign = (bank, player, 1) if event.owed > 0 else (player, bank, -1)
        amount = self._covered(payer, abs(event.owed))
        if self._may_pay_short:
            amount = min(amount, abs(event.paid))
        if event.paid != sign * amount:
            raise _fault(entry, f"By the ledger, `paid` is {sign * amount}, not {event.paid}.")
        self._expect(payer, payee, amount, "hand")

    def _insurance_settled(self, entry: Entry, event: e.InsuranceSettled) -> None:
        player = self._account(entry, event.seat)
        payer, payee = ("house", player) if event.paid > 0 else (player, "house")
        self._expect(payer, payee, abs(event.paid), "insurance")

    def _bank_sold(self, entry: Entry, event: e.BidAccepted) -> None:
        buyer, seller = self._account(entry, event.buyer), self._account(entry, event.seat)
        self._expect(buyer, seller, event.amount, "bank_sale")

    def _voided(self, entry: Entry, event: e.RoundVoided) -> None:
        for move in reversed(self._paid_in_round):
            self._expect(move.payee, move.payer, move.amount, "void")

    def _round_ended(self, entry: Entry, event: e.RoundEnded) -> None:
        self._paid_in_round = []

    def _closed(self, entry: Entry, event: e.TableClosed) -> None:
        if self._accounts:
            raise _fault(entry, f"Seat {min(self._accounts)} should be cashed out and left first.")

    def _expect(self, payer: str, payee: str, amount: int, reason: str) -> None:
        if amount > 0:
            self._due.append(_Move(payer, payee, amount, reason))

    def _covered(self, account: str, amount: int) -> int:
        if self._credit is None or account in ("cashier", "house"):
            return amount
        return min(amount, self._balances[account] + self._credit)

    def _account(self, entry: Entry, seat: int) -> str:
        if seat not in self._accounts:
            raise _fault(entry, f"Nobody is in seat {seat}.")
        return self._accounts[seat]


def _fault(entry: Entry, detail: str) -> Unsound:
    return Unsound(entry.seq, "chips", detail)
