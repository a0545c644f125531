"""Following one round by itself, with the checks that follow a whole log."""

from collections.abc import Collection

from vingtun_client.proof.audit import Audit
from vingtun_client.proof.decisions import is_answer
from vingtun_client.proof.excerpt import Excerpt
from vingtun_client.proof.faults import Fault, Json
from vingtun_client.proof.marks import Marks
from vingtun_client.proof.table import DEALER, UNLIMITED, Prompt, Sitting, Table

_OF_A_SEAT = (
    "seat_taken", "seat_left", "seat_sat_in", "seat_sat_out", "leave_announced", "key_set",
    "token_reissued",
)  # fmt: skip


class _BlindTable(Table):
    """A table whose balances are unknown, and are taken to be whatever explains `event`."""

    event: Json

    def cover(self, seat: int) -> int:
        kind, data = self.event["type"], self.event["data"]
        most: int = UNLIMITED
        if self.options["credit_limit"] is None or seat == DEALER:
            return most
        if kind == "hand_settled" and not self.is_casino and data["paid"] != data["owed"]:
            most = abs(data["paid"])
        elif kind == "stakes_doubled" and seat != self.banker:
            doubled = [it["amount"] for it in data["stakes"] if it["seat"] == seat]
            most = max([self.seats[seat].hands[0].stake, *doubled])
        elif kind == "prompt_opened" and not {"double_down", "split"} & set(data.get("offers", ())):
            most = 0
        return 0 if kind == "hand_stood" else most


def follow_round(excerpt: Excerpt, player_id: str | None, player_keys: Collection[str]) -> Marks:
    """Checks the round and its seeds, and gives its marks. Raises `Fault`."""
    table = _before_the_round(excerpt)
    audit, marks = Audit(table), Marks(table, player_id, player_keys)
    marks.resume()
    for event in excerpt.round:
        table.event = event
        if is_answer(event["cause"]) or not _is_aside(event, excerpt.seats):
            audit.follow(event)
        marks.follow(event)
    table.pack = None
    for seed in excerpt.seeds:
        if seed["seq"] < excerpt.round[-1]["seq"]:
            raise Fault("cards", "This seed is revealed before its cards are dealt.", seed["seq"])
        audit.follow(seed | {"round": table.round, "cause": None})
    return marks


def _is_aside(event: Json, seats: Collection[int]) -> bool:
    """Whether an event has no bearing on the round, and rests on what a proof does not show."""
    kind, data = event["type"], event["data"]
    if kind == "chips_moved":
        ends = {"buy_in": data["from"], "cash_out": data["to"]}
        return ends.get(data["reason"]) == "cashier"
    return kind in _OF_A_SEAT and data["seat"] not in seats


def _before_the_round(excerpt: Excerpt) -> _BlindTable:
    table, opened = _BlindTable(excerpt.created), excerpt.opened
    table.round = opened["data"]["round"] - 1
    bots = {it["cause"]["seat"] for it in excerpt.round if (it["cause"] or {}).get("by") == "bot"}
    for seat in excerpt.seats:
        # No player's id has a space.
        player_id = excerpt.players.get(seat, f"Seat {seat}")
        table.seats[seat] = Sitting(player_id, "basic" if seat in bots else None)
    for event in excerpt.keys:
        table.seats[event["data"]["seat"]].key = event["data"]["key"]
    for pack in excerpt.carried:
        if table.joint_cut or table.options["shuffle_every_round"] or table.pack:
            detail = f"Shuffle {pack.shuffle} should have been retired before this round."
            raise Fault("cards", detail, opened["seq"])
        table.pack = table.sealed[pack.shuffle] = pack
    if not table.is_casino:
        table.banker = banker = opened["data"]["seat"]
        asked = excerpt.prompt or {"seq": 0, "hash": "", "data": {"seat": banker, "kind": "deal"}}
        is_asked = (asked["data"].get("seat"), asked["data"].get("kind")) == (banker, "deal")
        if not (is_asked and banker in table.seats):
            detail = "A banker opens a round for others, at a `deal` prompt."
            raise Fault("rules", detail, opened["seq"])
        table.prompts[banker] = Prompt(asked["seq"], asked["hash"], banker, "deal", None, None)
    return table
