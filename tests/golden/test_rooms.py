"""Wallets and rooms as they were first stored. Never change these files to make a test pass."""

import pytest

from service.api.app import create_app
from tests.golden.recordings import HERE, changed_answers, migrate, restored
from tests.support.api import Api
from tests.support.rooms import PAST_GRACE, Player, audited, occupancy, work
from tests.support.services import new_service


@pytest.mark.parametrize("folder", sorted(HERE.glob("*/rooms")), ids=lambda it: it.parent.name)
def test_a_store_gives_the_same_answers_and_its_work_is_finished(redis, wind, folder):
    known = restored(folder, redis, wind)
    service = new_service(redis.url)
    migrate(service)
    api = Api(create_app(service), known["key"])
    assert changed_answers(api, known) == []
    winner, seated, stuck = (Player(api, *each) for each in known["tokens"].items())
    again = api.post(
        "/v1/guests", {"name": "G"}, known["public_key"], idempotency_key=known["guest_key"]
    )
    assert again.ok() == known["guest"]
    assert seated.join(idempotency_key="k").ok()["token"] == known["seat"]["token"]
    wind(PAST_GRACE)
    work(service)
    assert (winner.entries()[-1], stuck.entries()[-1]) == (("cash_out", 130), ("refund", 100))
    assert (stuck.sit().id, occupancy(api)) == (known["seat"]["table_id"], (1, 2))
    audit = audited(api, service)
    assert (audit["counts"]["unsound"], audit["wallets"]["mismatches"]) == (0, 0)
    assert not any(it.differences for it in service.wallet_reconciler.everything(repair=False))
