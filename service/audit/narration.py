"""Events in words."""

from collections.abc import Mapping

from service.rules import events as e
from service.rules.cards import total
from service.rules.terms import DEALER, HOUSE, PLAYER, BankReason, CloseReason, LeaveReason, Outcome

THE_DEALER = "The dealer"

_WHY: dict[Outcome, str] = {
    "higher": "{own} beats the banker's {bank}",
    "lower": "{own} is below the banker's {bank}",
    "tie_to_bank": "both have {own}, and ties go to the bank",
    "bust": "bust with {own}",
    "banker_bust": "the banker is bust with {bank}",
    "natural": "a natural wins twice the stake",
    "banker_natural": "the banker's natural takes twice the stake",
    "both_naturals": "a natural pays the banker's natural one stake",
    "card_bonus": "the bonus for {count} cards making {own}",
    "three_sevens": "three sevens win twice the stake",
    "push": "both have {own}",
    "surrendered": "half is the price of surrender",
}
_WHY_AT_THE_HOUSE: dict[Outcome, str] = _WHY | {
    "higher": "{own} beats the dealer's {bank}",
    "lower": "{own} is below the dealer's {bank}",
    "banker_bust": "the dealer is bust with {bank}",
    "natural": "a natural",
    "banker_natural": "the dealer has a natural",
}
_ORDINALS = dict(enumerate(("first", "second", "third", "fourth")))
_BANK: dict[BankReason, str] = {
    "jack_of_spades": "has the jack of spades, and takes the bank",
    "natural": "takes the bank with that natural",
    "sale": "takes over the bank",
    "succession": "takes the bank, since the banker is no longer in play",
}
_CLOSE: dict[CloseReason, str] = {
    "operator": "The operator orders the table closed.",
    "idle": "The table has been idle too long, and will close.",
    "chip_limit": "An account has reached the limit of chips, so the table will close.",
    "max_rounds": "That was the last round of the match.",
}
_LEAVING: dict[LeaveReason, str] = {
    "asked": "asks to leave",
    "removed": "is removed",
    "out_of_play": "has been out of play too long",
}
_PLAIN: dict[type[e.Event], str] = {
    e.TablePaused: "The operator pauses the table.",
    e.TableResumed: "The operator ends the pause.",
    e.TableClosed: "The table is closed.",
    e.TokenReissued: "The operator is given a new token for {who}.",
    e.SeatSatIn: "{who} sits in.",
    e.DeadlineExtended: "{who} is given more time, after an outage.",
    e.ShuffleCommitted: "Shuffle {it.shuffle}: {it.size} cards, committed as {it.commitment:.12}.",
    e.ShareGiven: "{who} gives a share of the cut: {it.entropy}.",
    e.ShareWithheld: "{who} is left out and keeps the stake, having given no share of the cut.",
    e.CardBurned: "{it.card} is burned.",
    e.CardShown: "{who} shows {it.card}.",
    e.ShuffleRevealed: "The seed of shuffle {it.shuffle} is revealed: {it.seed:.12}.",
    e.RoundOpened: "Round {it.round}: {who} deals.",
    e.StakePlaced: "{who} stakes {it.amount}.",
    e.StakesDoubled: "{who} doubles every stake.",
    e.StakeRedoubled: "{who} redoubles, to {it.amount}.",
    e.HandHit: "{who} hits.",
    e.HandStood: "{who} stands.",
    e.HandDoubled: "{who} doubles down, to {it.amount}.",
    e.HandSplit: "{who} splits, and stakes {it.amount} more.",
    e.HandSurrendered: "{who} surrenders.",
    e.InsuranceTaken: "{who} insures for {it.amount}.",
    e.HoleCardChecked: "The dealer looks for a natural.",
    e.RoundVoided: "The operator voids round {it.round}.",
    e.SaleOpened: "{who} offers the bank for sale.",
    e.BidPlaced: "{who} bids {it.amount}.",
    e.BidWithdrawn: "The bid of {who} is withdrawn.",
    e.BankKept: "{who} keeps the bank.",
    e.SaleLapsed: "The sale of the bank lapses.",
}


class Narrator:
    """A teller of events. Give it every one in order, from a table's start or from a round's."""

    def __init__(self, names: Mapping[str, str], seated: Mapping[int, str] | None = None) -> None:
        """`names` are display names by player_id; `seated` gives who is already in which seat."""
        self._names = names
        self._players = dict(seated or {})
        # By seat and number.
        self._hands: dict[tuple[int, int], list[str]] = {}
        self._banker = 0
        self._asked: set[int] = set()

    def tell(self, event: e.Event) -> str | None:
        """A sentence, or None for an event that a listener would not miss."""
        self._follow(event)
        who = self._subject(event)
        plain = _PLAIN.get(type(event))
        sentence = plain.format(who=who, it=event) if plain else self._compose(event, who)
        if sentence and isinstance(event, e.Decision) and event.by_default:
            unasked = isinstance(event, e.HandStood) and event.seat not in self._asked
            sentence = f"{sentence[:-1]}, {'with nothing to choose' if unasked else 'by default'}."
        if isinstance(event, e.Decision | e.PromptWithdrawn):
            self._asked.discard(event.seat)
        return sentence

    def _follow(self, event: e.Event) -> None:
        match event:
            case e.PromptOpened():
                self._asked.add(event.seat)
            case e.SeatTaken():
                self._players[event.seat] = event.player_id
            case e.RoundOpened():
                self._banker, self._hands = event.seat, {}
            case e.CardDealt() | e.CardShown() if event.card:
                self._hands.setdefault((event.seat, event.hand), []).append(event.card)
            case e.HandSplit():
                pair = self._hands.get((event.seat, event.hand), [])
                self._hands[event.seat, event.hand] = pair[:1]
                self._hands[event.seat, event.new_hand] = pair[1:]

    def _subject(self, event: e.Event) -> str:
        """Who the event is about, and which hand if the seat has split."""
        seat = getattr(event, "seat", DEALER)
        ordinal = _ORDINALS.get(getattr(event, "hand", -1))
        if ordinal and (seat, 1) in self._hands:
            return f"{self._who(seat)} ({ordinal} hand)"
        return self._who(seat)

    def _compose(self, event: e.Event, who: str) -> str | None:
        match event:
            case e.SeatTaken():
                return f"{who} takes seat {event.seat}."
            case e.KeySet():
                signs = f"with the key {event.key:.12}" if event.key else "nothing"
                return f"{who} will sign {signs}."
            case e.SeatSatOut():
                return f"{who} sits out{', having been absent' * (event.reason == 'absent')}."
            case e.LeaveAnnounced():
                return f"{who} {_LEAVING[event.reason]}."
            case e.SeatLeft():
                purse = f"owing {event.owes}" if event.owes else f"cashing out {event.cashed_out}"
                return f"{who} leaves, {purse}."
            case e.CloseOrdered():
                return _CLOSE[event.reason]
            case e.BankPassed():
                return f"{who} {_BANK[event.reason]}."
            case e.BidAccepted():
                return f"{who} sells the bank to {self._who(event.buyer)} for {event.amount}."
            case e.PackCut():
                mixed = "mixes the shares, and " * (event.seat == DEALER)
                return f"{who} {mixed}cuts at {event.position}."
            case e.CardDealt():
                return f"{who} gets {event.card or 'a card face down'}."
            case e.SeatPassed():
                return f"{who} does not {'insure' if event.kind == 'insurance' else event.kind}."
            case e.InsuranceSettled():
                return f"{who} {_gains(event.paid)} on an insurance of {event.stake}."
            case e.HandSettled():
                return self._result(event, who)
            case e.ChipsMoved(reason="buy_in"):
                return f"{self._holder(event.payee)} buys in for {event.amount}."
            case e.ChipsMoved(reason="void"):
                payer = self._holder(event.payer)
                payee = "the dealer" if event.payee == HOUSE else self._holder(event.payee)
                return f"{payer} gives {event.amount} back to {payee}."
        return None

    def _result(self, event: e.HandSettled, who: str) -> str:
        own = self._hands.get((event.seat, event.hand), [])
        bank = self._hands.get((self._banker, 0), [])
        reasons = _WHY_AT_THE_HOUSE if self._banker == DEALER else _WHY
        why = reasons[event.outcome].format(own=total(own), bank=total(bank), count=len(own))
        short = f" Only {abs(event.paid)} can be covered." if event.paid != event.owed else ""
        return f"{who} {_gains(event.owed)} on a stake of {event.stake}: {why}.{short}"

    def _who(self, seat: int) -> str:
        return self._holder(HOUSE if seat == DEALER else PLAYER + self._players.get(seat, ""))

    def _holder(self, account: str) -> str:
        player_id = account.removeprefix(PLAYER)
        return THE_DEALER if account == HOUSE else self._names.get(player_id, player_id)


def _gains(chips: int) -> str:
    if chips == 0:
        return "neither wins nor loses"
    return f"wins {chips}" if chips > 0 else f"loses {-chips}"
