"""Player tokens, public keys and guests."""

import logging
import uuid

import pytest

from service.auth.api_keys import create_public_key, revoke_key
from service.books.stalled import Stall, Stalled
from service.rules.instants import to_instant
from service.store import keys
from service.telemetry.logs import Redacting
from tests.support.rooms import Killed, Player, die_at, put_room
from tests.support.services import after_rotation, api_of, new_service, project

DAY = 86_400


@pytest.fixture
def public_key(api, service):
    return create_public_key(service.apps, "test", False, guest_chips=500, max_guests=3)


def guest(api, key, idempotency_key=None, name="Visitor"):
    return api.post("/v1/guests", {"name": name}, key, idempotency_key=idempotency_key)


def works(api, token):
    return api.get("/v1/players/me/wallet", token).status == 200


def test_a_new_token_ends_the_last_and_delete_only_ends_it(api):
    first, second = Player.new(api, "ann"), Player.new(api, "ann")
    assert (works(api, first.token), works(api, second.token)) == (False, True)
    assert api.call("DELETE", "/v1/players/ann/token").status == 204
    assert api.get("/v1/rooms", second.token).problem == (401, "unauthorized")
    assert Player.new(api, "ann", 0).wallet() == (1000, 0)


def test_a_repeat_gives_the_same_token_and_brings_none_back(api):
    def issue(key):
        return api.post("/v1/players/ann/token", idempotency_key=key).ok()["token"]

    first, second = issue("a"), issue("b")
    assert (issue("a"), issue("b")) == (first, second)
    assert (works(api, first), works(api, second)) == (False, True)


def test_a_token_is_stored_as_a_digest_and_outlasts_the_secret(api, redis, public_key):
    token = guest(api, public_key, str(uuid.uuid4())).ok()["token"]
    redis.client.config_set("rdbcompression", "no")
    stored = b"".join(redis.client.dump(key) or b"" for key in redis.client.scan_iter())
    assert token[-48:].encode() not in stored
    assert public_key[-48:].encode() not in stored
    rotated = api_of(after_rotation(redis.url, "another-secret-that-is-long"))
    assert Player(rotated, "", token).wallet() == (500, 0)


def test_a_token_cannot_be_made_to_name_another_player(api):
    ann, _ = Player.new(api, "ann"), Player.new(api, "bob")
    for forged in (b"bob".hex(), "ff", "7"):
        assert not works(api, ann.token.replace(f"_{b'ann'.hex()}_", f"_{forged}_"))


def test_me_is_an_ordinary_id_to_a_key(api):
    ann, me = Player.new(api, "ann", 7), Player.new(api, "me", 9)
    assert (ann.wallet(), me.wallet()) == ((7, 0), (9, 0))
    assert api.get("/v1/players/me/wallet").ok()["balance"] == 9
    assert api.get("/v1/players/ann/wallet", ann.token).ok()["balance"] == 7


def test_a_guest_is_made_once_even_if_the_first_request_dies(api, service, monkeypatch, public_key):
    key = str(uuid.uuid4())
    die_at(monkeypatch, service.wallets, "adjust")
    with pytest.raises(Killed):
        guest(api, public_key, key)
    first = guest(api, public_key, key).ok()
    assert guest(api, public_key, key).ok() == first
    assert guest(api, public_key, key, name="Other").problem == (422, "idempotency_key_reused")
    [row] = api.get("/v1/players").ok()["players"]
    assert (row["player_id"], row["name"], row["chips"]) == (first["player_id"], "Visitor", 500)


@pytest.mark.parametrize("key", ["1", str(uuid.UUID(int=0)), str(uuid.UUID(int=5, version=1))])
def test_a_public_keys_idempotency_key_must_be_a_random_uuid(api, public_key, key):
    assert guest(api, public_key, key).json["errors"][0]["field"] == "Idempotency-Key"


def test_guests_have_a_cap_which_spares_repeats(api, public_key):
    key = str(uuid.uuid4())
    first = guest(api, public_key, key).ok()
    assert [guest(api, public_key).status for _ in range(3)] == [201, 201, 409]
    assert guest(api, public_key, key).ok() == first


def test_the_cap_counts_the_last_30_days_and_a_refusal_says_when_to_come_back(
    api, wind, public_key
):
    def admitted_until():
        answers = [guest(api, public_key) for _ in range(6)]
        refused = answers[-1].json
        assert refused["code"] == "limit_reached"
        assert f"Come back at {refused['retry_at']}" in refused["detail"]
        return sum(it.status == 201 for it in answers), refused["retry_at"]

    guest(api, public_key).ok()
    first_ends, second_ends = (to_instant(wind(days * DAY) + 30_000 * DAY) for days in (0, 10))
    assert admitted_until() == (2, first_ends)
    wind(20 * DAY - 0.001)
    assert admitted_until() == (0, first_ends)
    wind(0.001)
    assert admitted_until() == (1, second_ends)
    wind(30 * DAY)
    assert admitted_until()[0] == 3


def test_guests_of_one_day_each_count_for_a_whole_30_days(api, wind, public_key):
    wind(DAY - wind(0) / 1000 % DAY)
    for _ in range(3):
        last = wind(3600)
        guest(api, public_key).ok()
    wind(30 * DAY - 1)
    assert guest(api, public_key).json["retry_at"] == to_instant(last + 30_000 * DAY)


def test_a_stored_lifetime_count_shuts_no_key(api, redis, public_key):
    redis.client.hincrby(keys.GUEST_COUNTS, public_key[4:16], 100_500)
    assert [guest(api, public_key).status for _ in range(4)] == [201, 201, 201, 409]


def test_requests_that_make_no_guest_leave_the_cap_alone(redis, wind, monkeypatch, public_key):
    service, key = new_service(redis.url, VINGTUN_RATE_LIMIT="20"), str(uuid.uuid4())
    api = api_of(service)
    die_at(monkeypatch, service.player_tokens, "issue")
    with pytest.raises(Killed):
        guest(api, public_key, key)
    guest(api, public_key, key).ok()
    assert guest(api, public_key, key, name="Other").status == 422
    assert guest(api, public_key, name=" ").status == 422
    assert guest(api, public_key).status == 429
    wind(60)
    assert [guest(api, public_key).status for _ in range(2)] == [201, 201]
    wind(60)
    assert guest(api, public_key).status == 409


def test_a_public_key_is_told_its_app(api, public_key):
    assert api.get("/v1/rooms", public_key).ok()["app"] == "test"


def test_guests_have_a_rate_limit(redis, wind, public_key):
    api = api_of(new_service(redis.url, VINGTUN_RATE_LIMIT="20"))
    assert [guest(api, public_key).status for _ in range(3)] == [201, 201, 429]
    wind(60)
    assert guest(api, public_key).status == 201


def test_revoking_a_public_key_leaves_its_guests(api, service, public_key):
    token = guest(api, public_key).ok()["token"]
    revoke_key(service.apps, public_key)
    assert (guest(api, public_key).status, works(api, token)) == (401, True)


def test_neither_reaches_a_log_line(api, public_key):
    message = f"GET /?token={public_key} {Player.new(api, 'a.b:c-d').token} end"
    record = logging.LogRecord("x", logging.INFO, "", 0, message, None, None)
    assert " GET /?token=[credential] [credential] end" in Redacting(False).format(record)


def test_erasing_a_name_covers_the_player_the_leaderboard_and_later_seats(api, service, redis):
    put_room(api).ok()
    ann = Player.new(api, "ann")
    table = ann.sit(name="Ann Onymous")
    project(service.client)
    assert ann.get()["name"] == "Ann Onymous"
    assert api.call("DELETE", "/v1/players/ann/name").status == 204
    assert ann.get()["name"] is api.get("/v1/leaderboard").ok()["players"][0]["name"] is None
    table.play("1 leave")
    assert ann.sit().view()["seats"][0]["name"] is None
    redis.client.config_set("rdbcompression", "no")
    assert not any(
        b"Onymous" in (redis.client.dump(key) or b"") for key in redis.client.scan_iter()
    )


def test_a_statement_that_cannot_be_read_names_no_table_to_a_player(api, redis):
    ann, table = Player.new(api, "ann"), api.table()
    project(redis.client)
    Stalled(redis.client).add(Stall("test", table.id, "damaged"))
    answers = [api.get("/v1/players/ann/statement", who) for who in (api.key, ann.token)]
    assert [it.problem for it in answers] == [(503, "log_damaged")] * 2
    assert [table.id in it.text for it in answers] == [True, False]
