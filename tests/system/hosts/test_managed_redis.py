"""A Redis that fails over behind one address, speaks TLS, and refuses in many ways."""

import subprocess
from contextlib import contextmanager

import pytest

from service.api.app import create_app
from service.settings import Settings, SetupError
from service.store import pools, urls
from service.store.connection import connect, connect_for_queue
from service.store.coordination.queue_health import QueueWatch
from tests.support.api import Api
from tests.support.processes import DURABLE, RedisServer, eventually, free_port
from tests.support.programs import program
from tests.support.servers import replicated
from tests.support.services import api_of, new_service


def readiness(url, **settings):
    return Api(create_app(new_service(url, **settings)), "").get("/readyz", "")


def fault_at(url):
    answer = readiness(url)
    assert answer.problem == (503, "unavailable")
    assert not [it for it in ("127.0.0.1", "/tmp", "hush") if it in answer.text]
    return answer.json["detail"]


def test_connections_follow_the_address_to_a_new_master(tmp_path, monkeypatch):
    monkeypatch.setattr(pools, "_ROLE_SECONDS", 0)
    address = tmp_path / "at"
    with replicated(1) as (old, new):
        address.symlink_to(old.socket)
        service, reader = new_service(f"unix://{address}"), connect(f"unix://{address}")
        api = api_of(service)
        table = api.table(1)
        assert reader.info()["tcp_port"] == old.port
        old.do("FAILOVER TO 127.0.0.1", new.port)
        eventually(lambda: new.is_master and old.in_step)

        assert "read-only replica" in api.get("/readyz").json["detail"]
        assert api.get("/readyz").status == table.post("/actions", {"type": "pause"}).status == 503
        assert b"vingtun_redis_up 0" in service.monitor.exposition()

        address.unlink()
        address.symlink_to(new.socket)
        assert api.get("/readyz").ok()["status"] == "ok"
        assert table.buy()["seq"] == 3
        assert reader.info()["tcp_port"] == new.port


@pytest.mark.parametrize(
    ("command", "login", "words"),
    [
        ("CONFIG SET requirepass right", "", "refuses the login"),
        ("CONFIG SET requirepass right", "?password=hush", "refuses the login"),
        ("ACL SETUSER default resetkeys ~other:*", "", "ACL denies"),
        ("ACL SETUSER default -@write", "", "ACL denies"),
        ("ACL SETUSER default -@scripting", "", "ACL denies"),
        ("CONFIG SET maxclients 1", "", "`maxclients`"),
        ("CONFIG SET min-replicas-to-write 1", "", "want of replicas"),
    ],
)
def test_readyz_names_a_refusal(command, login, words):
    with RedisServer() as redis:
        redis.client.execute_command(*command.split())
        assert words in fault_at(redis.url + login)


@pytest.fixture(scope="module")
def pem(tmp_path_factory):
    """One self-signed certificate for 127.0.0.1, with its key, for both sides."""
    path = tmp_path_factory.mktemp("tls") / "both.pem"
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test"
    names = ("-addext", "subjectAltName=IP:127.0.0.1", "-keyout", path, "-out", f"{path}.crt")
    subprocess.run((program("openssl"), *request.split(), *names), check=True, capture_output=True)
    path.write_text(path.read_text() + path.with_suffix(".pem.crt").read_text())
    return path


@contextmanager
def tls_redis(pem, client_certificates="no"):
    """Yields its address."""
    port = free_port()
    files = [it for kind in ("cert", "key", "ca-cert") for it in (f"--tls-{kind}-file", pem)]
    listen = ("--bind", "127.0.0.1", "--tls-port", str(port))
    with RedisServer(*DURABLE, *files, *listen, "--tls-auth-clients", client_certificates):
        yield f"127.0.0.1:{port}"


def test_a_round_is_played_over_tls_with_certificates_on_both_sides(pem):
    with tls_redis(pem, "yes") as address:
        url = f"rediss://{address}?ssl_ca_certs={pem}"
        assert "certificate" in fault_at(url)
        api = api_of(new_service(url, VINGTUN_REDIS_OPTIONS=f"ssl_certfile={pem}"))
        table = api.dealt("T 8", "T 9").play("2 stake 10, 1 pass, 2 stand, 1 stand")
        assert len(table.events(kind="hand_settled")) == 1


def test_readyz_names_what_is_wrong_with_tls(pem):
    with tls_redis(pem) as address:
        misnamed = address.replace("127.0.0.1", "localhost")
        assert "not trusted" in fault_at(f"rediss://{address}")
        assert "not trusted" in fault_at(f"rediss+cluster://{address}")
        assert "another name" in fault_at(f"rediss://{misnamed}?ssl_ca_certs={pem}")
        assert "may want `rediss://`" in fault_at(f"redis://{address}")
        unchecked = readiness(f"rediss://{address}", VINGTUN_REDIS_OPTIONS="ssl_cert_reqs=none")
        assert unchecked.ok()["status"] == "ok"


def test_readyz_names_a_redis_that_has_no_tls(monkeypatch):
    monkeypatch.setitem(urls._RANGES, "socket_timeout", (0, 1))
    port = free_port()
    with RedisServer("--bind", "127.0.0.1", "--port", str(port)):
        assert "take up TLS" in fault_at(f"rediss://127.0.0.1:{port}?socket_timeout=0.1")


@pytest.mark.parametrize(
    ("url", "options", "words"),
    [
        ("rediss://127.0.0.1", "ssl_ca_certs=/nowhere", "ssl_ca_certs cannot be read"),
        ("redis://127.0.0.1", "ssl_cert_reqs=none", "begins with rediss"),
        ("redis://127.0.0.1", "insecure", "must be a URL's query"),
    ],
)
def test_an_option_that_cannot_work_is_one_sentence(url, options, words):
    with pytest.raises(SetupError, match=words):
        connect(Settings.from_env({"REDIS_URL": url, "VINGTUN_REDIS_OPTIONS": options}).redis_url)


def test_a_dead_queue_is_a_warning_a_metric_and_a_line_until_it_is_back(durable_redis, caplog):
    service = new_service(durable_redis.url)
    api = api_of(service)
    with RedisServer() as queue:
        watch = QueueWatch(service.client, connect_for_queue(queue.url, 2))
        for change, codes in ((queue.kill, ["queue_down"]), (queue.start, [])):
            change()
            watch.probe()
            watch.report()
            assert [it["code"] for it in api.get("/readyz").ok()["warnings"]] == codes
            assert f"vingtun_queue_down {len(codes)}".encode() in service.monitor.exposition()
    assert "The queue cannot be used, so jobs wait. Redis does not answer" in caplog.text
