"""After a migration, an audit of a period finds what an earlier release stored in it."""

import pytest

from service.rules.instants import to_instant
from service.store.events.lifetimes import Lifetimes
from service.store.ranges import Period
from tests.support.rooms import audited
from tests.system.migrations.old_store import STARTING_POINTS


def covered(audit):
    return audit["counts"], audit["events"], audit["wallets"]


@pytest.mark.parametrize("name", STARTING_POINTS)
def test_a_period_finds_the_old_tables(old_store, wind, name):
    store = old_store(name)
    store.migrate()
    api, service, now = store.api(), store.service(), to_instant(wind(1))
    whole = audited(api, service)
    assert (whole["counts"]["unsound"], whole["wallets"]["mismatches"]) == (0, 0)
    assert covered(audited(api, service, since="2020-01-01", until=now)) == covered(whole)
    assert whole["counts"]["sound"] > 0
    assert audited(api, service, since=now)["counts"] == whole["counts"] | {"sound": 0}
    before = audited(api, service, until="2020-01-01")
    assert (before["events"], before["wallets"]["checked"]) == (0, 0)


@pytest.mark.parametrize("name", ["83e4400", "83e4400-migrated"])
def test_a_period_and_a_table_find_the_old_wallets(old_store, name):
    store = old_store(name)
    store.migrate()
    api, service = store.api("rooms_key"), store.service()
    whole = audited(api, service)["wallets"]
    # A guest and three players, of whom one cashed out at the closed table.
    assert (whole["checked"], whole["mismatches"]) == (4, 0)
    assert audited(api, service, since="2020-01-01")["wallets"] == whole
    assert audited(api, service, until="2020-01-01")["wallets"]["checked"] == 0
    closed = store.known["room_tables"][0][0]
    assert audited(api, service, table_id=closed)["wallets"]["checked"] == 1


def test_a_stray_entry_in_a_wallet_does_not_stop_it(old_store, redis):
    store = old_store()
    redis.client.xadd(min(redis.client.keys("*:wallet_log:*")), {"not": "an entry"}, "1000-0")
    store.migrate()
    assert redis.client.keys("*:wallet_index:rooms")


def test_a_damaged_entry_does_not_stop_it_and_is_found_by_the_next_audit(old_store, redis):
    store = old_store()
    redis.client.xadd(min(redis.client.keys("*:wallet_log:*")), {"e": "damaged"}, "1000-0")
    store.migrate()
    audit = audited(store.api("rooms_key"), store.service(), since="2020-01-01")
    [mismatch] = audit["wallets"]["first"]
    assert mismatch["detail"].startswith("Its entries are damaged")


def test_a_log_too_damaged_to_date_is_in_every_period(old_store, redis):
    store = old_store()
    stream = min(redis.client.keys("*:log:*")).decode()
    table_id = stream.rpartition(":")[2]
    redis.client.delete(stream)
    store.migrate("--skip-unreadable")
    early = Period(until=1)
    assert list(Lifetimes(redis.client).open_during("test", early)) == [table_id]
