"""An HTTP relay in front of a test's service, which notes each call and can make one go wrong."""

import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from service.cli.stack import http_session


class _Relay(BaseHTTPRequestHandler):
    def relay(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        call = f"{self.command} {self.path} {body.decode()}"
        self.server.calls.append(call)

        def forward():
            with http_session() as session:
                url = self.server.upstream + self.path
                reply = session.request(self.command, url, headers=self.headers, data=body)
            return reply.status_code, {"Content-Type": reply.headers["Content-Type"]}, reply.content

        text = next((text for text in list(self.server.mishaps) if text in call), None)
        if answer := self.server.mishaps.pop(text)(forward) if text else forward():
            self.answer(*answer)

    do_GET = do_POST = do_PUT = relay

    def answer(self, status, headers, content):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass


@contextmanager
def serving(handler):
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.02,)).start()
        try:
            yield server
        finally:
            server.shutdown()


@contextmanager
def relay_to(upstream):
    """`mishaps[text]` handles the next call that contains the text.

    It is given a function that forwards the call, and returns an answer, or None to hang up.
    """
    with serving(_Relay) as relay:
        relay.upstream, relay.calls, relay.mishaps = upstream, [], {}
        yield relay
