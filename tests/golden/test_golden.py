"""What earlier releases stored must open whole. Never change these files to make a test pass."""

import gzip

import pytest

from service.api.app import create_app
from service.audit.rounds_in_log import rounds_in
from service.audit.story import tell_round
from service.audit.verify import verify
from service.log.entries import read_entries
from tests.golden.record import features
from tests.golden.recordings import HERE, SETTINGS, changed_answers, migrate, reopened, restored
from tests.support.api import Api
from tests.support.services import new_service, project
from workers.projector import Projector
from workers.timekeeper import Timekeeper


@pytest.mark.parametrize(
    "path", sorted(HERE.glob("*/*.ndjson")), ids=lambda p: f"{p.parent.name}/{p.stem}"
)
def test_a_log_verifies_and_replays(path):
    lines = path.read_bytes().splitlines()
    report = verify(lines)
    assert (report.verdict, report.events) == ("sound", len(lines))
    stories = [tell_round(each.records, each.seated, {}) for each in rounds_in(read_entries(lines))]
    assert len(stories) == report.rounds


def test_version_1_covers_the_hard_parts_of_both_games():
    found = set().union(*(features(path.read_bytes()) for path in HERE.glob("v1/*.ndjson")))
    private = ("reshuffle", "stacked", "card_bonus", "three_sevens", "both_naturals")
    casino = ("reshuffle", "stacked", "push", "surrendered")
    assert {f"rotating_bank {each}" for each in private} <= found
    assert {f"permanent_bank {each}" for each in casino} <= found
    assert {"hand_split", "insurance_settled", "bid_accepted", "round_voided", "time_out"} <= found


@pytest.fixture(params=sorted(path.parent.name for path in HERE.glob("*/store.json")))
def known(request, redis, wind, service):
    known = restored(HERE / request.param, redis, wind)
    migrate(service)
    return known


@pytest.fixture
def service(redis):
    return new_service(redis.url, **SETTINGS)


@pytest.fixture
def api(service, known):
    return Api(create_app(service), known["key"])


@pytest.mark.parametrize("read_models", ["migrated", "made again"])
def test_a_store_gives_the_same_answers(api, known, redis, service, read_models):
    if read_models == "made again":
        redis.client.delete(*redis.client.keys("*}:books:*"))
        project(redis.client)
    assert changed_answers(api, known) == []
    assert not any(each.differences for each in service.reconciler.everything(repair=False))


@pytest.mark.parametrize("read_models", ["migrated", "made again"])
@pytest.mark.parametrize("folder", sorted(HERE.glob("*/archived")), ids=lambda p: p.parent.name)
def test_archived_tables_give_the_same_answers_and_logs(redis, wind, folder, read_models):
    known = restored(folder, redis, wind)
    service = new_service(redis.url, VINGTUN_ARCHIVE_URL=str(folder))
    migrate(service)
    api = Api(create_app(service), known["key"])
    if read_models == "made again":
        redis.client.delete(*redis.client.keys("*}:books:*"))
        Projector(redis.client, service.settings.archive).step()
    assert changed_answers(api, known) == []
    logs = {
        path.name.split(".")[0]: gzip.decompress(path.read_bytes()) for path in folder.glob("*.gz")
    }
    assert {table: api.get(f"/v1/tables/{table}/log").text.encode() for table in logs} == logs
    assert [verify(log.splitlines()).verdict for log in logs.values()] == ["sound"] * 3
    assert not any(each.differences for each in service.reconciler.everything(repair=False))


def test_a_round_left_in_mid_hand_is_played_out_and_audited(api, known, service, wind):
    live, casino = (reopened(api, *known[name]) for name in ("live", "casino"))
    repeated = live.post("/actions", known["stake"], 2, idempotency_key="k").ok()["events"]
    assert api.get(f"/v1/events?cursor={known['cursor']}").ok()["events"] == repeated
    assert live.order("buy_in", player_id="p1", amount=5, reference="r").status == 409
    live.seat(known["invite"])
    casino.play("1 stand, 1 stand").order("close").ok()
    assert [event["data"]["paid"] for event in casino.events(kind="hand_settled")] == [-10, 0]
    wind(30)
    Timekeeper(service).step()
    live.play("2 hit, 2 stand, 1 stand").order("close").ok()
    assert live.events(kind="hand_settled")[0]["data"]["outcome"] == "lower"
    project(service.client)
    audit_id = api.post("/v1/audits", {}).ok()["id"]
    service.audits.run(audit_id)
    assert api.get(f"/v1/audits/{audit_id}").ok()["verdict"] == "sound"


def test_a_webhook_keeps_its_secret_and_its_backlog(known, service):
    [webhook] = service.webhooks.of_app("test")
    assert service.webhooks.secret(webhook) == known["webhook"]["secret"]
    assert [(retry.seq, retry.attempts) for retry in webhook.retries] == [(1, 1)]
    assert service.app_feed.peek("test", webhook.cursor, 1)[0].line.seq == 2


def test_stored_sittings_and_references_are_told_apart(api, known, redis):
    project(redis.client)
    references = 0
    for listed in api.get("/v1/tables?limit=200").ok()["tables"]:
        table = reopened(api, listed["id"], "", {})
        ended = [table.get(f"/sittings/{it['seq']}").ok() for it in table.events(kind="seat_left")]
        moves = [it["data"] for it in table.events(kind="chips_moved")]
        bought = [it for it in moves if it["reason"] == "buy_in"]
        if listed["status"] == "closed":
            assert sum(it["bought_in"] for it in ended) == sum(it["amount"] for it in bought)
        for move in (it for it in bought if it["reference"]):
            same = {"player_id": move["to"].removeprefix("player:"), "reference": move["reference"]}
            codes = [table.order("buy_in", amount=move["amount"] + n, **same) for n in (0, 1)]
            assert [it.json["code"] for it in codes] == [
                "duplicate_reference",
                "reference_conflict",
            ]
            references += 1
    assert references
