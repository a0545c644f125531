"""Every route of openapi.yaml, with every kind of credential."""

from typing import NamedTuple

import pytest

from service.auth.api_keys import create_key, create_public_key
from tests.golden.dump import dump, load
from tests.support.api import Api
from tests.support.rooms import Player, audited, put_room
from tests.support.services import api_of, new_service
from tests.support.spec import SPEC

# Each path names Ann, or her table, room, audit or webhook. `seat` and `own` are her seat's token
# and her player token, `other` is another player's, and `alien` an operator key of another app.
# A route that does different things has a row for each. The socket takes its credential in a
# message, so tests/api/live has its answers to each.
ANSWERS = """
                                               none watch invite seat audit oper alien pub own other
PUT /v1/rooms/{name}                            401  403   403   403   403  200   200  403 403  403
DELETE /v1/rooms/{name}                         401  403   403   403   403  204   204  403 403  403
GET /v1/rooms                                   401  403   403   403   200  200   200  200 200  200
GET /v1/rooms/{name}/tables/{table_id}          401  403   403   403   404  404   404  404 404  404
POST /v1/rooms/{name}/seats                     401  403   403   403   403  200   404  403 200  403
POST /v1/guests                                 401  403   403   403   403  403   403  201 403  403
POST /v1/players/{player_id}/token              401  403   403   403   403  201   201  403 403  403
DELETE /v1/players/{player_id}/token            401  403   403   403   403  204   204  403 403  403
GET /v1/players/{player_id}                     401  403   403   403   200  200   200  403 200  403
GET /v1/players/{player_id}/wallet              401  403   403   403   200  200   200  403 200  403
POST /v1/players/{player_id}/wallet/adjustments 401  403   403   403   403  200   200  403 403  403
GET /v1/players/{player_id}/wallet/entries      401  403   403   403   200  200   200  403 200  403
GET /v1/players/{player_id}/statement           401  403   403   403   200  200   200  403 200  403
DELETE /v1/players/{player_id}/name             401  403   403   403   403  204   204  403 403  403
PUT /v1/players/{player_id}/name                401  403   403   403   403  204   404  403 204  403
PUT /v1/players/{player_id}/limits              401  403   403   403   403  200   200  403 200  403
GET /v1/players/{player_id}/limits              401  403   403   403   200  200   200  403 200  403
DELETE /v1/players/{player_id}                  401  403   403   403   403  409   204  403 403  403
GET /v1/players                                 401  403   403   403   200  200   200  403 403  403
GET /v1/wallets/entries                         401  403   403   403   200  200   200  403 403  403
GET /v1/keys/me                                 401  403   403   403   200  200   200  403 403  403
GET /v1/leaderboard                             401  403   403   403   200  200   200  403 200  200
POST /v1/tables                                 401  403   403   403   403  201   201  403 403  403
GET /v1/tables                                  401  403   403   403   200  200   200  403 403  403
GET /v1/tables/{table_id}                       401  200   200   200   200  200   404  403 200  403
GET /v1/tables/{table_id}/watch_token           401  403   403   403   403  200   404  403 403  403
POST /v1/tables/{table_id}/seats                401  403   201   409   403  201   404  403 403  403
POST /v1/tables/{table_id}/actions sit_out      401  403   403   200   403  403   404  403 403  403
POST /v1/tables/{table_id}/actions pause        401  403   403   403   403  200   404  403 403  403
POST /v1/tables/{table_id}/actions buy_in       401  403   403   403   403  200   404  403 403  403
POST /v1/tables/{table_id}/invite               401  403   403   403   403  201   404  403 403  403
DELETE /v1/tables/{table_id}/invite             401  403   403   403   403  204   404  403 403  403
POST /v1/tables/{table_id}/players/{player_id}/token 401 403 403 403   403  201   404  403 403  403
GET /v1/tables/{table_id}/events                401  200   200   200   200  200   404  403 200  403
GET /v1/tables/{table_id}/log                   401  200   200   200   200  200   404  403 200  403
GET /v1/tables/{table_id}/stream                401  200   200   200   200  200   404  403 403  403
GET /v1/tables/{table_id}/socket                400  400   400   400   400  400   400  400 400  400
GET /v1/tables/{table_id}/ledger                401  200   200   200   200  200   404  403 200  403
GET /v1/tables/{table_id}/rounds                401  200   200   200   200  200   404  403 200  403
GET /v1/tables/{table_id}/rounds/{round}        401  200   200   200   200  200   404  403 200  403
GET /v1/tables/{table_id}/rounds/{round}/proof  401  409   409   409   409  409   404  403 409  403
GET /v1/tables/{table_id}/sittings/{seq}        401  200   200   200   200  200   404  403 403  403
GET /v1/events                                  401  403   403   403   200  200   200  403 403  403
GET /v1/ledger/entries                          401  403   403   403   200  200   200  403 403  403
GET /v1/reports/daily                           401  403   403   403   200  200   200  403 403  403
POST /v1/audits                                 401  403   403   403   202  202   202  403 403  403
GET /v1/audits                                  401  403   403   403   200  200   200  403 403  403
GET /v1/audits/{audit_id}                       401  403   403   403   200  200   404  403 403  403
POST /v1/webhooks                               401  403   403   403   403  201   201  403 403  403
GET /v1/webhooks                                401  403   403   403   200  200   200  403 403  403
GET /v1/webhooks/{webhook_id}                   401  403   403   403   200  200   404  403 403  403
DELETE /v1/webhooks/{webhook_id}                401  403   403   403   403  204   404  403 403  403
GET /v1/webhooks/{webhook_id}/deliveries        401  403   403   403   200  200   404  403 403  403
GET /v1/signing-keys                            200  200   200   200   200  200   200  200 200  200
GET /healthz                                    200  200   200   200   200  200   200  200 200  200
GET /readyz                                     200  200   200   200   200  200   200  200 200  200
GET /metrics                                    401  401   401   401   401  401   401  401 401  401
"""
HEADING, *ROWS = ANSWERS.strip().splitlines()
KINDS = HEADING.split()
STATED = {
    " ".join(words[: -len(KINDS)]): dict(zip(KINDS, map(int, words[-len(KINDS) :]), strict=True))
    for words in map(str.split, ROWS)
}

ANN = "ann.lee"
# No jobs process runs, so nothing is sent to it.
HOOK = {"url": "http://127.0.0.1/"}
BODIES = {
    "PUT /v1/rooms/{name}": {"game": "permanent_bank"},
    "POST /v1/rooms/{name}/seats": {"player_id": ANN},
    "POST /v1/players/{player_id}/wallet/adjustments": {"amount": 5, "reference": "gift"},
    "PUT /v1/players/{player_id}/name": {"name": "Annie"},
    "PUT /v1/players/{player_id}/limits": {"daily_loss_limit": 5},
    "POST /v1/tables": {"game": "permanent_bank"},
    "POST /v1/tables/{table_id}/actions sit_out": {"type": "sit_out"},
    "POST /v1/tables/{table_id}/actions pause": {"type": "pause"},
    "POST /v1/tables/{table_id}/actions buy_in": {"type": "buy_in", "player_id": ANN, "amount": 5},
    "POST /v1/webhooks": HOOK,
}


class World(NamedTuple):
    api: Api
    service: object
    credentials: dict
    names: dict
    # For those who have no business with Ann: what no answer may hold.
    hidden: dict
    store: dict


@pytest.fixture(scope="module")
def world(_redis_server):
    _redis_server.client.flushall()
    settings = {"VINGTUN_RATE_LIMIT": "off", "VINGTUN_WEBHOOK_ALLOW_PRIVATE": "on"}
    service = new_service(_redis_server.url, VINGTUN_METRICS_TOKEN="m" * 32, **settings)
    api = api_of(service)
    put_room(api).ok(), put_room(api, "back-room", private=True).ok()
    ann, bob = Player.new(api, ANN, name="Ann Lee"), Player.new(api, "bob")
    ann.adjust(7, "ann-bonus").ok()
    in_room, table = ann.sit(new_table=True), api.dealt("T 9", "T 8")
    seated, invite = table.seat(player_id=ANN, buy_in=50), table.post("/invite").ok()
    table.post("/seats", {"player_id": "cy"}).ok()
    removal = table.post("/actions", {"type": "remove_player", "player_id": "cy"}).ok()
    [left] = [event["seq"] for event in removal["events"] if event["type"] == "seat_left"]
    ids = {
        "table_id": table.id,
        "webhook_id": api.post("/v1/webhooks", HOOK).ok()["id"],
        "audit_id": audited(api, service)["id"],
    }
    credentials = {
        "none": None,
        "watch": table.watch_token,
        "invite": invite["invite_token"],
        "seat": seated["token"],
        "audit": create_key(service.apps, "test", "auditor", sandbox=True),
        "oper": api.key,
        "alien": create_key(service.apps, "other", "operator", sandbox=True),
        "pub": create_public_key(service.apps, "test", False, guest_chips=5, max_guests=5),
        "own": ann.token,
        "other": bob.token,
    }
    private = [*ids.values(), in_room.id, "back-room", "ann-bonus"]
    hidden = dict.fromkeys(("none", "pub", "other"), (*private, ANN))
    hidden["alien"] = (*private, "Ann Lee", "bob")
    names = {"name": "main", "player_id": ANN, "round": 1, "seq": left, **ids}
    # With its canaries, or with later tables in the cache, a reset would be taken for a restore.
    store = {key: it for key, it in dump(service.client).items() if not key.endswith(":canary")}
    return World(api, service, credentials, names, hidden, store)


def ask(world, row, kind):
    """The status and the text. An open table's stream never ends, so that is left unread."""
    method, path, *_ = row.split()
    credential = world.credentials[kind]
    with world.api.target.test_client().open(
        path.format(**world.names),
        method=method,
        headers={"Authorization": f"Bearer {credential}"} if credential else {},
        json=BODIES.get(row),
    ) as reply:
        return reply.status_code, "" if reply.mimetype == "text/event-stream" else reply.text


def test_every_route_has_stated_answers():
    routes = {
        (method.upper(), path)
        for path, item in SPEC["paths"].items()
        for method in item.keys() - {"parameters"}
    }
    assert {tuple(row.split()[:2]) for row in STATED} == routes


@pytest.mark.parametrize("row", STATED)
def test_each_credential_gets_its_answer_and_nothing_of_anothers(world, row):
    client, answers = world.service.client, {}

    def writes():
        return client.info("persistence")["rdb_changes_since_last_save"]

    for kind in KINDS:
        before = writes()
        answers[kind], text = ask(world, row, kind)
        assert [it for it in world.hidden.get(kind, ()) if it in text] == [], kind
        if writes() != before:
            client.flushall()
            load(client, world.store)
            world.service.cache.slot.cache_clear()
            assert answers[kind] < 300, f"A refusal of {kind} wrote to Redis."
    assert answers == STATED[row]
