"""Who may do what, and what secrets stay secret."""

import msgspec
import pytest

from service.auth.api_keys import revoke_key
from service.store import keys
from service.store.events.streams import commits_of
from tests.support.processes import SECRET, losing_writes
from tests.support.services import api_of, new_service, project

READS = ("", "/events", "/log", "/ledger", "/rounds", "?at=1")


@pytest.mark.parametrize("who", ["", "nonsense", "vk_" + "0" * 12 + "_" + "0" * 48, "vt_a.b", "é"])
def test_no_credential_or_a_false_one(api, who):
    answer = api.table().get("", who)
    assert (answer.problem, answer.headers["WWW-Authenticate"]) == ((401, "unauthorized"), "Bearer")


def test_no_character_of_a_key_or_token_can_be_changed(api):
    table = api.table(1)
    for text in (api.key, table.tokens[1]):
        for index, character in enumerate(text):
            altered = text[:index] + "01"[character == "0"] + text[index + 1 :]
            assert table.get("", altered).status == 401


def test_nothing_of_one_app_exists_for_another(api, service):
    table, stranger = api.table(2), api_of(service, "other")
    for who in (stranger.key, stranger.table(1).tokens[1]):
        assert {table.get(tail, who).problem for tail in READS} == {(404, "not_found")}
        assert table.post("/actions", {"type": "start"}, who).problem == (404, "not_found")
        assert table.post("/seats", {}, who).problem == (404, "not_found")
    assert table.view()["seq"] == 3


def test_another_tables_token_is_refused(api):
    table, other = api.table(2), api.table(2)
    assert table.post("/actions", {"type": "start"}, other.tokens[1]).problem == (403, "forbidden")
    assert {table.get(tail, other.watch_token).status for tail in READS} == {403}
    assert table.view()["seq"] == 3


def test_each_role_keeps_to_its_own_actions(api, service):
    table, auditor = api.dealt("T 9", "T 8"), api_of(service, role="auditor").key
    before, stake = table.events(), table.action(2, "stake", amount=10)
    for who, action in [
        (api.key, stake),
        (api.key, {"type": "leave"}),
        (2, {"type": "close"}),
        (2, {"type": "buy_in", "player_id": "p2", "amount": 5}),
        (table.watch_token, stake),
        (auditor, {"type": "pause"}),
    ]:
        assert table.post("/actions", action, who).problem == (403, "forbidden")
    for who in (auditor, table.watch_token):
        for path in ("/seats", "/invite", "/players/p1/token"):
            assert table.post(path, {}, who).status == 403
        assert api.post("/v1/tables", {"game": "rotating_bank"}, who).status == 403
    assert api.get("/v1/tables", table.tokens[1]).status == 403
    project(service.client)
    assert {table.get(tail, auditor).status for tail in READS} == {200}
    assert table.events() == before


def test_a_revoked_key_ends_at_once_and_its_tokens_live_on(api, service):
    table = api.table(1)
    revoke_key(service.apps, api.key)
    assert (table.get().status, table.get("", 1).status) == (401, 200)


def test_tokens_and_sealed_packs_survive_a_rotation_of_the_secret(api, redis):
    table, new = api.dealt("T 9", "A 8"), {"VINGTUN_SECRET_KEY": "quite-another-long-secret"}
    rotated = table.via(api_of(new_service(redis.url, **new, VINGTUN_OLD_SECRET_KEYS=SECRET)))
    assert rotated.view(2)["seats"][1]["hands"][0]["cards"] == ["AC"]

    forgetful = table.via(api_of(new_service(redis.url, **new)))
    assert forgetful.get("", 2).status == 401
    answer = forgetful.order("void_round")
    assert (answer.status, "VINGTUN_OLD_SECRET_KEYS" in answer.json["detail"]) == (503, True)
    assert forgetful.get("/log").status == 200


def test_redis_holds_no_key_token_or_unrevealed_seed(api, service, redis):
    table = api.table(2, auto_cut=True, stacked_packs=[["JS"]]).play("1 start")
    table.post("/actions", table.action(1, "deal"), 1, idempotency_key="k").ok()
    project(service.client)
    redis.client.config_set("rdbcompression", "no")
    stored = b"".join(key + redis.client.dump(key) for key in redis.client.keys("*"))
    entries = redis.client.xrange(keys.stream(table.id))
    stored += b"".join(map(msgspec.json.encode, commits_of(entries)))
    table.order("void_round").ok()
    revealed, sealed = (event["data"]["seed"] for event in table.events(kind="shuffle_revealed"))
    assert revealed.encode() in stored
    for secret in (sealed, api.key[-48:], table.watch_token, table.tokens[1], "private"):
        assert secret.encode() not in stored
    assert bytes.fromhex(sealed) not in stored


def test_reissuing_ends_a_token_whose_own_event_redis_has_lost(api, redis):
    # With no pack to retire, the new token's event comes before the seq of the lost one.
    table = api.table(2)
    with losing_writes(redis):
        table.buy(), table.buy()
        stolen = table.post("/players/p2/token").ok()["token"]
    fresh = table.post("/players/p2/token").ok()["token"]
    assert table.view(fresh)["you"]["seat"] == 2
    assert not table.get("", stolen).json.get("you")
    assert table.post("/actions", table.action(fresh, "sit_out"), stolen).status == 403
