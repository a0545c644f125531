"""Seeded random play, with people coming and going and the operator interfering."""

from random import Random

from service.bots.strategies import choose
from service.rules.refusals import Refusal
from tests.support.felt import Felt
from tests.support.joint_cut import pledge, share_of
from tests.support.signing import PENS


def _private_options(luck):
    return {
        "bonus": luck.choice(["always", "winning_hands", "never"]),
        "bank_sale": luck.random() < 0.8,
    }


def _casino_options(luck):
    hole_card = luck.random() < 0.7
    return {
        "decks": luck.choice([1, 1, 1, 2, 8]),
        "penetration": luck.choice([25, 85, 85]),
        "dealer_hits_soft_17": luck.random() < 0.5,
        "natural_pays": luck.choice(["3:2", "6:5", "1:1"]),
        "double_on": luck.choice(["any", "any", "9-11", "10-11"]),
        "double_after_split": luck.random() < 0.7,
        "max_hands": luck.choice([1, 2, 4, 4]),
        "resplit_aces": luck.random() < 0.5,
        "hit_split_aces": luck.random() < 0.5,
        "surrender": luck.choice(["none", "late"]) if hole_card else "none",
        "insurance": luck.random() < 0.8,
        "next_round_seconds": luck.choice([0, 3]),
        "hole_card": hole_card,
    }


_OWN_OPTIONS = {"rotating_bank": _private_options, "permanent_bank": _casino_options}


def random_table(seed, seats, game="rotating_bank", **fixed):
    luck = Random(seed)
    options = dict(
        max_seats=seats,
        credit_limit=luck.choice([None, None, 0, 50]),
        starting_chips=luck.choice([15, 60, 400]),
        decision_seconds=luck.choice([30, 30, None]),
        auto_cut=luck.random() < 0.3,
        shuffle_every_round=luck.random() < 0.2,
        **_OWN_OPTIONS[game](luck),
    )
    return Felt(seats, seed, game, **options | fixed)


def random_play(felt, seed, moves):
    """Yield after each accepted command; the last closes the table."""
    luck = Random(seed)
    for _ in range(moves):
        felt.now += luck.randrange(200)
        if felt.table.closed:
            return
        if any(seat.out_since for seat in felt.table.seats.values()) and luck.random() < 0.1:
            felt.time_out()
        elif felt.table.bids and luck.random() < 0.15:
            felt.act(luck.choice(list(felt.table.bids)), luck.choice(["sit_out", "leave"]))
        elif felt.table.prompts and luck.random() < 0.85:
            _answer(felt, luck)
        elif felt.table.next_round_at and luck.random() < 0.7:
            felt.time_out()
        else:
            try:
                _interfere(felt, luck)
            except Refusal:
                continue
        yield
    if not felt.table.closing:
        felt.operator("close")
        yield
    while not felt.table.closed:
        _answer(felt, luck)
        yield


def _answer(felt, luck):
    if felt.table.options.decision_seconds and luck.random() < 0.04:
        felt.time_out(late=luck.choice([0, 0, 0, 5000]))
        return
    seat = luck.choice(list(felt.table.prompts))
    # Chances to sell the bank are rare, and the basic strategy would waste them.
    strategy = luck.choice(["random", "basic"]) if felt.table.in_round else "random"
    choice = share_of(felt, seat) or choose(strategy, felt.view(seat), luck)
    if choice["type"] == "stake" and felt.table.options.lanes and luck.random() < 0.7:
        choice["pledge"] = pledge(felt, seat)
    if felt.table.options.signed_moves and luck.random() < 0.2:
        felt.act(seat, "set_key", key=luck.choice([None, *PENS]))
    if key := felt.table.seats[seat].key:
        PENS[key].answer(felt, seat, choice.pop("type"), **choice)
    else:
        felt.act(seat, choice.pop("type"), **choice)


def _interfere(felt, luck):
    player = f"p{luck.randint(1, felt.table.options.max_seats + 1)}"
    held = felt.table.seat_of(player)
    weights = {
        "take_seat": 12, "buy_in": 8, "sit_in": 14, "start": 8, "resume": 6, "sit_out": 3,
        "leave": 2, "remove_player": 1, "pause": 1, "void_round": 0.5, "reissue_token": 0.5,
        "open_invite": 0.3, "end_invite": 0.2, "retire_pack": 1.5,
    }  # fmt: skip
    [kind] = luck.choices(list(weights), list(weights.values()))
    if kind in ("sit_in", "sit_out", "leave"):
        if held is None:
            raise Refusal("player_not_seated", "")
        felt.act(held.number, kind)
    elif kind == "buy_in":
        felt.operator(kind, player_id=player, amount=luck.choice([5, 40, 300]))
    elif kind in ("take_seat", "remove_player", "reissue_token"):
        felt.operator(kind, player_id=player)
    else:
        felt.operator(kind)
