"""Whether a running service serves the reference client and the JavaScript library."""

from service.cli.stack import http_session
from tests.support.spec import ROOT

_FOLDER, _LIBRARY = ROOT / "clients/web", ROOT / "clients/js"


def assert_serves_the_page(url):
    paths = {f"/web/{file.relative_to(_FOLDER)}": file for file in _FOLDER.glob("*/**/*.*")}
    paths |= {f"/sdk/{file.relative_to(_LIBRARY)}": file for file in _LIBRARY.glob("**/*.js")}
    assert {"/web/js/main.js", "/sdk/vingtun.js"} <= paths.keys()
    pages = {"/": _FOLDER / "index.html", "/console": _FOLDER / "console/index.html"}
    with http_session() as session:
        for path, file in (paths | pages).items():
            answer = session.get(url + path, headers={"Accept": "text/html"}, timeout=30)
            assert (path, answer.status_code, answer.content) == (path, 200, file.read_bytes())
