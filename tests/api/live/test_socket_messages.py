"""What a socket makes of each thing that a client may send."""

import json

import pytest
from websockets.exceptions import InvalidStatus
from websockets.frames import Opcode

from service.api.bodies import MAX_BODY_BYTES
from service.auth.api_keys import create_public_key
from service.auth.apps import Apps
from tests.support.rooms import Player
from tests.support.services import new_key
from tests.support.sockets import (
    BUY,
    RawSocket,
    act,
    frame,
    greeted,
    hello,
    opened,
    problem_of,
)

UPGRADE = {
    "Connection": "keep-alive, Upgrade",
    "Upgrade": "WebSocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "dGhlIHNhbXBsZSBub25jZQ==",
}


@pytest.fixture
def table(apis):
    return apis[0].table(1)


def padded(message, size):
    """Of that many bytes."""
    text = json.dumps(message, ensure_ascii=False)
    return text + " " * (size - len(text.encode()))


def test_an_act_is_answered_with_its_events_and_the_view(apis):
    table = apis[0].dealt("T 9", "A 8")
    with greeted(table, 2) as client:
        answer = client.ask(act(table.action(2, "stake", amount=10), "mine"))
    assert (answer["type"], answer["id"]) == ("update", "mine")
    assert answer["events"] == table.events(2)[-len(answer["events"]) :]
    assert answer["events"][0]["cause"]["action"]["type"] == "stake"
    assert answer["table"] | {"now": ""} == table.view(2) | {"now": ""}


# HTTP drops the spaces around a header's value.
@pytest.mark.parametrize("spelling", ["{}", '"{}"', "{} "])
def test_a_retry_counts_once_whichever_way_each_try_goes(apis, table, spelling):
    first, second = spelling.format("first"), spelling.format("second")
    with greeted(table) as client, greeted(table.via(apis[1])) as other:
        [made] = client.act(BUY, first)["events"]
        assert table.post("/actions", BUY, idempotency_key=first).ok()["events"] == [made]
        [posted] = table.post("/actions", BUY, idempotency_key=second).ok()["events"]
        for each in (client, other):
            assert [each.act(BUY, it)["table"]["seq"] for it in (second, first)] == [4, 4]
            assert each.events == [made, posted]
        changed = client.act(BUY | {"amount": 2}, second)
        assert problem_of(changed) == (422, "idempotency_key_reused")
    assert table.view()["seq"] == 4


def test_a_problem_is_the_posts_and_leaves_the_socket_open(apis):
    table = apis[0].dealt("T 9", "A 8", credit_limit=None)
    stake, paid = table.action(2, "stake", amount=10), BUY | {"reference": "paid"}
    table.post("/actions", paid).ok()
    refused = [
        (2, stake | {"prompt_id": 1}, "stale_prompt"),
        (2, {"type": "stand", "prompt_id": stake["prompt_id"]}, "illegal_action"),
        (1, stake, "not_your_turn"),
        (2, stake | {"amount": "10"}, "invalid_request"),
        (2, stake | {"amount": 10.5}, "invalid_request"),
        (2, {"type": "juggle"}, "invalid_request"),
        (2, {}, "invalid_request"),
        (2, {"type": "close"}, "forbidden"),
        (table.watch_token, stake, "forbidden"),
        (None, BUY | {"player_id": "nobody"}, "player_not_seated"),
        (None, paid, "duplicate_reference"),
    ]
    for who, action, code in refused:
        with greeted(table, who) as client:
            problem = table.post("/actions", action, who).json
            assert problem["code"] == code
            for act_id in ("once", "again"):
                answer = client.ask(act(action, act_id))
                assert answer == {"type": "problem", "id": act_id, "problem": problem}


def test_a_message_that_is_no_act_is_refused_by_its_id_if_it_has_one(table):
    good = act(BUY, "it")
    refused = [
        ("", None, "invalid_json"),
        ('{"id": "it"', None, "invalid_json"),
        ("[" * 50_000, None, "invalid_json"),
        ('{"id": "\\ud83d"}', None, "invalid_json"),
        ("[]", None, "invalid_request"),
        (json.dumps(good).encode(), None, "unsupported_media_type"),
        (hello(table), None, "invalid_request"),
        ({"type": "act", "action": BUY}, None, "invalid_request"),
        *((good | {"id": it}, None, "invalid_request") for it in (7, "", "é", "a\n", "a" * 256)),
        (good | {"id": " "}, " ", "invalid_request"),
        (good | {"type": "ping"}, "it", "invalid_request"),
        (good | {"action": [BUY]}, "it", "invalid_request"),
        (good | {"more": 1}, "it", "invalid_request"),
        (padded(good | {"more": "é" * 100}, MAX_BODY_BYTES + 1), "it", "body_too_large"),
        (padded(good, 2 * MAX_BODY_BYTES), "it", "body_too_large"),
        ("x" * (MAX_BODY_BYTES + 1), None, "body_too_large"),
    ]
    with greeted(table) as client:
        for message, act_id, code in refused:
            answer = client.ask(message)
            assert (answer["id"], problem_of(answer)[1]) == (act_id, code), str(message)[:80]
            assert table.api.key not in str(answer)
        assert client.ask(padded(good, MAX_BODY_BYTES))["table"]["seq"] == 3


def test_a_hello_is_refused_as_a_stream_would_be_and_the_socket_closes(apis, table, durable_redis):
    api, store = apis[0], durable_redis.client
    foreign = type(api)(api.target, new_key(store, app="other"))
    missing = table._replace(id=f"tbl_{'0' * 20}")
    table.post("/players/p1/token").ok()
    refused = [
        (table, "nonsense", "0", "unauthorized"),
        (table, table.watch_token[:-4] + "AAAA", "0", "unauthorized"),
        (table, table.tokens[1], "0", "token_revoked"),
        (table, api.table().watch_token, "0", "forbidden"),
        (table, Player.new(api, "ann").token, "0", "forbidden"),
        (table, create_public_key(Apps(store), "test", False, 5), "0", "forbidden"),
        (table, foreign.key, "0", "not_found"),
        (table, foreign.table().watch_token, "0", "not_found"),
        (missing, api.key, "0", "not_found"),
        (table, api.key, "9", "log_diverged"),
        (table, api.key, "2:" + "0" * 64, "log_diverged"),
        (table, api.key, "two", "invalid_request"),
    ]
    for target, token, after, code in refused:
        problem = target.get(f"/stream?after={after}", token).json
        assert problem["code"] == code
        with opened(target) as client:
            client.send(hello(target, token, after=after))
            assert client.rest() == ([{"type": "problem", "id": None, "problem": problem}], 1008)


def test_a_first_message_that_is_no_hello_is_refused_and_nothing_after_it_counts(table):
    refused = [
        (frame(act(BUY)), "invalid_request"),
        (frame({"type": "hello"}), "invalid_request"),
        (frame(hello(table, after=2)), "invalid_request"),
        (frame(hello(table) | {"token": ""}), "unauthorized"),
        (frame(b"hello"), "invalid_json"),
        (frame(hello(table), Opcode.BINARY), "unsupported_media_type"),
        (frame(padded(hello(table), MAX_BODY_BYTES + 1).encode()), "body_too_large"),
    ]
    for first, code in refused:
        with RawSocket(table, first + frame(hello(table)) + frame(act(BUY))) as client:
            assert [problem_of(it)[1] for it in client.messages()] == [code]
            assert client.close_code == 1008
    assert table.view()["seq"] == 2


def test_fragments_are_joined_though_a_ping_or_half_a_character_comes_between(table):
    text = json.dumps(act({"type": "é"}, "split"), ensure_ascii=False).encode()
    cut = text.index("é".encode()) + 1
    pieces = (
        frame(text[:cut], fin=False),
        frame(b"", Opcode.PING),
        frame(b"", Opcode.CONT, fin=False),
        frame(text[cut:], Opcode.CONT),
    )
    with RawSocket(table, frame(hello(table)) + b"".join(pieces)) as client:
        messages = client.messages()
        next(messages)
        assert next(messages)["problem"] == table.post("/actions", {"type": "é"}).json
    with greeted(table) as client:
        assert client.link.ping().wait(30)
        assert client.ask(iter(json.dumps(act(BUY))))["table"]["seq"] == 3


BROKEN = {
    "not UTF-8": (frame(b'"\xff"'), 1007),
    "too large": (frame(b" " * (2 * MAX_BODY_BYTES + 1)), 1009),
    "too large in all": (
        frame(b" " * 100_000, fin=False) + frame(b" " * 100_000, Opcode.CONT),
        1009,
    ),
    "not masked": (b"\x81\x02{}", 1002),
    "the rest of nothing": (frame(b"{}", Opcode.CONT), 1002),
    "a goodbye": (frame(b"\x03\xe8", Opcode.CLOSE), 1000),
}


@pytest.mark.parametrize("name", BROKEN)
@pytest.mark.parametrize("after_hello", [False, True])
def test_what_cannot_be_read_closes_the_socket_with_its_code(table, name, after_hello):
    data, code = BROKEN[name]
    with RawSocket(table, frame(hello(table)) if after_hello else b"") as client:
        messages = client.messages()
        if after_hello:
            next(messages)
        client.link.sendall(data + frame(act(BUY)))
        assert (list(messages), client.close_code) == ([], code)
    assert table.view()["seq"] == 2


def test_a_request_that_is_no_handshake_is_told_so(table):
    faults = ({"Upgrade": "h2c"}, {"Sec-WebSocket-Version": "8"}, {"Sec-WebSocket-Key": "é"})
    for headers in ({}, *(UPGRADE | fault for fault in faults)):
        answer = table.get("/socket", "", headers=headers)
        assert answer.problem == (400, "bad_request")
        assert "needs a WebSocket client" in answer.json["detail"]
    assert table.post("/socket", headers=UPGRADE).problem == (405, "method_not_allowed")
    with pytest.raises(InvalidStatus, match="404"), opened(table._replace(id="tbl_1")):
        pass


def test_a_handshake_may_have_any_origin_and_other_headers(table):
    answer = table.get("/socket", "", headers=UPGRADE | {"Origin": "null", "Cookie": "a=\x85é"})
    assert answer.status == 101
    assert answer.headers["Sec-WebSocket-Accept"] == "s3pPLMBiTxaQ9kYGzzhZRbK+xOo="
    assert not {"Content-Length", "Transfer-Encoding"} & set(answer.headers)
