"""After a migration, the list of audits has those that an earlier release stored."""

import json

import pytest

from service.store import keys
from tests.system.migrations.old_store import STARTING_POINTS


@pytest.mark.parametrize("name", STARTING_POINTS)
def test_finished_and_unfinished_audits_are_listed(old_store, redis, name):
    store, older = old_store(name), "aud_" + "0" * 20
    # The release's own record, as it would be once finished.
    record = json.loads(redis.client.get(keys.audit(store.known["audit"])))
    record["id"] = older
    record["audit"] |= {"id": older, "status": "finished", "created_at": "2026-01-01T00:00:00.000Z"}
    redis.client.set(keys.audit(older), json.dumps(record), ex=1000)
    redis.client.set(keys.audit("aud_" + "1" * 20), "damaged")
    store.migrate()
    listed = [it["id"] for it in store.api().get("/v1/audits").ok()["audits"]]
    assert (store.known["audit"] in listed, listed[-1]) == (True, older)
