"""True logs, and the tools of a forger who knows how to recompute the hashes."""

import hashlib
import json
from functools import cache

from service.audit.verify import verify
from service.auth.signing import private_key
from service.log.commits import Head
from service.log.signature_line import write_signature
from service.rules import events as e
from tests.support.casino import casino, shoe
from tests.support.felt import TABLE_ID, Felt, cause_of, stack
from tests.support.joint_cut import entropy, joint_table, opened, pledge, pledged, stood
from tests.support.random_play import random_play, random_table
from tests.support.signing import ANN, ANNS_PHONE


def lines(felt):
    return [line.json for line in felt.lines]


def events(felt):
    return [json.loads(line.json) for line in felt.lines]


def rehashed(log):
    """The lines of these events, numbered and chained afresh."""
    forged, prev = [], "0" * 64
    for seq, event in enumerate(log, 1):
        event = {name: value for name, value in event.items() if name != "hash"}
        event |= {"seq": seq, "prev": prev}
        text = json.dumps(event, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
        prev = hashlib.sha256(text.encode()).hexdigest()
        forged.append(json.dumps(event | {"hash": prev}).encode())
    return forged


def find(log, kind, **data):
    return next(it for it in log if it["type"] == kind and data.items() <= it["data"].items())


def fault_in(log):
    report = verify(rehashed(log))
    assert report.verdict == "unsound"
    return report.fault


def closed(felt):
    felt.operator("close")
    return felt


def random_felt(seed, seats, moves, game="rotating_bank"):
    felt = random_table(seed, seats, game)
    for _ in random_play(felt, seed, moves):
        pass
    return felt


@cache
def eventful():
    """A short closed table at which every event of the private game happens. Do not play on."""
    natural = stack("T 8", "A K", "5 4 9")
    felt = Felt(2, stacked_packs=[["JS"], natural, natural, natural], starting_chips=200)
    felt.operator("open_invite")
    felt.run(cause_of("invite", None, "take_seat", player_id="guest"))
    felt.operator("end_invite")
    felt.operator("reissue_token", player_id="p2")
    felt.operator("buy_in", player_id="p1", amount=50, reference="order-1")
    felt.operator("buy_in", player_id="p2", amount=50, reference="order-2")
    _cut(felt.play("1 start"))
    _cut(felt.play("1 deal")).play("2 stake 10, 3 stake 20, 1 double, 2 redouble, 3 pass")
    felt.play("3 hit, 3 stand, 1 stand, 2 sell_bank, 3 bid 5, 1 bid 7, 3 sit_out, 3 sit_in")
    felt.act(2, "accept_bid", seat=1)
    _cut(felt.play("1 deal")).play("2 stake 10, 3 stake 10, 1 pass, 3 stand, 1 stand")
    felt.play("2 sell_bank, 3 bid 5, 1 pass, 2 keep_bank")
    _cut(felt.play("2 deal")).play("3 stake 10, 1 stake 10, 2 pass, 1 stand, 2 stand")
    felt.play("3 sell_bank, 1 pass, 2 pass, 3 deal")
    felt.time_out(late=5_000)
    felt.time_out()
    felt.operator("void_round")
    felt.operator("pause")
    felt.time_out(late=5_000)
    felt.operator("resume")
    return closed(felt.play("2 leave"))


@cache
def eventful_casino():
    """A short closed table at which every event of the casino game happens. Do not play on."""
    shoes = [
        shoe("8 T A 8 6 6 | 3 9 | 2 T | 5 A T 5 K A | T A 9 T K 7"),
        shoe("T T T 9"),
    ]
    felt = casino(seats=2, decks=2, surrender="late", auto_cut=False, stacked_packs=shoes)
    _cut(felt.play("2 stake 20, 1 stake 10")).play("1 insure, 2 pass, 1 split, 1 double_down")
    felt.play("1 hit, 1 stand, 2 surrender").time_out()
    felt.play("1 stake 10, 2 stake 10").time_out()
    felt.play("1 stake 10, 2 stake 10").operator("void_round")
    felt.time_out()
    _cut(felt.play("1 pass, 2 stake 10")).play("2 stand")
    return closed(felt)


@cache
def eventful_joint_cut():
    """A short closed table with shares given and withheld, and a cut by one. Do not play on."""
    felt = joint_table(3)
    opened(pledged(felt), 3, 1).time_out()
    stood(felt).time_out()
    stood(_cut(felt.play("1 stake 10, 3 pass"))).time_out()
    return closed(stood(opened(pledged(felt))))


@cache
def eventful_signed():
    """A short closed table with signed moves, a change of key, and none. Do not play on."""
    felt = joint_table(2, seed=1, signed_moves=True)
    felt.act(1, "set_key", key=ANN.key)
    ANN.answer(felt, 1, "stake", amount=10, pledge=pledge(felt, 1))
    ANN.answer(pledged(felt, 2), 1, "cut", entropy=entropy(1, 1))
    opened(felt, 2).act(1, "set_key", key=ANNS_PHONE.key)
    ANNS_PHONE.answer(felt, 1, "stand")
    stood(felt).act(1, "set_key", key=None)
    felt.time_out()
    return closed(stood(opened(pledged(felt))))


def reshuffled_in_mid_hand():
    felt = Felt(10, max_seats=10, auto_cut=True).play("1 start")
    while felt.table.shuffles < 3 or felt.table.in_round:
        [(seat, kind), *_] = felt.asked().items()
        choices = {"deal": "deal", "stake": "stake 10", "double": "pass", "hand": "stand"}
        choice = "hit" if "hit" in felt.offers(seat) and seat % 2 else choices[kind]
        felt.play(f"{seat} {choice}")
    assert felt.all(e.ShuffleCommitted)[-1].size < 52
    return closed(felt)


def _cut(felt):
    [seat] = felt.asked()
    felt.now += 1_000
    felt.act(seat, "cut", position=20, entropy=f"luck-{felt.table.seq}")
    return felt


HOUSE = private_key("the house's own secret")
KEYS = [HOUSE.public]


def head_of(log):
    last = json.loads(log[-1])
    return Head(last["seq"], last["hash"])


def receipt_for(log, key=HOUSE):
    return key.sign(TABLE_ID, head_of(log))


def signed(log, key=HOUSE):
    """These lines as `?signed=true` would serve them."""
    return [*log, write_signature(str(receipt_for(log, key)), key.public.text)]
