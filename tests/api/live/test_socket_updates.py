"""What a socket is sent, and how it ends, against real web processes."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from random import Random

from tests.support.api import Api
from tests.support.processes import web_server
from tests.support.services import new_key, project
from tests.support.sockets import BUY, act, end, greeted, hello, opened, problem_of

ROUND = "2 stake 10, 1 pass, 2 stand, 1 stand, 1 deal"


def timeless(view):
    return view | {"now": ""}


def test_with_no_cursor_it_starts_from_the_head_with_the_seats_view(apis):
    table = apis[0].dealt("T 9", "A 8")
    for cursor in ({}, {"after": None}):
        with opened(table) as client:
            first = client.ask(hello(table, 2, **cursor))
        assert (first["events"], "id" in first) == ([], False)
        assert timeless(first["table"]) == timeless(table.view(2))


def test_where_a_socket_resumes(apis):
    table = apis[0].table(3)
    events = table.events()
    for after, seen in [("0", 0), ("1", 1), (f"2:{events[1]['hash']}", 2), ("4", 4)]:
        with opened(table) as client:
            first = client.ask(hello(table, after=after))
        assert (first["events"], first["table"]["seq"]) == (events[seen:], 4)


def test_each_credential_is_sent_its_own_cards_and_no_others(apis, durable_redis):
    table = apis[0].dealt("T 9", "A 8")
    auditor = new_key(durable_redis.client, role="auditor")
    readers = (1, 2, table.watch_token, table.post("/invite").ok()["invite_token"], auditor, None)
    with ExitStack() as stack:
        clients = [
            (who, stack.enter_context(opened(table.via(api)))) for who in readers for api in apis
        ]
        for who, client in clients:
            client.ask(hello(table, who, after="0"))
        head = table.play(ROUND).view()["seq"]
        for who, client in clients:
            while (view := client.receive()["table"])["seq"] < head:
                assert view["seq"] == client.events[-1]["seq"]
            assert timeless(view) == timeless(table.view(who))
            assert client.events == table.events(who)
            told = [event["data"]["seat"] for event in client.events if "private" in event]
            assert told == ([who] * 2 if who in (1, 2) else [])


def test_one_who_has_left_is_not_sent_the_cards_of_the_seats_next_holder(apis):
    table = apis[0].table(3, auto_cut=True, stacked_packs=[["JS"]])
    with greeted(table, 3) as leaver:
        assert leaver.act({"type": "leave"})["table"]["you"] is None
        table.seat(player_id="p3", seat=3)
        head = table.play("1 start, 1 deal").view()["seq"]
        assert any("private" in event for event in table.events(3))
        assert not any("private" in event for event in leaver.until_seq(head))
        assert problem_of(leaver.act({"type": "sit_out"})) == (403, "forbidden")


def test_a_long_catch_up_comes_in_pages_and_then_an_early_act_is_answered(apis):
    table = apis[0].table(1)
    with greeted(table) as client:
        for _ in range(448):
            client.send(act(BUY))
        client.until_seq(450)
    with opened(table.via(apis[1])) as client:
        client.send(hello(table, after="0"))
        client.send(act(BUY, "early"))
        pages = [client.receive() for _ in range(4)]
    assert [len(page["events"]) for page in pages] == [200, 200, 50, 1]
    assert [page["table"] and page["table"]["seq"] for page in pages] == [None, None, 450, 451]
    assert [page.get("id") for page in pages] == [None, None, None, "early"]
    assert client.events == table.events()


def test_no_gap_and_no_repeat_with_writers_on_two_processes_and_random_reconnects(apis):
    table, moves = apis[0].table(1), 80
    last = 2 + 3 * moves

    def play(seed):
        """Leaves at random, often with acts unanswered, and sends those again."""
        luck, events, unanswered = Random(seed), [], [f"{seed}:{n}" for n in range(moves)]
        while unanswered or len(events) < last:
            after = f"{events[-1]['seq']}:{events[-1]['hash']}" if events else "0"
            with opened(table.via(luck.choice(apis))) as client:
                client.send(hello(table, after=after))
                for act_id in (sent := unanswered[:5]):
                    client.send(act(BUY, act_id))
                for _ in range(luck.randint(1, len(sent) + 1)):
                    if act_id := client.receive().get("id"):
                        assert unanswered.pop(0) == act_id
            events += client.events
        return events

    with ThreadPoolExecutor() as pool:
        players = [pool.submit(play, seed) for seed in (1, 2)]
        for number in range(moves):
            table.via(apis[number % 2]).buy()
        assert [player.result() for player in players] == [table.events()] * 2
    assert table.view()["seq"] == last


def test_a_closed_table_ends_its_sockets_and_a_later_one_is_caught_up_first(apis):
    table = apis[0].table(1)
    with greeted(table) as closer, greeted(table.via(apis[1]), 1) as seat:
        assert closer.act({"type": "close"})["table"]["status"] == "closed"
        assert closer.rest() == ([end("table_closed")], 1000)
        assert seat.rest()[0][-1] == end("table_closed")
    assert seat.events == closer.events == table.events()[2:]
    for cursor, events in [({}, []), ({"after": "0"}, table.events())]:
        with opened(table) as late:
            assert late.ask(hello(table, **cursor))["events"] == events
            assert late.rest() == ([end("table_closed")], 1000)


def test_a_reissue_ends_the_old_tokens_sockets_before_another_card(apis):
    table = apis[0].table(2, auto_cut=True, stacked_packs=[["JS"]]).play("1 start")
    with greeted(table, 2) as near, greeted(table.via(apis[1]), 2) as far:
        table.post("/players/p2/token").ok()
        table.play("1 deal")
        assert [near.rest(), far.rest()] == [([end("token_revoked")], 1000)] * 2


def test_acts_at_a_closed_table_are_answered_as_posts_are_before_the_end(apis):
    table, close = apis[0].table(1), {"type": "close"}
    table.post("/actions", BUY, idempotency_key="made").ok()
    table.post("/actions", close, idempotency_key="close").ok()
    with opened(table.via(apis[1])) as client:
        client.send(hello(table))
        client.send(act(BUY, "made"))
        # The rest are sent only once the table is known to be closed.
        assert '"status":"closed"' in client.link.recv(30)
        client.send(act(close, "close"))
        client.send(act(BUY, "new"))
        (made, closed, new, last), code = client.rest()
    for act_id, answer in (("made", made), ("close", closed)):
        assert (answer["id"], answer["events"]) == (act_id, [])
        assert timeless(answer["table"]) == timeless(table.view())
    assert new == {"type": "problem", "id": "new", "problem": table.post("/actions", BUY).json}
    assert (last, code) == (end("table_closed"), 1000)


def test_an_act_that_is_overtaken_by_the_close_is_refused_before_the_end(apis):
    with greeted(apis[0].table(1)) as client:
        client.send(act({"type": "close"}))
        client.send(act(BUY))
        (_, refused, last), _ = client.rest()
    assert (problem_of(refused), last) == ((409, "table_closed"), end("table_closed"))


def test_an_answer_has_the_table_that_the_act_found_and_no_older_copy(api, redis):
    with web_server(redis.url) as (url, _):
        table = Api(url, api.key).table(1)
        with greeted(table) as client:
            assert client.act(BUY, "it")["table"]["seats"][0]["name"] == "Player 1"
            project(redis.client)
            assert api.call("DELETE", "/v1/players/p1/name").status == 204
            assert client.act(BUY, "it")["table"]["seats"][0]["name"] is None
