"""The counts in a report of what is within the rules, but worth telling."""

from collections.abc import Iterable
from typing import Any

from vingtun_client.proof.faults import Json

MOST_LISTED = 100


class Tally:
    """How many there are of something, and the first 100."""

    def __init__(self, items: Iterable[Any] = ()) -> None:
        self.count = 0
        self.first: list[Any] = []
        for item in items:
            self.add(item)

    def add(self, item: Any) -> None:
        self.count += 1
        if self.count <= MOST_LISTED:
            self.first.append(item)

    def as_json(self) -> Json:
        return {"count": self.count, "first": self.first}


def is_without_entropy(cut: Json) -> bool:
    # The house runs the bots, so it chooses their entropy.
    return not cut["data"]["entropy"] or (cut["cause"] or {}).get("by") == "bot"


class Remarks:
    """A log's shuffles, voids and reissued tokens."""

    def __init__(self) -> None:
        self._stacks: list[list[str]] = []
        self._shuffles = 0
        self._without_entropy, self._stacked, self._discarded = Tally(), Tally(), Tally()
        self._voided, self._reissued = Tally(), Tally()
        # The rounds that took cards from each shuffle whose seed is still sealed.
        self._sealed: dict[int, set[int]] = {}

    def follow(self, event: Json) -> None:
        data = event["data"]
        match event["type"]:
            case "table_created":
                self._stacks = data["options"]["stacked_packs"]
            case "shuffle_committed":
                self._shuffles = shuffle = data["shuffle"]
                self._sealed[shuffle] = set()
                if any(self._stacks[shuffle - 1 : shuffle]):
                    self._stacked.add(shuffle)
            case "pack_cut" if is_without_entropy(event):
                self._without_entropy.add(data["shuffle"])
            case "card_dealt":
                self._sealed[data["shuffle"]].add(event["round"])
            case "pack_retired" if data["reason"] == "operator":
                self._discarded.add(data["shuffle"])
            case "shuffle_revealed":
                del self._sealed[data["shuffle"]]
            case "round_voided":
                self._voided.add(data["round"])
            case "token_reissued":
                self._reissued.add({"seq": event["seq"], **data})

    def as_json(self, is_sound: bool) -> Json:
        sealed = self._sealed if is_sound else {}
        return {
            "shuffles": self._shuffles,
            "shuffles_without_entropy": self._without_entropy.as_json(),
            "stacked_shuffles": self._stacked.as_json(),
            "discarded_shuffles": self._discarded.as_json(),
            "sealed_shuffles": Tally(sealed).as_json(),
            "sealed_rounds": Tally(sorted(set().union(*sealed.values()))).as_json(),
            "voided_rounds": self._voided.as_json(),
            "reissued_tokens": self._reissued.as_json(),
        }
