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
def test_a_period_finds_the_old_tables_and_wallets(old_store, wind, name):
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


def test_a_damaged_entry_does_not_stop_it_and_is_found_by_the_next_audit(old_store, redis):
    store = old_store()
    redis.client.xadd(min(redis.client.keys("*:wallet_log:*")), {"e": "damaged"}, "1000-0")
    store.migrate()
    [mismatch] = audited(store.api(), store.service(), since="2020-01-01")["wallets"]["first"]
    assert mismatch["detail"].startswith("Its entries are damaged")


def test_a_log_too_damaged_to_date_is_in_every_period(old_store, redis):
    store = old_store()
    stream = min(redis.client.keys("*:log:*")).decode()
    table_id = stream.rpartition(":")[2]
    redis.client.delete(stream)
    store.migrate("--skip-unreadable")
    early = Period(until=1)
    assert list(Lifetimes(redis.client).open_during("test", early)) == [table_id]
