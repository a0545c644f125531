"""Checking that chips move only when a payment is due, and that each one due is made."""

from collections import deque
from typing import NamedTuple

from vingtun_client.proof.faults import Fault, Json, require
from vingtun_client.proof.results import check_results
from vingtun_client.proof.table import Table


class _Payment(NamedTuple):
    payer: str
    payee: str
    amount: int
    reason: str

    def __str__(self) -> str:
        return f"{self.amount} from {self.payer} to {self.payee} ({self.reason})"


class Payments:
    """The payments that are due, and those that a void would reverse."""

    def __init__(self) -> None:
        self._due: deque[_Payment] = deque()
        self._in_round: list[_Payment] = []
        self._cashed_out = 0

    def check(self, table: Table, event: Json) -> None:
        kind, data, cause = event["type"], event["data"], event["cause"]
        # The limit of chips can order a close between two reversals of a voided round.
        if self._due and (cause or kind not in ("chips_moved", "close_ordered")):
            raise Fault("chips", f"A payment should come here: {self._due[0]}.")
        action = cause["action"] if cause else {}
        if action.get("type") == "buy_in":
            self._expect("cashier", f"player:{action['player_id']}", action["amount"], "buy_in")
        match kind:
            case "seat_taken":
                amount = action["buy_in"]
                amount = table.options["starting_chips"] if amount is None else amount
                self._expect("cashier", f"player:{data['player_id']}", amount, "buy_in")
            case "chips_moved":
                self._check_move(table, data)
            case "hand_settled":
                self._settle_hand(table, data)
            case "insurance_settled":
                bet = table.seats[data["seat"]].insurance
                is_open = bet == {"stake": data["stake"], "net": None} and not table.voided
                require(is_open, "chips", "The seat has no such insurance to settle.")
                self._expect("house", table.account(data["seat"]), data["paid"], "insurance")
            case "bid_accepted":
                buyer, seller = table.account(data["buyer"]), table.account(data["seat"])
                self._expect(buyer, seller, data["amount"], "bank_sale")
            case "round_voided":
                while self._in_round:
                    paid = self._in_round.pop()
                    self._expect(paid.payee, paid.payer, paid.amount, "void")
            case "round_ended":
                self._in_round = []
                if not table.voided:
                    check_results(table)
            case "seat_left":
                owes = -table.balances[table.account(data["seat"])]
                square = data["cashed_out"] == self._cashed_out and data["owes"] == owes >= 0
                require(square, "chips", "The seat does not leave with its balance.")
                self._cashed_out = 0

    def _check_move(self, table: Table, data: Json) -> None:
        made = _Payment(data["from"], data["to"], data["amount"], data["reason"])
        if made.reason == "cash_out" and not self._due:
            self._cashed_out = max(table.balances[made.payer], 0)
            self._expect(made.payer, "cashier", self._cashed_out, "cash_out")
        require(self._due and self._due.popleft() == made, "chips", f"{made} is not due.")
        if made.reason in ("hand", "insurance"):
            self._in_round.append(made)

    def _settle_hand(self, table: Table, data: Json) -> None:
        """Checks the payment. Whether it is what the cards owe is known when the round ends."""
        seat, owed = data["seat"], data["owed"]
        hand = table.players()[seat].hands[data["hand"]]
        is_open = hand.outcome is None and hand.stake == data["stake"] and not table.voided
        require(is_open, "chips", "The seat has no such stake to settle.")
        paid = max(-table.cover(seat), min(owed, table.cover(table.bank_seat)))
        require(data["paid"] == paid, "chips", f"The hand should be paid {paid}.")
        self._expect(table.account(table.bank_seat), table.account(seat), paid, "hand")

    def _expect(self, payer: str, payee: str, amount: int, reason: str) -> None:
        if amount < 0:
            payer, payee = payee, payer
        if amount:
            self._due.append(_Payment(payer, payee, abs(amount), reason))
