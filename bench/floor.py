"""The floor: a bare Flask route that does one Lua append, of about one commit's size."""

import os

from flask import Flask, Response, request

from service.store.connection import connect

app = Flask(__name__)
_append = connect(os.environ["REDIS_URL"]).register_script(
    "return redis.call('XADD', KEYS[1], 'MAXLEN', '~', 100, '*', 'c', ARGV[1])"
)


@app.post("/<name>")
def append(name: str) -> Response:
    entry = _append([f"floor:{name}"], [request.get_data().ljust(600)])
    return Response(b'{"id":"%s"}' % entry, content_type="application/json")


@app.get("/readyz")
def ready() -> str:
    return "ok"
