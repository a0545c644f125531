"""A stand-in for an S3 store that ignores `If-None-Match`, as some compatible ones do."""

import base64
import hashlib
import re
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_PUT(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.uploads.append(body)
        # Amazon's reference says that a bucket with Object Lock demands this.
        if self.headers["Content-MD5"] != base64.b64encode(hashlib.md5(body).digest()).decode():
            self._refuse(400, "InvalidRequest")
        elif self.server.refusals:
            self._refuse(*self.server.refusals.pop(0))
        else:
            self.server.objects[self.path] = body
            self._answer(200, b"")

    def do_GET(self):
        first, last = map(int, re.findall(r"\d+", self.headers["Range"]))
        if self.server.read_refusal:
            self._refuse(*self.server.read_refusal)
        elif (body := self.server.objects.get(self.path)) is None:
            self._refuse(404, "NoSuchKey")
        elif first >= len(body):
            self._refuse(416, "InvalidRange")
        else:
            self._answer(206, body[first : last + 1])

    def _refuse(self, status, code):
        self._answer(status, f"<Error><Code>{code}</Code></Error>".encode())

    def _answer(self, status, body):
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Connection", "close")
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@contextmanager
def s3_stand_in():
    """`refusals` are statuses and codes for the next uploads, and `read_refusal` one for reads."""
    with HTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.objects, server.uploads, server.refusals, server.read_refusal = {}, [], [], None
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.02,)).start()
        try:
            yield server
        finally:
            server.shutdown()
