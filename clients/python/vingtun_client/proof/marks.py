"""Marks, where the house's word stood in for a player's, and how the player did beside them."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field

from vingtun_client.proof.decisions import DECISIONS, is_answer
from vingtun_client.proof.faults import Json
from vingtun_client.proof.luck import add_luck
from vingtun_client.proof.table import Table
from vingtun_client.proof.tallies import MOST_LISTED, Tally
from vingtun_client.types import Luck

# At a joint cut, these touch only the seat that they name.
_OF_ONE_SEAT = ("default", "token_reissued", "key_changed")
# After one of these, the cards alone did not decide the round.
_INTERRUPTIONS = {"default", "voided", "unfinished"}


@dataclass
class _Round:
    """The player's part in the latest round."""

    played: bool = False
    dealt_in: bool = False
    gave_share: bool = False
    has_cards: bool = False
    protected: bool = False
    net: int = 0
    marks: set[str] = field(default_factory=set)
    rekeyed: set[int] = field(default_factory=set)


class Marks:
    """A log's marks or, given a player, those that touch that player. See docs/auditing.md."""

    def __init__(self, table: Table, player_id: str | None, player_keys: Collection[str]) -> None:
        self.tally = Tally()
        self.was_seated = self.has_other_key = self.is_unfinished = False
        self._table, self._player_id, self._player_keys = table, player_id, player_keys
        self._seat: int | None = None
        self._round, self._number = _Round(), 0
        self._unfinished = False
        # Those who have staked or have cards in the open round.
        self._committed: set[int] = set()
        self._own_shuffles: set[int] = set()
        self._asked: dict[int, str] = {}
        self._keys: dict[int, str | None] = {}
        self._own_keys = Tally()
        self.played = 0
        self._results = {"protected": Counter[str](), "marked": Counter[str]()}
        self._luck = add_luck()

    def resume(self) -> None:
        """Starts just before a round. Who cut a carried shuffle is not known, and is no mark."""
        for number, seat in self._table.seats.items():
            self._keys[number] = seat.key
            if seat.player_id == self._player_id:
                self._seat, self.was_seated = number, True
        self._asked = {seat: prompt.kind for seat, prompt in self._table.prompts.items()}
        self._own_shuffles = set(self._table.sealed)

    def follow(self, event: Json) -> None:
        """Takes an event that has passed the audit."""
        kind, data, cause = event["type"], event["data"], event["cause"]
        seat = data.get("seat")
        self._follow_round(kind, data)
        self._follow_seats(kind, data)
        self._follow_shuffles(kind, data, cause)
        if kind in DECISIONS:
            asked = self._asked.pop(seat, None)
            # At a joint cut, nobody can know a card while the stakes are open.
            harmless = kind == "share_withheld" or (self._table.joint_cut and asked == "stake")
            if asked and data.get("by_default") and not harmless:
                self._mark("default", seat)
        if self._player_keys and is_answer(cause) and seat == self._seat:
            is_own = self._keys.get(seat) in self._player_keys
            if not is_own and "other_key" not in self._round.marks:
                self.has_other_key = True
                self._add("other_key", seat)

    def finish(self, stops_short: bool) -> None:
        """A log that `stops_short` of a receipt may be hiding any round."""
        if self._unfinished:
            self._mark("unfinished")
        if stops_short and "unfinished" not in self._round.marks:
            self._add("unfinished", None)
        self.is_unfinished = "unfinished" in self._round.marks
        self._count_round()

    def figures(self, is_sound: bool) -> Json:
        """The player's part of a report. An unsound log protects no round."""
        figures: Json = {
            "player_id": self._player_id,
            "rounds_played": self.played,
            "rounds_protected": self._results["protected"]["rounds"] if is_sound else 0,
            "player_keys": self._own_keys.as_json(),
        }
        if is_sound:
            for group, counts in self._results.items():
                figures[group] = {it: counts[it] for it in ("rounds", "wins", "losses", "net")}
            figures["luck"] = add_luck(self._luck)
        return figures

    def _follow_round(self, kind: str, data: Json) -> None:
        match kind:
            case "round_opened":
                self._count_round()
                self._round, self._number = _Round(), data["round"]
                # Against the house, a seat plays only by staking.
                if data["seat"] and self._seat in data["seats"]:
                    self._play()
            case "stake_placed":
                self._committed.add(data["seat"])
                if data["seat"] == self._seat and not self._round.played:
                    self._play()
            case "chips_moved" if data["reason"] in ("hand", "insurance", "void"):
                account = f"player:{self._player_id}"
                sign = (data["to"] == account) - (data["from"] == account)
                self._round.net += sign * data["amount"]
            case "round_voided":
                self._mark("voided")
            case "round_ended":
                self._committed = set()
                # Nobody can check a joint cut's cards until its seed is revealed.
                self._unfinished &= self._table.joint_cut

    def _follow_seats(self, kind: str, data: Json) -> None:
        match kind:
            case "seat_taken" if data["player_id"] == self._player_id:
                self._seat, self.was_seated = data["seat"], True
            case "seat_left":
                self._keys.pop(data["seat"], None)
                self._seat = None if self._seat == data["seat"] else self._seat
            case "prompt_opened":
                self._asked[data["seat"]] = data["kind"]
            case "prompt_withdrawn":
                del self._asked[data["seat"]]
            case "token_reissued" if self._table.round_seats:
                self._mark("token_reissued", data["seat"])
            case "key_set" if data["key"] != self._keys.get(data["seat"]):
                self._change_key(data["seat"], data["key"])

    def _follow_shuffles(self, kind: str, data: Json, cause: Json | None) -> None:
        own = self._round
        match kind:
            case "shuffle_committed":
                self._unfinished |= self._table.joint_cut
            # The house runs the bots, so it chooses their entropy.
            case "pack_cut" | "share_given" if cause and cause["by"] == "seat":
                if data["seat"] == self._seat and data["entropy"]:
                    self._own_shuffles.add(data["shuffle"])
                    own.gave_share |= kind == "share_given"
            case "share_withheld":
                self._mark("share_withheld", data["seat"])
                own.dealt_in &= data["seat"] != self._seat
            case "card_dealt":
                self._committed.add(data["seat"])
                self._unfinished = own.has_cards = True
                foreign = own.dealt_in and data["shuffle"] not in self._own_shuffles
                if foreign and "no_own_entropy" not in own.marks:
                    self._mark("no_own_entropy", self._seat)
            case "pack_retired" if data["reason"] == "operator":
                self._mark("pack_retired")
            case "shuffle_revealed":
                self._own_shuffles.discard(data["shuffle"])
                if self._table.joint_cut:
                    self._unfinished, own.protected = False, not own.marks

    def _play(self) -> None:
        self._round.played = self._round.dealt_in = True
        self.played += 1

    def _change_key(self, seat: int, key: str | None) -> None:
        self._keys[seat] = key
        if seat in self._committed - self._round.rekeyed:
            self._round.rekeyed.add(seat)
            self._mark("key_changed", seat)
        if key and seat == self._seat:
            self._own_keys.count += 1
            if key not in self._own_keys.first and len(self._own_keys.first) < MOST_LISTED:
                self._own_keys.first.append(key)

    def _count_round(self) -> None:
        own = self._round
        if not own.played:
            return
        if own.protected or own.marks:
            results = self._results["protected" if own.protected else "marked"]
            results.update(rounds=1, wins=int(own.net > 0), losses=int(own.net < 0), net=own.net)
        if own.gave_share and own.has_cards:
            _count_luck(self._luck, own.net < 0, set() if own.protected else own.marks)

    def _mark(self, kind: str, seat: int | None = None) -> None:
        if self._player_id is None:
            touches = True
        elif not self._table.joint_cut:
            # One card more or less, to anyone, moves all that come after it.
            touches = self._seat is not None
        else:
            touches = seat == self._seat if kind in _OF_ONE_SEAT else self._round.played
        if touches:
            self._add(kind, seat)

    def _add(self, kind: str, seat: int | None) -> None:
        self._round.marks.add(kind)
        self.tally.add({"round": self._number, "seat": seat, "kind": kind})


def _count_luck(luck: Luck, lost: bool, marks: set[str]) -> None:
    # An interrupted round counts in the house's favour, so that absence cannot accuse it.
    interrupted = not marks.isdisjoint(_INTERRUPTIONS)
    if "share_withheld" in marks:
        luck["withheld"] += 1
        luck["withheld_lost"] += lost and not interrupted
    else:
        luck["others"] += 1
        luck["others_lost"] += lost or interrupted
