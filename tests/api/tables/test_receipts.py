import json

import pytest

from service.audit.verify import verify
from service.auth.signing import private_key
from service.log.receipts import PrivateKey, parse_key, parse_receipt
from tests.support.api import Api
from tests.support.commands import vingtun
from tests.support.processes import SECRET
from tests.support.services import api_of, new_service

NEW_SECRET = "a-new-secret-of-enough-length"
OLD_KEY, NEW_KEY = (private_key(secret).public.text for secret in (SECRET, NEW_SECRET))


def listed(api):
    return api.get("/v1/signing-keys", who="").ok()["keys"]


def checked(table, *receipts):
    log = table.get("/log?signed=true").text.encode().splitlines()
    report = verify(
        log, list(map(parse_receipt, receipts)), list(map(parse_key, listed(table.api)))
    )
    return report.fault, report.signature, report.receipts_matched


def under(api, redis, secret, *old):
    settings = {"VINGTUN_SECRET_KEY": secret, "VINGTUN_OLD_SECRET_KEYS": " ".join(old)}
    return Api(api_of(new_service(redis.url, **settings)).target, api.key)


def test_every_view_has_a_receipt_for_its_own_last_event(api):
    created = api.post("/v1/tables", {"game": "permanent_bank"}).ok()["table"]
    assert parse_key(OLD_KEY).signed(created["id"], parse_receipt(created["receipt"]))
    table = api.dealt("T 8", "T 9")
    acted = table.act(2, "stake", amount=10).ok()["table"]
    views = [acted, table.view(1), table.view(table.watch_token), table.get("?at=7").ok()]
    assert all(it["receipt"].startswith(f"{it['seq']}:{it['hash']}:") for it in views)
    assert checked(table, *(view["receipt"] for view in views)) == (None, "pinned", 4)


def test_signing_adds_one_line_to_a_log_and_changes_no_other(api):
    table = api.dealt("T 8", "T 9")
    plain, signed = (table.get(f"/log{query}").text for query in ("", "?signed=true"))
    last = signed.removeprefix(plain)
    assert json.loads(last) == {"v": 2, "receipt": table.view()["receipt"], "key": OLD_KEY}
    assert last.endswith("}\n")
    assert table.get("/log?signed=false").text == plain
    assert table.get("/log?signed=maybe").problem == (422, "invalid_request")


def test_a_head_is_signed_once_and_never_a_draft_that_lost_a_race(api, redis, monkeypatch):
    heads, sign = [], PrivateKey.sign
    table = api.table(2)
    rival = table.via(under(api, redis, SECRET))
    rival.buy()
    monkeypatch.setattr(PrivateKey, "sign", lambda *given: heads.append(given[2]) or sign(*given))
    bought = table.buy()
    table.view(), table.view(1)
    assert heads == [(bought["seq"], bought["hash"])]


def test_receipts_and_keys_outlast_their_secret(api, redis):
    table = api.table(1)
    receipt = table.view()["receipt"]
    adding = under(api, redis, SECRET, NEW_SECRET)
    assert (adding.get("/readyz").status, listed(adding)) == (200, [OLD_KEY, NEW_KEY])
    table = table.via(under(api, redis, NEW_SECRET))
    assert listed(table.api) == [NEW_KEY, OLD_KEY]
    assert checked(table, receipt, table.view()["receipt"]) == (None, "pinned", 2)


def test_a_key_that_has_only_signed_is_remembered(api, redis):
    api.table()
    assert listed(under(api, redis, NEW_SECRET)) == [NEW_KEY, OLD_KEY]


def test_a_full_redis_still_gives_receipts_and_has_the_key_later(api, redis):
    table = api.table(1)
    later = table.via(under(api, redis, NEW_SECRET, SECRET))
    redis.client.config_set("maxmemory", 1)
    try:
        assert checked(later, later.view()["receipt"]) == (None, "pinned", 1)
    finally:
        redis.client.config_set("maxmemory", 0)
    later.buy()
    assert listed(api) == [OLD_KEY, NEW_KEY]


@pytest.fixture
def signing_keys(redis):
    new_service(
        redis.url, VINGTUN_SECRET_KEY=NEW_SECRET, VINGTUN_OLD_SECRET_KEYS=SECRET
    ).store_check.require()
    settings = {"REDIS_URL": redis.url, "VINGTUN_SECRET_KEY": NEW_SECRET}
    return lambda *arguments: vingtun("signing-keys", *arguments, **settings)


def test_a_withdrawn_key_is_never_listed_again(api, redis, signing_keys):
    api.table()
    assert signing_keys("list").stdout.split() == [NEW_KEY, OLD_KEY]
    assert signing_keys("withdraw", OLD_KEY).returncode == 0
    assert listed(under(api, redis, NEW_SECRET, SECRET)) == [NEW_KEY]


def test_the_key_in_use_and_an_unknown_one_cannot_be_withdrawn(signing_keys):
    assert "is in use" in signing_keys("withdraw", NEW_KEY).stderr
    assert "no such key" in signing_keys("withdraw", private_key("a third").public.text).stderr
