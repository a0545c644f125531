"""Webhooks. Every address here is, or resolves to, the test's own loopback receiver."""

import socket
import threading
import time
from itertools import pairwise

import pytest
import standardwebhooks

from service.store import keys
from tests.support.processes import SECRET, eventually, losing_writes, procfile_process
from tests.support.receiver import receiver
from tests.support.services import api_of, new_service
from tests.support.webhooks import PRIVATE, deliveries, register, run_jobs, seqs


@pytest.fixture
def service(redis):
    return new_service(redis.url, **PRIVATE)


def test_rq_delivers_the_chosen_events_of_one_app_signed(api, service, redis):
    with receiver() as server, procfile_process("jobs", redis.url, **PRIVATE) as jobs:
        api.table(1)
        hook = register(api, server.url, types=["card_dealt", "hand_settled"])
        api_of(service, "other").dealt("T 9", "T 8")
        table = api.dealt("T 9", "T 8").play("2 stake 10, 1 pass, 2 stand, 1 stand")
        eventually(lambda: len(deliveries(api, hook)) == 5)
        jobs.terminate()
        assert jobs.wait(30) == 0
    verifier = standardwebhooks.Webhook(hook["secret"])
    events = [verifier.verify(each.body, each.headers) for each in server.received]
    assert events == [event for event in table.events() if event["type"] in hook["types"]]
    assert server.received[0].headers["webhook-id"] == "{table_id}_{seq}_{hash:.16}".format(
        **events[0]
    )


def test_hanging_receivers_delay_nobody_else_and_a_lost_job_runs_again(api, service, redis):
    release, apps = threading.Event(), (api, api_of(service, "other"))
    hiccup = iter([500])
    with (
        receiver(lambda _: release.wait() and 204) as dead,
        receiver(lambda _: next(hiccup, 200)) as live,
    ):
        hanging = {app: [register(app, dead.url) for _ in range(19)] for app in apps}
        register(api, live.url)
        with procfile_process("jobs", redis.url, **PRIVATE) as jobs:
            table, _ = (app.table(1) for app in apps)
            eventually(lambda: len(dead.received) == 38)
            table.buy()
            eventually(lambda: sorted(seqs(live)) == [1, 1, 2, 3])
            assert not any(deliveries(app, hook) for app in apps for hook in hanging[app])
            jobs.kill()
        release.set()
        with procfile_process("jobs", redis.url, **PRIVATE):
            # A lost job's lease and its next prompt take 10 seconds each.
            eventually(lambda: all(len(deliveries(api, it)) == 3 for it in hanging[api]), 60)


def test_a_receiver_that_drips_its_answer_is_cut_off(api, redis):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        hook = register(api, f"http://127.0.0.1:{listener.getsockname()[1]}/")
        with procfile_process("jobs", redis.url, **PRIVATE):
            api.table()
            listener.settimeout(30)
            with listener.accept()[0] as connection:
                connection.sendall(b"HTTP/1.1 200 OK\r\nX-Slow: ")
                with pytest.raises(ConnectionError):
                    eventually(lambda: connection.sendall(b"x") or time.sleep(0.3))
            [attempt, *_] = eventually(lambda: deliveries(api, hook))
    assert (attempt["outcome"], attempt["error"]) == (
        "will_retry",
        "No answer came within 15 seconds.",
    )


def test_a_rejected_event_is_retried_for_three_days_and_holds_up_no_other(api, service, wind):
    times = []

    def answer(received):
        times.append(wind(0) // 1000)
        return 500 if received.event["seq"] == 2 else 200

    with receiver(answer) as server:
        hook = register(api, server.url)
        api.table(3)
        run_jobs(service, wind, 4 * 86_400)
    assert seqs(server)[:5] == [1, 2, 2, 3, 4]
    tries = [at for at, seq in zip(times, seqs(server), strict=True) if seq == 2]
    waits = [later - earlier for earlier, later in pairwise(tries)]
    assert (waits == sorted(waits), waits[0], waits[-1]) == (True, 1, 3600)
    assert 3 * 86_400 <= sum(waits) < 3 * 86_400 + 3600
    *_, retried, last = deliveries(api, hook)
    assert (retried["outcome"], last["outcome"], last["status"]) == ("will_retry", "given_up", 500)
    assert last["attempt"] == len(tries)
    assert api.get(f"/v1/webhooks/{hook['id']}").ok()["given_up"] == 1


def test_several_rejected_events_do_not_make_a_receiver_look_dead(api, service, wind):
    with receiver(lambda received: 500 if received.event["seq"] in (2, 3) else 200) as server:
        register(api, server.url)
        table = api.table(3)
        for _ in range(5):
            run_jobs(service, wind, 700)
            event = table.buy()
            run_jobs(service, wind, 0)
            assert server.received[-1].event == event


def test_a_receiver_that_was_down_gets_everything_when_it_is_back(api, service, wind):
    with receiver(lambda _: 503) as server:
        hook, table = register(api, server.url), api.table(1)
        for _ in range(100):
            table.buy()
        run_jobs(service, wind, 3600)
        assert len(set(seqs(server))) < 25
        server.received, server.answer = [], lambda _: 200
        run_jobs(service, wind, 7200)
    assert sorted(seqs(server)) == list(range(1, 103))
    assert api.get(f"/v1/webhooks/{hook['id']}").ok()["retrying"] == 0


@pytest.mark.parametrize(
    ("allowed", "paths", "outcome"),
    [("off", ["/hook"], "will_retry"), ("on", ["/hook", "/moved"], "delivered")],
)
def test_a_redirect_is_followed_only_if_allowed(api, redis, allowed, paths, outcome):
    with receiver(lambda received: 302 if received.path == "/hook" else 200) as server:
        hook = register(api, server.url)
        api.table()
        service = new_service(redis.url, **PRIVATE, VINGTUN_WEBHOOK_ALLOW_REDIRECTS=allowed)
        service.webhook_sender.deliver(hook["id"])
    assert ([each.path for each in server.received], seqs(server)) == (paths, [1] * len(paths))
    assert deliveries(api, hook)[0]["outcome"] == outcome


@pytest.fixture
def resolver(monkeypatch):
    """Stands in for DNS. Names that it is not given do not resolve."""
    names, real = {}, socket.getaddrinfo

    def resolve(host, port, family=0, type=0, *_):
        return real(names.get(host, host), port, 0, type, 0, socket.AI_NUMERICHOST)

    monkeypatch.setattr(socket, "getaddrinfo", resolve)
    return names


def test_a_private_address_is_refused_when_registered_and_again_when_posting(redis, resolver):
    guarded = new_service(redis.url)
    api = api_of(guarded)
    with receiver() as server:
        resolver["inside.test"] = "127.0.0.1"
        for host in ("127.0.0.1", "inside.test", "2130706433", "[::ffff:127.0.0.1]"):
            answer = api.post("/v1/webhooks", {"url": server.url.replace("127.0.0.1", host)})
            assert (answer.status, "private" in answer.json["detail"]) == (422, True)
        hook = register(api, server.url.replace("127.0.0.1", "turncoat.test"))
        resolver["turncoat.test"] = "127.0.0.1"
        api.table()
        guarded.webhook_sender.deliver(hook["id"])
    assert (server.received, "private" in deliveries(api, hook)[0]["error"]) == ([], True)


@pytest.mark.parametrize(
    "wish",
    [
        {"url": "ftp://127.0.0.1/"},
        {"url": "http://"},
        {"url": "http://a..b/"},
        {"url": "http://127.0.0.1:99999/"},
        {"url": "http://me:secret@127.0.0.1/"},
        {"url": "http://127.0.0.1/\r\nX: y"},
        {"url": "http://127.0.0.1/", "types": ["dealt"]},
    ],
)
def test_a_bad_registration_is_refused(api, wish):
    assert api.post("/v1/webhooks", wish).problem == (422, "invalid_request")


def test_webhooks_are_listed_without_secrets_limited_and_deleted(api, service, redis):
    wish, auditor = {"url": "http://127.0.0.1/"}, api_of(service, role="auditor")
    hook, again = (api.post("/v1/webhooks", wish, idempotency_key="k").ok() for _ in range(2))
    path = f"/v1/webhooks/{hook['id']}"
    assert hook == again
    assert api.post("/v1/webhooks", wish | {"types": []}, idempotency_key="k").status == 422
    assert hook.pop("secret")[6:].encode() not in redis.client.get(keys.webhook(hook["id"]))
    assert auditor.get("/v1/webhooks").ok() == {"webhooks": [hook]}
    assert (auditor.post("/v1/webhooks", wish).status, auditor.call("DELETE", path).status) == (
        403,
        403,
    )
    assert api_of(service, "other").get(path).status == 404
    assert [api.post("/v1/webhooks", wish).status for _ in range(20)] == [201] * 19 + [409]
    assert [api.call("DELETE", path).status for _ in range(2)] == [204, 404]


def test_a_webhook_deleted_in_mid_job_stays_deleted(api, service):
    with receiver(lambda _: api.call("DELETE", path).status) as server:
        hook = register(api, server.url)
        path = f"/v1/webhooks/{hook['id']}"
        api.table()
        service.webhook_sender.deliver(hook["id"])
    assert (seqs(server), api.get(path).status) == ([1], 404)


def test_a_webhooks_secret_outlasts_the_servers(api, redis, wind):
    new = {"VINGTUN_SECRET_KEY": "quite-another-long-secret", **PRIVATE}
    with receiver() as server:
        hook = register(api, server.url)
        run_jobs(new_service(redis.url, **new, VINGTUN_OLD_SECRET_KEYS=SECRET), wind, 1)
        api.table()
        run_jobs(new_service(redis.url, **new), wind, 1)
    [received] = server.received
    assert standardwebhooks.Webhook(hook["secret"]).verify(received.body, received.headers)


def test_a_seq_that_is_used_again_after_a_loss_is_delivered_under_a_new_id(
    api, service, redis, wind
):
    with receiver(lambda it: 500 if it.event["data"]["amount"] == 2 else 200) as server:
        table = api.table(1)
        hook = register(api, server.url, types=["chips_moved"])
        with losing_writes(redis):
            table.buy(1), table.buy(2)
            run_jobs(service, wind, 0)
            progress = redis.client.dump(keys.webhook(hook["id"]))
        # On a cluster, a webhook's progress can outlive the events that it has sent.
        redis.client.restore(keys.webhook(hook["id"]), 0, progress, replace=True)
        table.buy(3)
        run_jobs(service, wind, 600)
    sent = [(it.event["seq"], it.event["data"]["amount"]) for it in server.received]
    assert sent[:2] == [(3, 1), (4, 2)]
    assert set(sent[2:]) == {(3, 3)}
    assert len({it.headers["webhook-id"] for it in server.received}) == 3
    assert service.webhooks.of_app("test")[0].retries == []
