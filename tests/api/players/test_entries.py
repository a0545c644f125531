"""Adjustments' notes and repeats, and the entries and totals of a whole app."""

import csv
import io

import pytest

from service.players.adjustment_totals import Adjustments, AdjustmentTotals
from service.rules.instants import to_instant
from service.store import keys
from tests.support.rooms import Player, put_room, work
from tests.support.services import api_of


def adjust(api, player_id, **body):
    body = {"amount": 5, "reference": "r", **body}
    return api.post(f"/v1/players/{player_id}/wallet/adjustments", body)


def test_applied_is_false_for_a_repeat_but_not_for_a_retry(api):
    ann = Player.new(api, "ann", 0)
    answers = [ann.adjust(5, "daily", idempotency_key=it) for it in ("a", "a", "b", None)]
    assert [it.ok()["applied"] for it in answers] == [True, True, False, False]
    assert (ann.adjust(5, "other").ok()["applied"], ann.wallet()) == (True, (10, 0))


def test_a_note_and_its_key_are_kept_for_keys_alone(api):
    ann = Player.new(api, "ann", 0)
    adjust(api, "ann", note="=Refund, see round 3").ok()
    [entry] = api.get("/v1/players/ann/wallet/entries").ok()["entries"]
    key = api.get("/v1/keys/me").ok()
    assert (entry["note"], entry["key_id"]) == ("=Refund, see round 3", key["id"])
    assert (key["app"], key["role"]) == ("test", "operator")
    assert ann.get("/wallet/entries")["entries"] == [entry | {"note": None, "key_id": None}]
    as_csv = {"headers": {"Accept": "text/csv"}}
    assert "Refund" not in api.get("/v1/players/me/wallet/entries", ann.token, **as_csv).text
    [row] = csv.DictReader(io.StringIO(api.get("/v1/wallets/entries", **as_csv).text))
    assert (row["player_id"], row["note"]) == ("ann", "'=Refund, see round 3")


def test_existing_only_makes_no_wallet_for_a_display_name(api, service):
    Player.new(api, "plr_1", 0, name="Sam")
    refused = adjust(api, "Sam", existing_only=True)
    assert (refused.problem, service.client.keys("*:Sam")) == ((404, "not_found"), [])
    assert adjust(api, "plr_1", existing_only=True).ok()["balance"] == 5


def test_a_wallet_is_read_newest_first(api):
    ann, ids, cursor = Player.new(api, "a:b", 0), [], ""
    for number in range(5):
        ann.adjust(1, f"r{number}").ok()
    while cursor is not None:
        page = ann.get(f"/wallet/entries?order=newest&limit=2{cursor}")
        ids += [it["id"] for it in page["entries"]]
        cursor = page["next_cursor"] and f"&cursor={page['next_cursor']}"
    assert ids == [f"a:b:{seq}" for seq in (5, 4, 3, 2, 1)]


def test_all_entries_are_paged_in_order_by_period_and_reason(api, service, wind):
    put_room(api).ok()
    players, times = [Player.new(api, name, 0) for name in ("a", "a.b", "b:c", "z")], []
    Player.new(api_of(service, app="other"), "alien")
    for number in range(25):
        times.append(to_instant(wind(1)))
        for player in players:
            player.adjust(100, f"in-{number}").ok()
        players[number % 4].sit().play("1 leave")
        work(service)
    wanted = [
        it
        for each in players
        for it in api.get(f"/v1/players/{each.id}/wallet/entries").ok()["entries"]
    ]
    wanted.sort(key=lambda it: (it["at"], it["player_id"]))

    def listed(query):
        entries, cursor = [], ""
        while cursor is not None:
            page = api.get(f"/v1/wallets/entries?{query}{cursor}").ok()
            entries += page["entries"]
            cursor = page["next_cursor"] and f"&cursor={page['next_cursor']}"
        return entries

    assert listed("limit=7") == listed("limit=1000") == wanted
    assert listed("limit=9&reason=cash_out") == [it for it in wanted if it["reason"] == "cash_out"]
    assert listed(f"limit=5&since={times[3]}&until={times[5]}") == wanted[18:30]
    text = api.get("/v1/wallets/entries?limit=1", headers={"Accept": "text/csv"}).text
    assert [row["id"] for row in csv.DictReader(io.StringIO(text))] == [it["id"] for it in wanted]


@pytest.mark.parametrize("damage", [None, "99", "x", "007"])
def test_a_days_adjustments_are_summed_and_can_be_rebuilt(api, service, wind, damage):
    ann, days = Player.new(api, "ann", 100), [to_instant(wind(0))[:10]]
    Player.new(api, "bob", 50).adjust(-20, "out").ok()
    days.append(to_instant(wind(86_400))[:10])
    ann.adjust(-1, "later").ok(), ann.adjust(-1, "later").ok()
    totals, reconciler = AdjustmentTotals(service.client), service.wallet_reconciler
    wanted = dict(zip(days, (Adjustments(3, 150, 20), Adjustments(1, 0, 1)), strict=True))
    assert (totals.by_day("test", days), reconciler.totals(repair=False)) == (wanted, set())
    key, field = (
        keys.adjustment_totals(keys.partition_for("test", "ann"), "test"),
        f"{days[0]} given",
    )
    service.client.hset(key, field, damage) if damage else service.client.delete(key)
    assert [reconciler.totals(repair=it) for it in (False, True, False)] == [
        {"test"},
        {"test"},
        set(),
    ]
    assert totals.by_day("test", days) == wanted
