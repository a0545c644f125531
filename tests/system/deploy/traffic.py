"""Clients that keep their connections and never retry, so that any dropped request shows."""

import http.client
import json
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

from tests.support.processes import eventually

BUY_IN = json.dumps({"type": "buy_in", "player_id": "p1", "amount": 1}).encode()


def connection_to(table):
    link = http.client.HTTPConnection(table.api.target.removeprefix("http://"), timeout=60)
    link.connect()
    return closing(link)


def start_buying(link, table, body=BUY_IN):
    """A POST with no idempotency key, which nothing on the way may send twice."""
    headers = {
        "Authorization": f"Bearer {table.api.key}",
        "Content-Type": "application/json",
        "Content-Length": len(BUY_IN),
    }
    link.request("POST", f"{table.path}/actions", body, headers)


def bought(link):
    """The seq of the event that the answer acknowledges."""
    answer = link.getresponse()
    body = answer.read()
    assert answer.status == 200, body
    return json.loads(body)["events"][0]["seq"]


class _Buyers:
    def __init__(self, table):
        self._table, self._seqs, self._done = table, [], threading.Event()

    @contextmanager
    def running(self, count):
        with ThreadPoolExecutor(count) as pool:
            self._clients = [pool.submit(self._buy) for _ in range(count)]
            try:
                yield
            finally:
                self._done.set()
        self._raise_any_failure()

    def go_on(self):
        """Wait until plenty more requests have been answered."""
        wanted = len(self._seqs) + 40
        eventually(lambda: self._raise_any_failure() or len(self._seqs) >= wanted, 60)

    def check_the_log(self):
        assert sorted(self._seqs) == list(range(3, self._table.view()["seq"] + 1))

    def _buy(self):
        with connection_to(self._table) as link:
            # The pause leaves each connection idle for most of the time, and spares the CPU.
            while not self._done.wait(0.05):
                start_buying(link, self._table)
                self._seqs.append(bought(link))

    def _raise_any_failure(self):
        for client in self._clients:
            if client.done():
                client.result()


@contextmanager
def steady_traffic(table):
    """Yields a function that waits for more. Every request must be answered, and logged once."""
    buyers = _Buyers(table)
    with buyers.running(6):
        buyers.go_on()
        yield buyers.go_on
        buyers.go_on()
    buyers.check_the_log()
