"""deploy/nginx.conf logs no token, and limits the guests of an address."""

import pytest

from service.api.routes import ENDPOINTS
from service.auth.api_keys import create_public_key
from service.auth.apps import Apps
from service.cli.stack import http_session
from tests.support.api import Api
from tests.support.nginx import nginx_before
from tests.support.processes import eventually, free_port, web_server

BURST = 31
TARGETS = [
    *("{table}/stream?token={token}", "{table}/stream/?token={token}"),
    *("/{table}//stream//?token={token}", "{table}/%73tream?%74oken={token}"),
    *("{table}/STREAM?TOKEN={token}", "{table}/stream/.?token={token}"),
    *("{table}/stream%3Ftoken={token}", "{table}/stream%253Ftoken%253D{token}"),
    *("{table}/stream&token={token}", "{table}/stream;token={token}", "{table}/stream#{token}"),
    *("{table}/stream/{token}", "/{token}", "/{token}/stream", "/v1/players/{token}/wallet"),
    *("{table}/stream%0A{token}", "{table}/events?token={token}", "/?token={token}"),
    *("/../stream?token={token}", "/%zz?token={token}", "/%00?token={token}", "{token}"),
    *("http://vingtun.example.com{table}/stream?token={token}", "/a b?token={token}"),
    "{table}/stream?token={token}&more=" + "x" * 9000,
]
STREAM = "{table}/stream?token={token}"
HEAD = "Host: vingtun.example.com\r\nConnection: close\r\n"
REQUESTS = [
    *(f"GET {target} HTTP/1.1\r\n{HEAD}\r\n" for target in TARGETS),
    *(f"{method} {STREAM} HTTP/1.1\r\n{HEAD}\r\n" for method in ("get", "TRACE", "{token}")),
    *(f"GET {STREAM} {version}\r\n{HEAD}\r\n" for version in ("HTTP/9.9", "nonsense")),
    f"GET {STREAM} HTTP/1.1\r\n\r\n",
    f"GET {STREAM} HTTP/1.1\r\nHost: a/b\r\n\r\n",
    f"GET {STREAM} HTTP/1.1\r\nHost: unknown.test\r\n\r\n",
    f"POST {STREAM} HTTP/1.1\r\n{HEAD}Content-Length: 99999999\r\n\r\n",
    *(
        f"GET /readyz HTTP/1.1\r\n{HEAD}{header}\r\n\r\n"
        for header in (f"Referer: {STREAM}", "X-Request-Id: {token}", "Bearer {token}")
    ),
]


@pytest.fixture(scope="module")
def port(durable_redis):
    with web_server(durable_redis.url, port := free_port()):
        yield port


@pytest.fixture(scope="module")
def public_key(durable_redis, local):
    return create_public_key(Apps(durable_redis.client), "test", True, 0)


@pytest.fixture
def nginx(port, tmp_path):
    with nginx_before([port] * 2, tmp_path) as nginx:
        yield nginx


@pytest.mark.parametrize("upstream", ["up", "down"])
def test_no_request_gets_a_credential_into_any_log(port, local, public_key, tmp_path, upstream):
    table, guest = local.table(1), local.post("/v1/guests", {}, public_key).ok()
    # So that its streams end.
    table.order("close").ok()
    tokens = (table.tokens[1], table.watch_token, guest["token"], local.key)
    sent = [it.format(table=table.path, token=token) for it in REQUESTS for token in tokens]
    with nginx_before([port if upstream == "up" else free_port()] * 2, tmp_path) as nginx:
        statuses = {nginx.send(request, tls) for request in sent for tls in (False, True)}
        assert nginx.send(sent[0], port=nginx.tls_port) == 400
    assert {200 if upstream == "up" else 502, 400, 413, 414} <= statuses
    logs = {path.name: path.read_text(errors="replace") for path in tmp_path.glob("*.log")}
    assert len(logs["vingtun.log"].splitlines()) == 2 * len(sent) + 1
    assert [name for name, log in logs.items() for it in tokens if it[-20:] in log] == []
    assert nginx.logged(f"{table.path}/stream")
    assert nginx.logged(f"{table.path}/...")


def test_the_path_of_every_route_is_logged_whole(nginx):
    ids = dict.fromkeys(("table_id", "audit_id", "webhook_id"), "tbl_" + "0" * 20)
    ids |= {"player_id": "plr_" + "0" * 16, "name": "main", "round": 1, "seq": 1}
    for path in {endpoint.path.format(**ids) for endpoint in ENDPOINTS}:
        nginx.send(f"OPTIONS {path} HTTP/1.1\r\n{HEAD}\r\n")
        eventually(lambda path=path: nginx.logged(path))


def ask_for_guest(nginx, key, target="/v1/guests", header="X-Forwarded-For: 127.0.0.1"):
    return nginx.send(
        f"POST {target} HTTP/1.1\r\n{HEAD}{header}\r\nAuthorization: Bearer {key}\r\n"
        "Content-Type: application/json\r\nContent-Length: 2\r\n\r\n{}"
    )


def test_no_spelling_makes_a_guest_once_an_address_has_had_its_share(nginx, public_key):
    spellings = ["/v1/guests", "/v1/guests/", "//v1/guests", "/v1/%67uests", "/v1%2Fguests%2f"]
    spellings += ["/v1/guests?", "/v1/guests#a", "http://vingtun.example.com/v1/guests"]
    made = [ask_for_guest(nginx, public_key, it) for it in (spellings * BURST)[:BURST]]
    assert made == [201] * BURST
    assert {ask_for_guest(nginx, public_key, it) for it in spellings} == {429}
    others = ["/V1/GUESTS", "/v1//guests", "/v1/./guests", "/v1/%2567uests", "//a/v1/guests"]
    assert {ask_for_guest(nginx, public_key, it) for it in others} == {404, 429}
    assert ask_for_guest(nginx, public_key, "/a/v1/guests", "SCRIPT_NAME: /a") == 404
    assert ask_for_guest(nginx, public_key, "/a", "PATH_INFO: /v1/guests") == 404


def test_a_page_can_read_the_refusal_and_nothing_else_is_limited(nginx, local, public_key):
    api = Api(nginx.url, public_key)
    *_, last, refused = (api.post("/v1/guests", {}) for _ in range(BURST + 1))
    assert (refused.problem, refused.headers["Retry-After"]) == ((429, "rate_limited"), "60")
    assert refused.headers["Content-Type"] == "application/problem+json"
    assert refused.headers["Access-Control-Allow-Origin"] == "*"
    assert "Retry-After" in refused.headers["Access-Control-Expose-Headers"]
    with http_session() as session:
        assert session.options(f"{nginx.url}/v1/guests").status_code == 204
    assert api.get("/v1/players/me/wallet", last.json["token"]).status == 200
    assert api.post("/v1/tables", {"game": "rotating_bank"}, local.key).status == 201


@pytest.mark.parametrize(
    ("first", "same", "other"),
    [
        ("192.0.2.1", "192.0.2.1", "192.0.2.2"),
        ("2001:db8:a:a::1", "2001:db8:a:a:ffff::a", "2001:db8:a:b::1"),
    ],
)
def test_each_address_or_ipv6_network_has_its_own_share(nginx, first, same, other):
    def ask(address):
        """The address is only named in a header. The key is no key, so that no guest is made."""
        return ask_for_guest(nginx, "none", header=f"X-Forwarded-For: {address}")

    assert {ask(first) for _ in range(BURST)} == {401}
    assert (ask(same), ask(other)) == (429, 401)
