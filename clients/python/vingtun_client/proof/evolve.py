"""How each event changes a table. Nothing is checked here."""

from collections.abc import Callable

from vingtun_client.proof.decisions import DECISIONS
from vingtun_client.proof.faults import Json
from vingtun_client.proof.hands import Card, Hand
from vingtun_client.proof.table import DEALER, Pack, Prompt, Sitting, Table

_Change = Callable[[Table, Json, Json], None]


def evolve(table: Table, event: Json) -> None:
    kind, data = event["type"], event["data"]
    if kind in DECISIONS:
        table.prompts.pop(data["seat"], None)
    _CHANGES[kind](table, event, data)


def table_at_opening(created: Json, opened: Json, view: Json) -> Table:
    """The table just after a `round_opened`, for a reader who starts there.

    The seats and their balances are then the word of the `view`, to which the house is held.
    """
    table = Table(created)
    for it in view["seats"]:
        out = it["status"] == "sitting_out"
        seat = Sitting(it["player_id"], it["bot"], key_is_known=False, sitting_out=out)
        table.seats[it["seat"]], table.balances[seat.account] = seat, it["balance"]
    if (pack := view["pack"]) and not table.joint_cut:
        table.pack = table.sealed[pack["shuffle"]] = Pack(
            pack["shuffle"], pack["commitment"], pack["remaining"], False, burned=pack["burned"]
        )
    table.phase, table.rounds_left = view["phase"], view["rounds_left"]
    table.banker = opened["data"]["seat"] or None
    evolve(table, opened)
    return table


def _life(table: Table, event: Json, data: Json) -> None:
    match event["type"]:
        case "phase_entered" | "table_closed":
            table.phase, table.next_round_at = data.get("phase", "closed"), None
            table.bids = {}
        case "table_paused" | "table_resumed":
            table.paused = event["type"] == "table_paused"
        case "close_ordered":
            table.closing = True
        case "intermission_began":
            table.next_round_at = data["deadline"]


def _seating(table: Table, event: Json, data: Json) -> None:
    number = data["seat"]
    match event["type"]:
        case "seat_taken":
            table.seats[number] = Sitting(data["player_id"], data.get("bot"))
        case "key_set":
            table.seats[number].key, table.seats[number].key_is_known = data["key"], True
        case "seat_sat_out" | "seat_sat_in":
            table.seats[number].sitting_out = event["type"] == "seat_sat_out"
        case "leave_announced":
            table.seats[number].leaving = data["reason"]
        case "seat_left":
            del table.seats[number]
            table.banker = None if table.banker == number else table.banker


def _chips(table: Table, event: Json, data: Json) -> None:
    table.balances[data["from"]] -= data["amount"]
    table.balances[data["to"]] += data["amount"]
    if data["reason"] == "buy_in" and table.joint_cut and table.pack:
        for seat in table.seats.values():
            if seat.account == data["to"] and seat.hands:
                seat.late_chips += data["amount"]


def _prompts(table: Table, event: Json, data: Json) -> None:
    seat = data["seat"]
    match event["type"]:
        case "prompt_opened":
            hand = data.get("hand") or 0 if data["kind"] == "hand" else None
            table.prompts[seat] = Prompt(
                event["seq"], event["hash"], seat, data["kind"], hand, data["deadline"]
            )
        case "prompt_withdrawn":
            del table.prompts[seat]
            table.abandoned = bool(table.round_seats)
        case "deadline_extended":
            table.prompts[seat].deadline = data["deadline"]


def _packs(table: Table, event: Json, data: Json) -> None:
    shuffle = data["shuffle"]
    match event["type"]:
        case "shuffle_committed":
            pack = Pack(shuffle, data["commitment"], data["size"], left_out=table.cards_in_round())
            table.pack = table.sealed[shuffle] = pack
        case "share_given":
            table.seats[data["seat"]].share = data["entropy"]
        case "share_withheld":
            table.seats[data["seat"]].hands = []
        case "pack_cut":
            table.sealed[shuffle].cut = data
        case "pack_retired":
            table.pack = None
        case "shuffle_revealed":
            del table.sealed[shuffle]
        case "card_shown":
            table.sealed[shuffle].drawn[data["position"]].face = data["card"]


def _draws(table: Table, event: Json, data: Json) -> None:
    pack = table.sealed[data["shuffle"]]
    card = Card(pack.shuffle, data.get("position", 0), data["card"])
    pack.drawn[card.position] = card
    pack.remaining -= 1
    if event["type"] == "card_burned":
        pack.burned = card.face
    elif event["type"] == "card_dealt":
        hand = table.hands_at(data["seat"])[data["hand"]]
        hand.cards.append(card)
        hand.wants_card = False
        card.peeked = event.get("private", {}).get("card")


def _rounds(table: Table, event: Json, data: Json) -> None:
    match event["type"]:
        case "round_opened":
            table.round, table.round_seats = data["round"], data["seats"]
            table.bank_for_sale = table.voided = False
            table.dealer = Hand() if data["seat"] == DEALER else None
            for number, seat in table.seats.items():
                seat.hands, seat.late_chips = [Hand()] if number in data["seats"] else [], 0
                seat.insurance = seat.staked_by = seat.pledge = seat.share = None
        case "round_voided":
            table.voided = True
            for seat in table.seats.values():
                seat.insurance = seat.insurance and seat.insurance | {"net": None}
                for hand in seat.hands:
                    hand.outcome = hand.owed = hand.net = None
        case "round_ended":
            counts = any(hand.outcome for seat in table.seats.values() for hand in seat.hands)
            if table.rounds_left and counts:
                table.rounds_left -= 1
            table.round_seats, table.abandoned = [], False


def _bets(table: Table, event: Json, data: Json) -> None:
    seat = table.seats[data["seat"]]
    match event["type"]:
        case "seat_passed" if data["kind"] == "stake":
            seat.hands = []
        case "stake_placed":
            seat.hands[0].stake, seat.pledge = data["amount"], data.get("pledge")
            seat.staked_by = None if data.get("by_default") else event["cause"]["action"]
        case "stakes_doubled":
            for stake in data["stakes"]:
                table.seats[stake["seat"]].hands[0].stake = stake["amount"]
        case "stake_redoubled":
            seat.hands[0].stake = data["amount"]
        case "insurance_taken":
            seat.insurance = {"stake": data["amount"], "net": None}
        case "insurance_settled":
            seat.insurance = {"stake": data["stake"], "net": data["paid"]}


def _hands(table: Table, event: Json, data: Json) -> None:
    hands = table.seats[data["seat"]].hands
    hand = hands[data["hand"]]
    match event["type"]:
        case "hand_hit":
            hand.wants_card = True
        case "hand_stood":
            hand.stood = True
        case "hand_doubled":
            hand.stake, hand.wants_card, hand.stood = data["amount"], True, True
        case "hand_split":
            hands.append(Hand([hand.cards.pop()], data["amount"], is_split=True, wants_card=True))
            hand.is_split = hand.wants_card = True
        case "hand_surrendered":
            hand.surrendered = True
        case "hand_settled":
            hand.outcome, hand.owed, hand.net = data["outcome"], data["owed"], data["paid"]


def _bank(table: Table, event: Json, data: Json) -> None:
    match event["type"]:
        case "bank_passed":
            table.banker, table.bank_for_sale = data["seat"], data["reason"] == "natural"
        case "sale_opened":
            table.bank_for_sale = False
        case "bid_placed":
            table.bids[data["seat"]] = data["amount"]
        case "bid_withdrawn":
            del table.bids[data["seat"]]
            for prompt in table.prompts.values():
                prompt.withdrawn_bids.add(data["seat"])


_TYPES: dict[_Change, str] = {
    _life: "phase_entered table_paused table_resumed close_ordered table_closed "
    "intermission_began idle_extended invite_opened invite_ended",
    _seating: "seat_taken key_set seat_sat_out seat_sat_in leave_announced seat_left "
    "token_reissued",
    _chips: "chips_moved",
    _prompts: "prompt_opened prompt_withdrawn deadline_extended",
    _packs: "shuffle_committed share_given share_withheld pack_cut pack_retired shuffle_revealed "
    "card_shown",
    _draws: "card_burned card_turned card_dealt",
    _rounds: "round_opened round_voided round_ended hole_card_checked",
    _bets: "seat_passed stake_placed stakes_doubled stake_redoubled insurance_taken "
    "insurance_settled",
    _hands: "hand_hit hand_stood hand_doubled hand_split hand_surrendered hand_settled",
    _bank: "bank_passed sale_opened bid_placed bid_withdrawn bid_accepted bank_kept sale_lapsed",
}
_CHANGES = {kind: change for change, kinds in _TYPES.items() for kind in kinds.split()}
