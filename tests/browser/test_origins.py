"""The page as it is deployed: behind the nginx example with TLS, and over plain HTTP."""

from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from tests.browser.joint_tables import joint_table, sent, stand_to_the_end
from tests.browser.visitor import seat_link
from tests.support.nginx import nginx_before


@pytest.fixture(scope="module")
def nginx(api, tmp_path_factory):
    with nginx_before([urlsplit(api.target).port] * 2, tmp_path_factory.mktemp("nginx")) as server:
        yield server


def at(origin, table):
    return seat_link(table, 1).replace(table.api.target, origin)


@pytest.mark.traffic
def test_play_streams_and_verify_work_through_nginx_over_tls(api, nginx, visit):
    table = joint_table(api, 2, max_rounds=1)
    # By this name, only TLS makes it a secure context. Its certificate is the test's own.
    visitor = visit(at(f"https://plain.test:{nginx.tls_port}", table), ignore_https_errors=True)
    page = visitor.page
    assert page.evaluate("performance.getEntriesByType('navigation')[0].nextHopProtocol") == "h2"
    visitor.stake(10)
    visitor.reads("#controls", "Waiting for Player 2")
    table.play("2 pass")
    stand_to_the_end(visitor)
    assert any('"type":"seat_passed"' in message for message in visitor.streamed)
    findings = visitor.verify()
    for words in ("No fault found\n", "1 of your 1 round protected", "It is signed with the key"):
        assert words in findings


@pytest.mark.traffic
def test_over_plain_http_it_plays_on_and_says_what_it_cannot_check(api, nginx, visit):
    table = joint_table(api, 1, max_rounds=1)
    visitor = visit(at(nginx.url.replace("127.0.0.1", "plain.test"), table))
    assert visitor.page.evaluate("isSecureContext") is False
    visitor.reads("#fairness", "cannot protect your rounds")
    visitor.stake(10)
    visitor.press("Cut")
    stand_to_the_end(visitor)
    assert "pledge" not in sent(visitor)[0]
    visitor.press("Verify")
    visitor.reads("#verify", "cannot verify the table")
    expect(visitor.button("Save the log and your receipts")).to_be_visible()
