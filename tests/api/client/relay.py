"""A TCP relay in front of a test's service, which can refuse sockets and cut what it carries."""

import select
import socket
import socketserver
import threading
from contextlib import contextmanager, suppress
from urllib.parse import urlsplit


class _Relay(socketserver.BaseRequestHandler):
    def handle(self):
        relay = self.server
        relay.open.append(self.request)
        with suppress(OSError), socket.create_connection(relay.upstream) as upstream:
            while True:
                [source, *_], _, _ = select.select([self.request, upstream], [], [])
                data = source.recv(1 << 16)
                if not data or any(text in data for text in relay.refuses):
                    return
                if source is self.request and data.startswith(b"GET "):
                    relay.paths.append(urlsplit(data.split()[1].decode()).path)
                (self.request if source is upstream else upstream).sendall(data)


class Relay(socketserver.ThreadingTCPServer):
    daemon_threads = True

    def __init__(self, url):
        super().__init__(("127.0.0.1", 0), _Relay)
        self.upstream = urlsplit(url).hostname, urlsplit(url).port
        self.url = f"http://127.0.0.1:{self.server_address[1]}"
        self.open, self.paths, self.refuses = [], [], []

    def cut(self):
        while self.open:
            with suppress(OSError):
                self.open.pop().shutdown(socket.SHUT_RDWR)

    def count(self, tail):
        return sum(path.endswith(tail) for path in self.paths)


@contextmanager
def relay_to(url):
    with Relay(url) as relay:
        threading.Thread(target=relay.serve_forever, args=(0.02,)).start()
        try:
            yield relay
        finally:
            relay.shutdown()
            relay.cut()
