"""What docs/deploying.md promises of a web instance that is reloaded or stopped."""

import os
import signal
import socket
import subprocess
import time
from contextlib import ExitStack, contextmanager

import pytest

from service.store.connection import TIMEOUT_SECONDS
from tests.support.processes import eventually, web_server
from tests.support.programs import program
from tests.support.streams import stream, until_seq
from tests.system.deploy.traffic import BUY_IN, bought, connection_to, start_buying, steady_traffic


@pytest.fixture
def served(durable_redis, table_at, tmp_path):
    """A table, and gunicorn's master, which must get through the test with no complaint."""
    log = tmp_path / "log"
    with log.open("w") as file, web_server(durable_redis.url, stderr=file) as (url, master):
        yield table_at(url), master
    complaints = [line for line in log.read_text().splitlines() if '"level":"info"' not in line]
    assert (master.returncode, complaints) == (0, [])


def workers_of(master):
    found = subprocess.run((program("pgrep"), "-P", str(master.pid)), capture_output=True)
    return set(map(int, found.stdout.split()))


def refuses(table):
    host, port = table.api.target.removeprefix("http://").split(":")
    with socket.socket() as probe:
        return probe.connect_ex((host, int(port))) != 0


@contextmanager
def frozen(pid):
    os.kill(pid, signal.SIGSTOP)
    try:
        yield
    finally:
        os.kill(pid, signal.SIGCONT)


def test_a_reload_drops_no_request_and_closes_idle_connections_in_silence(served):
    table, master = served
    [old] = workers_of(master)
    with connection_to(table) as idle, steady_traffic(table):
        master.send_signal(signal.SIGHUP)
        assert idle.sock.recv(100) == b""
        eventually(lambda: old not in workers_of(master))


def test_a_stop_answers_a_request_that_outlasts_a_redis_timeout(served):
    table, master = served
    with connection_to(table) as slow, stream(table, 1) as messages:
        until_seq(messages, 2)
        start_buying(slow, table, BUY_IN[:5])
        master.terminate()
        assert [message.data for message in messages] == [{"reason": "shutdown"}]
        assert refuses(table)
        time.sleep(TIMEOUT_SECONDS + 1)
        slow.send(BUY_IN[5:])
        assert bought(slow) == 3


def test_a_stop_answers_connections_that_were_still_waiting_to_be_accepted(served):
    table, master = served
    [worker] = workers_of(master)
    with ExitStack() as stack:
        with frozen(worker):
            # More than gevent accepts in one turn of its loop.
            links = [stack.enter_context(connection_to(table)) for _ in range(120)]
            for link in links:
                link.request("GET", "/healthz")
            master.terminate()
            # As the master does, but certain to be there when the worker wakes.
            os.kill(worker, signal.SIGTERM)
        assert [link.getresponse().status for link in links] == [200] * len(links)
