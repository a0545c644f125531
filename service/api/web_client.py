"""Serving the JavaScript library, the reference client and the console, which use only the API."""

from pathlib import Path

from flask import Flask, Response, abort, redirect, send_from_directory

# The wheel has them in the same place as a checkout does.
_CLIENTS = Path(__file__).parents[2] / "clients"
# A page is over a hundred files, and going from the home page to a table loads it again. This
# spares asking after each. It is short, since a browser may mix two releases' files for that long.
_FRESH_SECONDS = 60
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
        "require-trusted-types-for 'script'"
    ),
    "Referrer-Policy": "no-referrer",
}


def serve_library(app: Flask) -> None:
    app.add_url_rule("/sdk/<path:name>", "library", _library_file)


def serve_web_client(app: Flask) -> None:
    app.add_url_rule("/", "web_client", _file)
    app.add_url_rule("/web/<path:name>", "web_client", _file)
    app.add_url_rule("/console", "console", lambda: _file("console/index.html"))
    # The page's addresses are relative, so that it works under a proxy's prefix too.
    app.add_url_rule("/console/", "console_folder", lambda: redirect("../console"))


def _library_file(name: str) -> Response:
    if not name.endswith(".js"):
        abort(404)
    # Not the system's guess: browsers refuse a module that comes as anything else.
    return send_from_directory(
        _CLIENTS / "js", name, mimetype="text/javascript", max_age=_FRESH_SECONDS
    )


def _file(name: str = "index.html") -> Response:
    fresh = None if name.endswith(".html") else _FRESH_SECONDS
    response = send_from_directory(_CLIENTS / "web", name, max_age=fresh)
    response.headers.update(_HEADERS)
    return response
