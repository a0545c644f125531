"""A wrong path is a page for a person, and problem+json for a program."""

import pytest

from service.api.app import create_app
from tests.support.services import new_service

BROWSER = "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"
JAVA = "text/html, image/gif, image/jpeg, *; q=.2, */*; q=.2"
PROBLEM = "application/problem+json"


def ask(app, path, accept, method="GET"):
    return app.test_client().open(path, method=method, headers={"Accept": accept})


@pytest.mark.parametrize(
    ("path", "root"),
    [("/plya", "./"), ("/web/none.js", "../"), ("/v1/tabels/", "../../"), ("/<b>vt_x", "./")],
)
def test_a_browser_gets_a_page_that_leads_home_and_quotes_nothing(api, path, root):
    reply = ask(api.target, path, BROWSER)
    assert (reply.status_code, reply.mimetype) == (404, "text/html")
    assert f'<a class="button" href="{root}">' in reply.text
    assert path not in reply.text
    assert ("Did you mean /v1/tables?" in reply.text) == path.startswith("/v1")
    assert "default-src 'none'" in reply.headers["Content-Security-Policy"]


@pytest.mark.parametrize(
    ("accept", "method"),
    [
        ("*/*", "GET"),
        ("", "GET"),
        (JAVA, "GET"),
        (f"text/html, {PROBLEM}", "GET"),
        (BROWSER, "POST"),
    ],
)
def test_a_program_keeps_its_problem(api, accept, method):
    reply = ask(api.target, "/plya", accept, method)
    assert (reply.status_code, reply.mimetype, reply.json["code"]) == (404, PROBLEM, "not_found")


def test_a_service_with_no_page_leads_nobody_to_one(service):
    app = create_app(new_service(service.settings.redis_url, VINGTUN_WEB_CLIENT="off"))
    assert ask(app, "/", BROWSER).mimetype == PROBLEM
