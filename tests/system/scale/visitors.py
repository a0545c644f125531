"""Players who keep joining a room with wallets, staking and leaving, whatever happens to Redis."""

import uuid
from collections import Counter

from tests.support.api import Table
from tests.support.processes import eventually, patiently
from tests.support.rooms import Player, occupancy, put_room

_OPENING = 100_000


class Visitor:
    def __init__(self, api, player_id):
        self.player = Player.new(api, player_id, _OPENING)
        # Each sitting has its own.
        self.tokens = set()

    def play(self, stop):
        while not stop.wait(0.2):
            seat = self._post(self.player.api, "/v1/rooms/main/seats", {}, self.player.token).ok()
            if seat["token"] not in self.tokens:
                self._visit(Table(self.player.api, seat["table_id"], "", {}), seat["token"])
                self.tokens.add(seat["token"])

    def _visit(self, table, token):
        self._post(table, "/actions", {"type": "buy_in", "amount": 1}, token).ok()
        self._post(table, "/actions", {"type": "start"}, token)
        prompt = patiently(lambda: table.get("", token)).ok()["you"]["prompt"]
        if prompt and prompt["kind"] == "stake":
            stake = {"type": "stake", "amount": 10, "prompt_id": prompt["id"]}
            self._post(table, "/actions", stake, token)
        self._post(table, "/actions", {"type": "leave"}, token).ok()

    def _post(self, target, path, body, token):
        key = str(uuid.uuid4())
        return patiently(lambda: target.post(path, body, token, idempotency_key=key))

    def check(self):
        """Each buy-in was paid for once, and each sitting credited once. Gives the chips."""
        chips, sittings = (
            _OPENING + self.player.get("/statement")["totals"]["net"],
            len(self.tokens),
        )
        entries = self.player.get("/wallet/entries?limit=1000")["entries"]
        reasons = Counter(it["reason"] for it in entries)
        assert reasons["buy_in"] - reasons["refund"] == 2 * sittings
        assert reasons["cash_out"] == sittings
        assert self.player.wallet() == (chips, 0)
        return chips


def open_room(api):
    put_room(api, options={"next_round_seconds": 0}).ok()
    return [Visitor(api, player_id) for player_id in ("ann", "bob")]


def check_room(api, visitors):
    # The sweeper frees a place only after it has credited the seat.
    eventually(lambda: occupancy(api) == (0, 0))
    chips = {visitor.player.id: visitor.check() for visitor in visitors}
    ranked = api.get("/v1/leaderboard").ok()["players"]
    assert {it["player_id"]: it["chips"] for it in ranked} == chips
    path = f"/v1/audits/{api.post('/v1/audits', {}).ok()['id']}"
    eventually(lambda: api.get(path).ok()["status"] == "finished", seconds=60)
    audit = api.get(path).ok()
    assert (audit["verdict"], audit["wallets"]["checked"]) == ("sound", len(visitors)), audit
