"""Downloading from a service that is busy, cut off or wrong, into a folder that may be in use."""

import fcntl
import json
import os
import socket
import subprocess
import threading

import pytest
from werkzeug import Response

from service.day import download, saving_wallets
from tests.support.commands import VINGTUN
from tests.support.folders import problems, run, verified
from tests.support.processes import clean_env, eventually
from tests.support.services import new_key
from tests.system.day.house import SINCE, UNTIL, serving


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.fixture(scope="module")
def whole(played, tmp_path_factory):
    played.download(folder := tmp_path_factory.mktemp("whole"))
    return contents(folder)


def spoiling(house, part_of_path, spoil, nth=1, times=1):
    """Spoil some answers to the requests that have this in them."""
    seen = []

    def meddle(request, answer):
        if part_of_path in request.full_path:
            seen.append(request)
            return spoil(answer) if nth <= len(seen) < nth + times else None
        return None

    house.meddle = meddle


def broken(answer):
    return Response("", 500)


def cut_off(answer):
    """The connection ends before the length that was promised."""
    cut = Response([answer.data[:-300]])
    cut.headers["Content-Length"] = len(answer.data)
    return cut


def ended_early(answer):
    """With no sign that more was due."""
    return Response(iter([answer.data[:-300]]))


def without_signature(answer):
    return Response(b"".join(answer.data.splitlines(keepends=True)[:-1]))


def test_it_shows_progress_and_saves_no_key(house, whole, tmp_path):
    result = house.download(tmp_path / "new" / "day")
    assert (result.exit_code, contents(tmp_path / "new" / "day")) == (0, whole)
    assert "Wallet entries: 14\nTables: 5\nLogs: 7 of 7\n" in result.stderr
    assert result.stdout.startswith("Saved 6 logs")
    secret = house.key[-48:]
    assert secret not in result.output + "".join(house.asked) + str(whole)


@pytest.mark.parametrize(
    ("route", "spoil", "waits"),
    [
        ("/log", cut_off, [1, 2]),
        ("/log", ended_early, [1, 2]),
        ("/log", without_signature, [1, 2]),
        ("/v1/wallets", cut_off, [1, 2]),
        ("/v1/wallets", ended_early, [1, 2]),
        ("/log", lambda answer: Response("{}", 429, {"Retry-After": "7"}), [7, 7]),
        ("/v1/keys", lambda answer: Response("<html>", 503, {"Retry-After": "soon"}), [1, 2]),
        ("/v1/tables?", lambda it: Response(json.dumps(it.json | {"up_to_date": False})), [1, 2]),
    ],
)
def test_what_will_pass_is_waited_out(house, whole, tmp_path, route, spoil, waits):
    spoiling(house, route, spoil, times=2)
    result = house.download(tmp_path)
    assert (result.exit_code, house.waits, contents(tmp_path)) == (0, waits, whole)
    assert "Trying again in" in result.stderr


def test_it_gives_up_in_the_end_and_leaves_no_half_log(house, tmp_path):
    spoiling(house, "/log", cut_off, times=1_000)
    result = house.download(tmp_path)
    assert (result.exit_code, max(house.waits)) == (1, 30)
    assert 570 < sum(house.waits) <= 600
    assert "Run the same command later" in result.stderr
    assert not list(tmp_path.glob("tbl_*"))


@pytest.mark.parametrize(
    ("route", "nth", "logs_left"), [("/v1/wallets", 1, 7), ("/log", 4, 4), ("/v1/reports", 1, 1)]
)
def test_it_goes_on_where_it_stopped(house, whole, tmp_path, route, nth, logs_left):
    spoiling(house, route, broken, nth)
    assert house.download(tmp_path).exit_code == 1
    code, report = verified(tmp_path)
    assert code == 2
    assert "did not finish" in problems(report)["download.json"]
    assert (house.download(tmp_path).exit_code, contents(tmp_path)) == (0, whole)
    # One of them is the table that was never opened.
    assert len(house.logs_asked()) == logs_left


@pytest.mark.parametrize("page", [2, 3, 5])
def test_entries_go_on_from_the_last_time_that_was_saved(house, whole, tmp_path, monkeypatch, page):
    monkeypatch.setattr(saving_wallets, "_PAGE", 3)
    monkeypatch.setattr(download, "_PAGE", 2)
    spoiling(house, "/v1/wallets", broken, page)
    house.download(tmp_path)
    with (tmp_path / "wallet_entries.ndjson.part").open("a") as part:
        part.write('{"id":"torn')
    assert (house.download(tmp_path).exit_code, contents(tmp_path)) == (0, whole)
    assert "since=2027-01-05T10" in house.asked[2]


def test_a_kill_in_the_middle_of_a_log_leaves_nothing_that_counts(house, whole, tmp_path):
    log, killed = tmp_path / f"{house.main.id}.ndjson", threading.Event()

    def stalls(answer):
        def body():
            yield answer.data[:-300] + b"\n" * 2**17
            killed.wait(60)

        return Response(body())

    spoiling(house, f"{house.main.id}/log", stalls)
    command = (VINGTUN, "download", house.url, "--since", SINCE, "--until", UNTIL, tmp_path)
    with subprocess.Popen(command, env=clean_env(VINGTUN_KEY=house.key)) as process:
        try:
            part = log.with_suffix(".ndjson.part")
            eventually(lambda: part.exists() and part.stat().st_size)
        finally:
            process.kill()
            killed.set()
    assert (log.exists(), verified(tmp_path)[0]) == (False, 2)
    assert (house.download(tmp_path).exit_code, contents(tmp_path)) == (0, whole)


def test_running_it_again_mends_what_is_missing_or_cut(house, whole, tmp_path):
    house.download(tmp_path)
    gone, cut, swapped, other, *_ = sorted(tmp_path.glob("tbl_*"))
    gone.unlink()
    cut.write_bytes(cut.read_bytes()[:-50])
    swapped.write_bytes(other.read_bytes())
    (tmp_path / "wallet_entries.ndjson").write_text("")
    assert (house.download(tmp_path).exit_code, contents(tmp_path)) == (0, whole)


def test_a_folder_of_anything_else_is_refused_and_left_alone(house, whole, tmp_path):
    def refusal(**arguments):
        result = house.download(tmp_path, **arguments)
        assert (result.exit_code, contents(tmp_path)) == (1, whole)
        return result.stderr

    house.download(tmp_path)
    assert f"is of --since {SINCE} --until {UNTIL}" in refusal(since="2027-01-04")
    assert "is of the app test" in refusal(key=new_key(house.redis.client, "other", "auditor"))
    with serving(house) as elsewhere:
        assert f"at {house.url}" in refusal(url=elsewhere)
    fcntl.flock(lock := os.open(tmp_path, os.O_RDONLY), fcntl.LOCK_EX)
    assert "Another download" in refusal()
    os.close(lock)
    spoiling(house, "/v1/signing-keys", lambda answer: Response('{"keys": ["another"]}'))
    assert "other signing keys" in refusal()
    assert house.download(tmp_path, url=f"{house.url}/v1/").exit_code == 0
    (tmp_path / "download.json").unlink()
    assert "Give a new or empty one" in house.download(tmp_path).stderr


def test_a_redirect_is_not_followed(house, tmp_path):
    reached = []
    with serving(lambda environ, start: reached.append(environ)) as elsewhere:
        spoiling(house, "/log", lambda answer: Response("", 307, {"Location": f"{elsewhere}/v1/x"}))
        result = house.download(tmp_path)
    assert (result.exit_code, reached) == (1, [])
    assert f"redirects to {elsewhere}. The key is not sent on" in result.stderr


def test_a_proxy_from_the_environment_is_not_given_the_key(house, tmp_path, monkeypatch):
    reached = []
    with serving(lambda environ, start: reached.append(environ)) as proxy:
        monkeypatch.setenv("http_proxy", proxy)
        monkeypatch.setenv("no_proxy", "")
        assert (house.download(tmp_path).exit_code, reached) == (0, [])


@pytest.mark.parametrize("status", [400, 503])
def test_an_error_that_repeats_the_key_is_shown_without_it(house, tmp_path, status):
    echo = json.dumps({"detail": f"You sent \x1b[2J{house.key}."})
    spoiling(house, "/log", lambda answer: Response(echo, status))
    assert r"You sent \x1b[2J[the key]." in house.download(tmp_path).stderr


@pytest.mark.parametrize("name", ["../outside", "tbl_" + "0" * 20 + "\n"])
@pytest.mark.parametrize(
    ("route", "items", "field"),
    [("/v1/tables?", "tables", "id"), ("/v1/wallets", "entries", "table_id")],
)
def test_a_name_from_the_service_is_checked(house, tmp_path, name, route, items, field):
    def rename(answer):
        page = answer.json
        page[items][0][field] = name
        return Response(json.dumps(page))

    spoiling(house, route, rename)
    result = house.download(tmp_path / "day")
    assert (result.exit_code, house.logs_asked()) == (1, [])
    assert "is not what Vingtun's would be" in result.stderr


def test_mistakes_are_named_and_make_no_folder(house, tmp_path):
    def told(code, **arguments):
        result = house.download(tmp_path / "day", **arguments)
        assert (result.exit_code, list(tmp_path.iterdir())) == (code, [])
        assert house.key[-40:-1] not in result.output
        return result.stderr

    assert "For one day, give the next" in told(2, until=SINCE)
    assert "1 to 366 days" in told(2, since="2020-01-01")
    assert "such as 2027-01-05" in told(2, since="2027-02-30")
    assert "has not begun" in told(1, since="2027-02-01", until="2027-02-02")
    assert "the service's address" in told(2, url=house.key)
    assert "The key goes in VINGTUN_KEY" in told(2, url=f"{house.url}?key={house.key}")
    assert "Check the URL" in told(1, url=f"{house.url}/cards")
    assert "is not an auditor's key" in told(2, key=f"{house.key}\nX: y")
    assert "answered 401" in told(1, key=house.key + "0")
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        assert "cannot be reached" in told(1, url=f"http://127.0.0.1:{unanswered.getsockname()[1]}")
    unset = run(
        "download", house.url, "--since", SINCE, "--until", UNTIL, tmp_path, VINGTUN_KEY=None
    )
    assert "VINGTUN_KEY is not set" in unset.stderr
