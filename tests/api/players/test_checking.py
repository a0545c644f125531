"""Audits, rebuilds, archives and metrics, as they bear on wallets."""

import pytest
from click.testing import CliRunner

from service.cli import main
from service.players.wallet_streams import WalletStreams
from service.rules.instants import to_instant
from service.store import keys
from tests.support.casino import shoe
from tests.support.processes import SECRET
from tests.support.rooms import Player, audited, occupancy, put_room, work
from tests.support.services import api_of, new_service, project


@pytest.fixture
def ann(api):
    put_room(api, options={"stacked_packs": [shoe("T 9 T 8")]}).ok()
    return Player.new(api, "ann")


def win_and_leave(table):
    table.play("1 start, 1 stake 10, 1 stand, 1 leave")
    table.order("close").ok()


class Slot:
    """Some keys as they are now, to put back as a master that lost writes would have them."""

    def __init__(self, client, *patterns):
        self._client, self._patterns = client, patterns
        self._saved = {key: client.dump(key) for key in self._keys()}

    def _keys(self):
        return [key for pattern in self._patterns for key in self._client.keys(pattern)]

    def roll_back(self):
        for key in self._keys():
            self._client.delete(key)
        for key, value in self._saved.items():
            self._client.restore(key, 0, value)


def wallets_now(service):
    return Slot(service.client, "*:wallet*", "*:leaderboard:*")


def details(audit):
    assert audit["verdict"] == "unsound"
    return [it["detail"] for it in audit["wallets"]["first"]]


def test_an_honest_app_is_sound_even_before_the_sweeper_has_run(api, service, ann):
    Player.new(api, "idle")
    table = ann.sit()
    win_and_leave(table)
    audit = audited(api, service)
    assert audit["verdict"] == "sound"
    assert audit["wallets"] == {"checked": 2, "mismatches": 0, "first": []}
    assert audited(api, service, table_id=table.id)["wallets"]["checked"] == 1


def test_a_lost_debit_is_listed(api, service, ann):
    earlier = wallets_now(service)
    table = ann.sit()
    win_and_leave(table)
    earlier.roll_back()
    for scope in ({}, {"table_id": table.id}):
        audit = audited(api, service, **scope)
        buy_in, cash_out = details(audit)
        assert buy_in.endswith("of 100, has no such debit in the wallet.")
        assert cash_out == "A sitting was cashed out for 110; the wallet got 0."
        assert {(it["player_id"], it["table_id"]) for it in audit["wallets"]["first"]} == {
            ("ann", table.id)
        }


def test_a_lost_cash_out_is_listed(api, service, ann):
    table = ann.sit()
    earlier = Slot(service.client, f"*{table.id}", "*:heads", "*:feed")
    win_and_leave(table)
    work(service)
    earlier.roll_back()
    expected = "Entry 3 is a cash-out of 110, and the table's log has no such end."
    assert details(audited(api, service)) == [expected]


def test_a_table_that_was_lost_whole_is_listed_in_its_period(api, service, ann):
    earlier = Slot(service.client, "*tbl_*", "*:heads", "*:feed")
    win_and_leave(ann.sit())
    work(service)
    earlier.roll_back()
    assert len(details(audited(api, service))) == 1
    assert audited(api, service, until="2020-01-01")["wallets"]["mismatches"] == 0


def test_a_period_checks_the_wallets_that_changed_in_it_or_sat_at_its_tables(api, service, wind):
    put_room(api).ok()
    Player.new(api, "before")
    topped_up = Player.new(api, "topped.up")
    Player.new(api, "seated").sit()
    wind(0.001)
    since = to_instant(wind(0))
    Player.new(api, "first")
    wind(1)
    topped_up.adjust(1, "during").ok()
    until = to_instant(wind(0.001))
    Player.new(api, "after")
    topped_up.adjust(1, "after").ok()
    service.client.delete(*service.client.keys("*:leaderboard:*"))

    def found(**period):
        wallets = audited(api, service, **period)["wallets"]
        assert wallets["checked"] == wallets["mismatches"]
        return [it["player_id"] for it in wallets["first"]]

    assert found(since=since, until=until) == ["first", "seated", "topped.up"]
    assert found(until=since) == ["before", "seated", "topped.up"]
    assert found(since=until) == ["after", "seated", "topped.up"]
    assert found() == ["after", "before", "first", "seated", "topped.up"]


def test_a_lost_sitting_is_listed_though_its_entries_lie_outside_the_period(api, service, wind):
    put_room(api).ok()
    table = Player.new(api, "bob").sit()
    earlier = Slot(service.client, f"*{table.id}", "*:heads", "*:feed")
    seat = Player.new(api, "ann").sit()
    period = {"since": to_instant(wind(1)), "until": to_instant(wind(1))}
    wind(1)
    api.post(f"/v1/tables/{table.id}/actions", {"type": "leave"}, seat.tokens["me"]).ok()
    work(service)
    earlier.roll_back()
    expected = "Entry 3 is a cash-out of 100, and the table's log has no such end."
    for scope in (period, {"table_id": table.id}):
        assert details(audited(api, service, **scope)) == [expected]


def test_an_audit_of_all_time_finds_a_wallet_that_the_index_lacks(api, service, ann):
    DAMAGE["index"](service.client)
    expected = "Its place in the audits' index is wrong. Run `vingtun rebuild`."
    assert details(audited(api, service)) == [expected]


def test_a_lost_credit_is_made_again(api, service, ann):
    table = ann.sit()
    earlier = wallets_now(service)
    win_and_leave(table)
    work(service)
    earlier.roll_back()
    assert (audited(api, service)["verdict"], ann.wallet()) == ("sound", (1010, 0))


PARTITION = keys.partition_for("test", "ann")
DAMAGE = {
    "state": lambda client: client.delete(keys.wallet("test", "ann")),
    "reference": lambda client: client.hdel(keys.wallet("test", "ann"), "adjustment:opening"),
    "day's loss": lambda client: client.hdel(keys.wallet("test", "ann"), "day_loss"),
    "winnings": lambda client: client.hset(keys.wallet("test", "ann"), "winnings", "{"),
    "rank": lambda client: client.delete(keys.leaderboard(PARTITION, "test")),
    "stray rank": lambda client: client.zadd(keys.leaderboard(PARTITION, "test"), {"5 ann": 0}),
    "listing": lambda client: client.delete(keys.wallets(PARTITION, "test")),
    "index": lambda client: client.zpopmin(keys.wallet_index(PARTITION, "test")),
    "follow-up": lambda client: client.delete(keys.follow_ups(PARTITION)),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_rebuild_mends_all_that_follows_from_the_entries(api, service, ann, damage):
    ann.sit()

    def amiss(repair):
        found = service.wallet_reconciler.everything(repair=repair)
        return [it.owner.player_id for it in found if it.differences]

    assert amiss(False) == []
    DAMAGE[damage](service.client)
    assert amiss(False) == amiss(False) == amiss(True) == ["ann"]
    assert amiss(False) == []
    assert ann.adjust(1000, "opening").ok() == {
        "player_id": "ann",
        "balance": 900,
        "at_tables": 100,
        "in_play": 100,
        "applied": False,
    }
    assert [it["chips"] for it in api.get("/v1/leaderboard").ok()["players"]] == [1000]


def test_a_wallet_that_changes_during_every_long_read_is_still_compared(service, monkeypatch, ann):
    for number in range(10):
        ann.adjust(1, f"old-{number}").ok()
    entries, changes = WalletStreams.entries, []

    def slowly(*arguments):
        found = list(entries(*arguments))
        if len(found) > 10:
            assert len(changes) < 5, "It starts again for as long as the player plays."
            changes.append(ann.adjust(1, f"new-{len(changes)}").ok())
        return found

    monkeypatch.setattr(WalletStreams, "entries", slowly)
    [found] = service.wallet_reconciler.everything(repair=False)
    assert (found.differences, len(changes)) == ([], 1)


@pytest.mark.parametrize("lost", [1, 2])
def test_a_rebuild_leaves_alone_a_wallet_whose_entries_are_damaged(api, service, ann, lost):
    ann.adjust(5, "more").ok()
    service.client.xdel(keys.wallet_stream("test", "ann"), f"{lost}-0")
    [found] = service.wallet_reconciler.everything(repair=True)
    assert found.damaged
    assert ann.wallet() == (1005, 0)
    assert details(audited(api, service))[0].startswith("Its entries are damaged")


def test_vingtun_rebuild_names_each_wallet_that_differs(api, redis, ann):
    def rebuild(*flags):
        env = {"REDIS_URL": redis.url, "VINGTUN_SECRET_KEY": SECRET}
        result = CliRunner().invoke(main, ["rebuild", *flags], env=env, catch_exceptions=False)
        *wallets, _tables = result.stdout.splitlines()
        return result.exit_code, wallets

    Player.new(api, "bob")
    DAMAGE["reference"](redis.client)
    named = "The wallet of ann in test: Its state is wrong."
    assert rebuild("--check") == (1, [named, "Wallets: 2 compared, 1 differ from their entries."])
    assert rebuild() == (0, [named, "Wallets: 2 compared, 1 corrected."])
    assert rebuild("--check") == (0, ["Wallets: 2 compared, 0 differ from their entries."])
    redis.client.delete(keys.wallet_stream("test", "bob"))
    status, (damaged, totals) = rebuild()
    assert (status, totals.endswith("1 could not be read; restore them.")) == (1, True)
    assert damaged.startswith("The wallet of bob in test: Its entries are damaged")


def test_a_table_that_is_archived_before_the_sweeper_comes_is_still_credited(redis, tmp_path, ann):
    table = ann.sit(idempotency_key="first")
    win_and_leave(table)
    project(redis.client)
    service = new_service(redis.url, VINGTUN_ARCHIVE_URL=str(tmp_path))
    assert [outcome.archived for outcome in service.archiver.run(0)] == [True]
    assert ann.entries()[-1] == ("buy_in", -100)
    work(service)
    api = api_of(service)
    assert (ann.entries()[-1], occupancy(api)) == (("cash_out", 110), (0, 0))
    repeat = ann._replace(api=api).join(idempotency_key="first").ok()
    assert (repeat["table_id"], ann.wallet()) == (table.id, (1010, 0))
    assert audited(api, service)["wallets"] == {"checked": 1, "mismatches": 0, "first": []}


def test_metrics_show_entries_and_a_sweeper_that_is_behind(service, wind, ann):
    table = ann.sit()
    work(service)
    table.play("1 leave")
    wind(2)
    assert "vingtun_follow_ups_overdue 1.0" in service.monitor.exposition().decode()
    work(service)
    text = service.monitor.exposition().decode()
    assert "vingtun_follow_ups_overdue 0.0" in text
    assert 'vingtun_wallet_entries_total{reason="cash_out"} 1.0' in text
    assert "vingtun_room_seatings_total 1.0" in text
