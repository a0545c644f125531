"""The guide's recipe for an outside wallet, as written, in an app with every kind of table."""

import re

import pytest

from tests.support.casino import shoe
from tests.support.rooms import Player, put_room, work
from tests.support.spec import ROOT


@pytest.fixture(scope="module")
def settlement():
    guide = (ROOT / "docs/integration.md").read_text().partition("## Joining an outside wallet")[2]
    names = {}
    exec(re.search(r"```python\n(.*?)```", guide, re.DOTALL)[1], names)
    return names["settlement"]


def test_only_sittings_that_its_own_references_paid_for_are_credited(api, service, settlement):
    debits = {}

    def debit(table, player_id, reference):
        debits.setdefault((table.id, player_id), set()).add(reference)
        return {"player_id": player_id, "reference": reference}

    packs = {"auto_cut": True, "stacked_packs": [shoe("T 9 T 8")]}
    own = api.table(game="permanent_bank", credit_limit=0, **packs)
    own.seat(buy_in=100, **debit(own, "winner", "d1"))
    own.order("buy_in", amount=20, **debit(own, "winner", "d2")).ok()
    own.play("1 start, 1 stake 50, 1 stand")

    party = api.table(credit_limit=0, starting_chips=70, max_seats=10)
    guest = party.seat(party.post("/invite").ok()["invite_token"])["player_id"]
    bot = party.seat(bot="basic")["player_id"]
    party.seat(player_id="unpaid")
    party.seat(player_id="empty", buy_in=0)
    party.seat(player_id="promoted", buy_in=30, reference="promotion")
    party.seat(player_id="part_free")
    party.order("buy_in", amount=5, **debit(party, "part_free", "d3")).ok()

    # The outside wallet has a debit with the very reference that Vingtun's wallet is sent.
    kept, players = api.table(wallet=True), [Player.new(api, it) for it in ("kept", "roomer")]
    kept.seat(buy_in=200, **debit(kept, "kept", "d4"))
    put_room(api).ok()
    put_room(api, "free", {"wallet": False, "credit_limit": 0}).ok()
    room, free = players[1].sit(), Player.new(api, "freeloader").sit("free")
    Player.new(api, "topped_up").sit("free")
    free.order("buy_in", amount=5, **debit(free, "topped_up", "d5")).ok()
    api.post("/v1/rooms/free/seats", {"player_id": "given", "buy_in": 10}).ok()
    for table in (own, party, kept, room, free):
        table.order("close").ok()
    work(service)

    found = {}
    for event in api.get("/v1/events?types=seat_left").ok()["events"]:
        sitting = api.get(f"/v1/tables/{event['table_id']}/sittings/{event['seq']}").ok()
        verdict = settlement(sitting, debits.get((event["table_id"], sitting["player_id"]), ()))
        found[sitting["player_id"]] = (sitting["paid_by"], verdict, sitting["cashed_out"])
    assert found == {
        "winner": ("references", "credit", 170),
        guest: ("nobody", "ignore", 70),
        bot: ("nobody", "ignore", 70),
        "unpaid": ("nobody", "ignore", 70),
        "empty": ("nobody", "ignore", 0),
        "promoted": ("references", "ignore", 30),
        "part_free": ("mixed", "review", 75),
        "kept": ("wallet", "ignore", 200),
        "roomer": ("wallet", "ignore", 100),
        "freeloader": ("nobody", "ignore", 100),
        "topped_up": ("mixed", "review", 105),
        "given": ("nobody", "ignore", 10),
    }
    assert [player.wallet() for player in players] == [(1000, 0)] * 2
