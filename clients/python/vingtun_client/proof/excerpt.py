"""Picking out of a proof its round, and everything that the round rests on.

Anyone can get a receipt for any event. So whatever a choice of runs could bring about is `NoProof`
here, and never a fault of the house.
"""

from vingtun_client.proof.decisions import is_answer
from vingtun_client.proof.faults import Fault, Json
from vingtun_client.proof.hands import PACK, Card
from vingtun_client.proof.proof_text import NoProof, Proof, lacks
from vingtun_client.proof.signatures import is_player_key, is_signed_move
from vingtun_client.proof.table import Pack

_DRAWS = ("card_burned", "card_dealt")


class Excerpt:
    """The needed events of a proof. Raises `NoProof` if one is missing, or a run is not needed."""

    def __init__(self, proof: Proof) -> None:
        self._events, self._needed = proof.events, {1}
        self.created = proof.events[1]
        self.round = self._round(proof.round)
        self.opened = self.round[0]
        self.seats: list[int] = self.opened["data"]["seats"]
        self.players = self._players()
        self.prompt = self._prompt() if is_answer(self.opened["cause"]) else None
        self.keys = [key_set for seat in self.seats if (key_set := self._key_set(seat))]
        carried = self._shuffles(*_DRAWS, "pack_retired") - self._shuffles("shuffle_committed")
        self.seeds = [
            self._last("shuffle_revealed", f"the seed of shuffle {it}", shuffle=it)
            for it in sorted(carried | self._shuffles(*_DRAWS))
        ]
        self.cuts: list[Json] = []
        self.carried = [self._carried(shuffle) for shuffle in sorted(carried)]
        for seq in (event["seq"] for run in proof.runs for event in (run[0], run[-1])):
            if seq not in self._needed:
                detail = f"Round {proof.round} does not rest on event {seq}, so the house would not"
                raise NoProof("runs", f"{detail} have put it in. Ask for the proof again.")

    def _round(self, number: int) -> list[Json]:
        events = [self._last("round_opened", f"round {number}", round=number)]
        while events[-1]["type"] != "round_ended":
            if (seq := events[-1]["seq"] + 1) not in self._events:
                raise lacks(f"the rest of round {number}, after event {seq - 1}")
            events.append(self._events[seq])
            self._needed.add(seq)
        return events

    def _players(self) -> dict[int, str]:
        """The players whom the round names. An earlier `seat_taken` could be from any sitting."""
        named: dict[int, str] = {}
        paid = 0
        for event in self.round:
            data = event["data"]
            if "player_id" in data:
                named.setdefault(data["seat"], data["player_id"])
            if event["type"] == "hand_settled":
                paid = data["paid"]
            elif event["type"] == "chips_moved" and data["reason"] == "hand":
                bank = data["from" if paid > 0 else "to"].removeprefix("player:")
                named.setdefault(self.opened["data"]["seat"], bank)
        return {seat: named[seat] for seat in self.seats if seat in named}

    def _prompt(self) -> Json:
        seq = self.opened["cause"]["action"]["prompt_id"]
        if seq not in self._events:
            raise lacks(f"event {seq}, the prompt at which the banker dealt")
        self._needed.add(seq)
        return self._events[seq]

    def _key_set(self, seat: int) -> Json | None:
        signed = []
        for event in self.round:
            if event["type"] == "key_set" and event["data"]["seat"] == seat:
                break
            if (cause := event["cause"]) and cause["seat"] == seat:
                signed += [cause["action"]] if "signature" in cause["action"] else []
        if not signed:
            return None
        event = self._last("key_set", f"the key with which seat {seat} signed", True, seat=seat)
        key, player_id = event["data"]["key"], event["data"]["player_id"]
        is_own = key and is_player_key(key) and self.players.get(seat, player_id) == player_id
        if is_own and any(self._is_signed(key, action) for action in signed):
            return event
        detail = f"The key in event {event['seq']} did not sign for seat {seat} in this round."
        either = "Either the seat had set another since, or its moves are forged."
        raise NoProof("runs", f"{detail} {either} Only the table's whole log can tell which.")

    def _is_signed(self, key: str, action: Json) -> bool:
        prompt = self._events.get(action["prompt_id"])
        return bool(prompt and is_signed_move(key, prompt["table_id"], prompt["hash"], action))

    def _carried(self, shuffle: int) -> Pack:
        name = f"shuffle {shuffle}"
        made = self._last("shuffle_committed", f"the commitment of {name}", True, shuffle=shuffle)
        cut = self._last("pack_cut", f"the cut of {name}", True, shuffle=shuffle)
        self.cuts.append(cut)
        size, start = made["data"]["size"], self.opened["seq"]
        draws = {
            seq: it["data"].get("position", 0)
            for seq, it in self._events.items()
            if it["type"] in _DRAWS and it["data"]["shuffle"] == shuffle
        }
        gone = next((draws[it["seq"]] for it in self.round if it["seq"] in draws), size)
        latest = max((seq for seq in draws if seq < start), default=0)
        if draws.get(latest) != gone - 1:
            raise lacks(f"the card at position {gone - 1} of {name}, where earlier play left off")
        self._needed.add(latest)
        full = len(PACK) * self.created["data"]["options"].get("decks", 1)
        left_out = self._left_out(made) if size < full else []
        is_whole = size + len(left_out) == full and all(card.face for card in left_out)
        if not (is_whole and made["seq"] < cut["seq"] and 0 < cut["data"]["position"] < size):
            raise Fault("cards", f"This is no cut of all the cards of {name}.", cut["seq"])
        if not _is_as_asked(cut["data"], cut["cause"], size):
            raise Fault("rules", "This is not the cut that its seat asked for.", cut["seq"])
        commitment = made["data"]["commitment"]
        return Pack(shuffle, commitment, size - gone, left_out=left_out, cut=cut["data"], gone=gone)

    def _left_out(self, made: Json) -> list[Card]:
        """The cards that were in hands when a pack was shuffled."""
        cards: dict[tuple[int, int], Card] = {}
        for event in self._round(made["round"]):
            kind, data = event["type"], event["data"]
            place = data.get("shuffle"), data.get("position")
            is_dealt = kind == "card_dealt" and event["seq"] < made["seq"]
            if is_dealt or (kind == "card_shown" and place in cards):
                cards[place] = Card(*place, data["card"])
        return list(cards.values())

    def _shuffles(self, *kinds: str) -> set[int]:
        return {event["data"]["shuffle"] for event in self.round if event["type"] in kinds}

    def _last(self, kind: str, what: str, before_round: bool = False, **data: int) -> Json:
        for seq, event in reversed(self._events.items()):
            in_time = not before_round or seq < self.opened["seq"]
            if in_time and event["type"] == kind and data.items() <= event["data"].items():
                self._needed.add(seq)
                return event
        raise lacks(what)


def _is_as_asked(cut: Json, cause: Json | None, size: int) -> bool:
    due = {"by_default": True, "position": size // 2, "entropy": ""}
    if cause and (action := cause["action"])["type"] == "cut":
        due = {"seat": cause["seat"], "by_default": None, "entropy": action["entropy"]}
        due["position"] = action["position"] or size // 2
    return all(cut.get(name) == value for name, value in due.items())
