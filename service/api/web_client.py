"""Serving the reference client, which is static files that use only the public API."""

from pathlib import Path

from flask import Flask, Response, send_from_directory

# The wheel has it in the same place as a checkout does.
_FOLDER = Path(__file__).parents[2] / "clients" / "web"
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
        "require-trusted-types-for 'script'"
    ),
    "Referrer-Policy": "no-referrer",
}


def serve_web_client(app: Flask) -> None:
    app.add_url_rule("/", "web_client", _file)
    app.add_url_rule("/web/<path:name>", "web_client", _file)


def _file(name: str = "index.html") -> Response:
    response = send_from_directory(_FOLDER, name)
    response.headers.update(_HEADERS)
    return response
