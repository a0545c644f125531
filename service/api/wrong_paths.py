"""Why a path is no route's. Nothing of it is quoted, since it may hold a token."""

import re
from difflib import get_close_matches

from flask import Flask, Response, request
from markupsafe import Markup
from werkzeug.exceptions import NotFound

from service.api.problems import problem
from service.api.routes import ENDPOINTS, PATH_PARTS
from service.rules.refusals import Refusal

_TEMPLATES = {endpoint.path: endpoint.path.split("/") for endpoint in ENDPOINTS}
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "base-uri 'none'; frame-ancestors 'none'"
)
_PAGE = Markup("""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>No such page · Vingtun</title>
<link rel="icon" href="{root}web/icon.svg">
<link rel="stylesheet" href="{root}web/css/page.css">
<link rel="stylesheet" href="{root}web/css/signs.css">
<script type="module" src="{root}web/js/astray.js"></script>
<header><h1><a href="{root}">Vingtun</a></h1></header>
<main id="signpost">
<h2>There is no page at this address</h2>
<p>It may be mistyped, or have been changed on its way to you.</p>
<a class="button" href="{root}">Go to the card room</a>
<p class="help">{hint}</p>
</main>
</html>
""")


def show_browsers_a_page(app: Flask) -> None:
    """Answer a person's wrong path with a page. A program's is still problem+json."""
    app.register_error_handler(NotFound, _page_or_problem)


def _page_or_problem(_: NotFound) -> Response:
    why = why_no_route(request.path)
    if request.method in ("GET", "HEAD") and _is_browser():
        # Relative, since a proxy may serve all this under a path of its own.
        root = "../" * (request.path.count("/") - 1) or "./"
        page = _PAGE.format(root=root, hint=why if request.path.startswith("/v1/") else "")
        headers = {"Content-Security-Policy": _POLICY, "Referrer-Policy": "no-referrer"}
        response = Response(page, 404, headers, mimetype="text/html")
    else:
        response = problem(Refusal("not_found", why))
    response.vary.add("Accept")
    return response


def _is_browser() -> bool:
    accept = request.headers.get("Accept", "").lower()
    # Java's HttpURLConnection asks for "text/html, image/gif, image/jpeg" unless told otherwise.
    return accept.startswith("text/html") and "json" not in accept and "image/gif" not in accept


def why_no_route(path: str) -> str:
    parts = path.removesuffix("/").split("/")
    for template, wanted in _TEMPLATES.items():
        if name := _bad_part(wanted, parts):
            allowed = PATH_PARTS[name].in_words
            return f"In {template}, `{name}` must be {allowed}. Was a variable not set?"
    if "//" in path:
        return "The path has two slashes in a row. Does your base URL end with one?"
    shape = re.sub("tbl_[0-9a-f]+", "{table_id}", path[:200].lower())
    likely = get_close_matches(shape, _TEMPLATES, 1, 0.8)
    hint = f"Did you mean {likely[0]}?" if likely else "See /openapi.yaml."
    return f"Nothing is at this path. {hint}"


def _bad_part(wanted: list[str], parts: list[str]) -> str | None:
    """The first parameter that does not fit, if the rest of the path is this template's."""
    if len(wanted) != len(parts):
        return None
    pairs = list(zip(wanted, parts, strict=True))
    if any(each != part for each, part in pairs if not each.startswith("{")):
        return None
    named = ((each[1:-1], part) for each, part in pairs if each.startswith("{"))
    return next((it for it, part in named if not re.fullmatch(PATH_PARTS[it].pattern, part)), None)
