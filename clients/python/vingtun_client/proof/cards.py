"""Checking shuffles, shares and cuts, and that each card is the one that its seed gives."""

import hashlib

from vingtun_client.proof.faults import Fault, Json, require
from vingtun_client.proof.hands import PACK, PIPS
from vingtun_client.proof.hashes import mix_of, pledge_of, shuffled
from vingtun_client.proof.results import dealer_stands
from vingtun_client.proof.table import DEALER, Pack, Table


def check_cards(table: Table, event: Json) -> None:
    kind, data = event["type"], event["data"]
    match kind:
        case "shuffle_committed":
            _check_commitment(table, data)
        case "share_given":
            _in_use(table, data)
            opened = pledge_of(table.id, table.round, data["seat"], data["entropy"])
            kept = table.seats[data["seat"]].pledge == opened
            require(kept, "cards", f"This is not the share that seat {data['seat']} pledged.")
        case "pack_cut":
            _check_cut(table, data)
        case "card_burned" | "card_turned" | "card_dealt":
            _check_draw(table, kind, data)
        case "card_shown":
            _check_shown(table, data)
        case "pack_retired":
            is_early = _in_use(table, data).remaining and data["reason"] == "exhausted"
            require(not is_early, "cards", "This shuffle still has cards to give.")
        case "share_withheld":
            _in_use(table, data)
        case "round_ended" | "shuffle_revealed":
            face_up = all(card.face for card in table.cards_in_round())
            require(face_up, "cards", "Every card should be face up by now.")
            if kind == "shuffle_revealed":
                _check_seed(table, table.sealed[data["shuffle"]], bytes.fromhex(data["seed"]))


def _in_use(table: Table, data: Json) -> Pack:
    if table.pack is None or table.pack.shuffle != data["shuffle"]:
        raise Fault("cards", f"Shuffle {data['shuffle']} is not in use.")
    return table.pack


def _check_commitment(table: Table, data: Json) -> None:
    size = table.options.get("decks", 1) * len(PACK) - len(table.cards_in_round())
    require(data["size"] == size, "cards", f"The shuffle should have {size} cards.")
    is_new = table.pack is None and data["shuffle"] not in table.sealed
    require(is_new, "cards", "The house has already committed to a shuffle.")
    if table.joint_cut:
        # With a second, or with a stake to come, the house could suit the shuffle to a share.
        staked = table.round_seats and all(it.hands[0].stake for it in table.players().values())
        due = staked and not table.sealed
        require(due, "cards", "A round has one commitment, which follows its stakes.")


def _check_cut(table: Table, data: Json) -> None:
    pack, players = _in_use(table, data), table.players()
    require(pack.cut is None and not pack.drawn, "cards", "This shuffle is already cut.")
    unopened = any(seat.pledge and not seat.share for seat in players.values())
    require(not unopened, "cards", "The cut should wait for every pledged share.")
    shares = {number: seat.share for number, seat in players.items() if seat.share}
    if shares or data["seat"] == DEALER:
        due = (DEALER, pack.remaining // 2, mix_of(shares))
        mixed = shares and (data["seat"], data["position"], data["entropy"]) == due
        require(mixed, "cards", "The cut should be the mix of the shares.")


def _check_draw(table: Table, kind: str, data: Json) -> None:
    pack = _in_use(table, data)
    if kind == "card_dealt":
        _check_wanted(table, data)
    if kind == "card_turned":
        seats = table.in_play()
        in_turn = table.banker is None and data["seat"] == seats[len(pack.drawn) % len(seats)]
        require(in_turn, "cards", "This seat is not drawing for the bank.")
    if data["card"] is not None:
        _check_face(table, pack, data["card"])
    if pack.is_known:
        require(pack.cut and pack.remaining, "cards", "This shuffle is uncut, or used up.")
        in_lane = table.joint_cut and kind == "card_dealt"
        due = _next_in_lane(table, pack, data["seat"]) if in_lane else pack.gone + len(pack.drawn)
        require(data.get("position", 0) == due, "cards", f"The next card is at position {due}.")


def _next_in_lane(table: Table, pack: Pack, seat: int) -> int:
    size, held = pack.remaining + len(pack.drawn), sum(len(it.cards) for it in table.hands_at(seat))
    position: int = 1 + seat + held * (table.options["max_seats"] + 1)
    if position < size and position not in pack.drawn:
        return position
    return max(set(range(size)) - pack.drawn.keys())


def _check_wanted(table: Table, data: Json) -> None:
    seat = data["seat"]
    hand = table.hands_at(seat)[data["hand"]]
    held = len(hand.cards)
    if seat == DEALER:
        is_down = held == 1 and table.options["hole_card"]
        wanted = held < 2 or (None not in hand.faces and not dealer_stands(table, hand))
    else:
        is_down = held == 0 and not table.is_casino
        wanted = hand.wants_card or (held < 2 and bool(hand.stake or not table.is_casino))
    in_play = table.round_seats and not table.abandoned
    require(wanted and in_play, "cards", "This hand should take no card here.")
    require((data["card"] is None) == is_down, "cards", "This card is the wrong way up.")
    # With no hole card, the dealer's second comes after all the players'.
    if held < 2 and not hand.is_split and (seat != DEALER or held == 0 or is_down):
        require(seat == _next_in_the_deal(table), "cards", "This card is another hand's.")


def _next_in_the_deal(table: Table) -> int:
    bank, players = table.bank_seat, table.players()
    leftwards = sorted(players, key=lambda seat: (seat < bank, seat))
    seats = [*leftwards, bank] if table.is_casino else [bank, *leftwards]
    return min(seats, key=lambda seat: len(table.hands_at(seat)[0].cards))


def _check_shown(table: Table, data: Json) -> None:
    pack = table.sealed[data["shuffle"]]
    card = pack.drawn[data["position"]]
    held = card in table.hands_at(data["seat"])[data["hand"]].cards
    require(held and card.face is None, "cards", "The hand has no such card face down.")
    as_told = card.peeked in (None, data["card"])
    require(as_told, "cards", f"You were shown this card as {card.peeked}, not {data['card']}.")
    _check_face(table, pack, data["card"])


def _check_face(table: Table, pack: Pack, face: str) -> None:
    require(face in PIPS, "format", "This is not a card.")
    out = sum(card.face == face for card in (*pack.left_out, *pack.drawn.values()))
    require(out < table.options.get("decks", 1), "cards", f"Every {face} is already out.")


def _check_seed(table: Table, pack: Pack, seed: bytes) -> None:
    kept = hashlib.sha256(seed).hexdigest() == pack.commitment
    require(kept and pack is not table.pack, "cards", "This is not the seed of a retired shuffle.")
    if pack.cut is None or not pack.is_known:
        return
    cards = [face for face in PACK for _ in range(table.options.get("decks", 1))]
    for card in pack.left_out:
        cards.remove(card.face or "")
    order = shuffled(cards, seed, table.id, pack.cut)
    if pack.shuffle <= len(stacks := table.options["stacked_packs"]):
        order = _stacked(order, stacks[pack.shuffle - 1])
    for position, card in pack.drawn.items():
        place = f"{order[position]} at position {position}"
        require(card.face == order[position], "cards", f"The seed puts {place}, not {card.face}.")


def _stacked(order: list[str], wanted: list[str]) -> list[str]:
    top = [order.pop(order.index(face)) for face in wanted if face in order]
    return top + order
