"""Reading a Redis URL, and refusing any part of it that would not work."""

import os
from typing import Any, NamedTuple
from urllib.parse import SplitResult, unquote, urlsplit

import redis

from service.settings import SetupError

_redis: Any = redis

_PORTS = {"cluster": 6379, "sentinel": 26379}
# redis-py has more, but they change the form of its replies, or cannot be given as text.
_OPTIONS = {
    *("db", "username", "password", "connection_class", "client_name", "protocol"),
    *("max_connections", "timeout", "health_check_interval", "retry_on_timeout"),
    *("socket_timeout", "socket_connect_timeout", "socket_read_size"),
    *("ssl_ca_certs", "ssl_ca_path", "ssl_ca_data", "ssl_certfile", "ssl_keyfile", "ssl_password"),
    *("ssl_cert_reqs", "ssl_check_hostname", "ssl_min_version", "ssl_ciphers"),
    *("ssl_include_verify_flags", "ssl_exclude_verify_flags"),
}
_OPTIONS_OF = {
    "unix": {"path"},
    "tcp": {"host", "port", "socket_keepalive"},
    "sentinel": {"socket_keepalive", "sentinel_username", "sentinel_password"},
    "cluster": {"socket_keepalive"},
}
# A wait for replicas takes up to 2 seconds, and one for events 1.
_RANGES = {
    "socket_timeout": (3, 86_400),
    "socket_connect_timeout": (0.1, 86_400),
    "timeout": (0.1, 86_400),
    "socket_read_size": (1, 100_000_000),
}
_UNIX = redis.UnixDomainSocketConnection
_FILE_OPTIONS = ("ssl_ca_certs", "ssl_certfile", "ssl_keyfile")


class Address(NamedTuple):
    """A URL's parts. `topology` is empty for one server, whose host is among the options."""

    topology: str
    hosts: list[tuple[str, int]]
    master_name: str
    options: dict[str, Any]

    @property
    def transport(self) -> str:
        return "unix" if self.options.get("connection_class") is _UNIX else "tcp"


def describe(url: str) -> str:
    """A URL with no login, and no option but the database."""
    address, scheme = parse(url), urlsplit(url).scheme
    options, db = address.options, address.options.get("db", 0)
    if scheme == "unix":
        return f"unix://{options.get('path', '')}" + f"?db={db}" * bool(db)
    hosts = address.hosts or [(options.get("host", "localhost"), options.get("port", 6379))]
    listed = ",".join(
        f"[{host}]:{port}" if ":" in host else f"{host}:{port}" for host, port in hosts
    )
    return f"{scheme}://{listed}" + f"/{address.master_name}" * bool(address.master_name) + f"/{db}"


def check_options(address: Address) -> None:
    options = address.options
    for name in options.keys() - _OPTIONS - _OPTIONS_OF[address.topology or address.transport]:
        raise SetupError(f"This kind of Redis URL has no option {name[:40]!a} that works here.")
    if options.get("protocol", 2) != 2:
        raise SetupError("Vingtun speaks only Redis's protocol 2. Take `protocol` out of the URL.")
    for name, (least, most) in _RANGES.items():
        if not least <= options.get(name, least) <= most:
            raise SetupError(f"A Redis URL's {name} must be at least {least} and at most {most:,}.")
    if isinstance(options.get("connection_class"), str):
        raise SetupError("A Redis URL's scheme sets its connection_class.")
    if address.topology == "cluster" and options.pop("db", 0):
        raise SetupError("A cluster has only database 0. Take the number out of the URL.")
    tls = options.get("connection_class") is redis.SSLConnection
    for name in (name for name in options if name.startswith("ssl_")):
        if not tls:
            raise SetupError(f"The option {name} needs a Redis URL that begins with rediss.")
        if name in _FILE_OPTIONS and not os.access(options[name], os.R_OK):
            raise SetupError(f"The file that a Redis URL gives as {name} cannot be read.")


def parse(url: str) -> Address:
    """A URL's parts. redis-py reads all of it but the list of hosts and the master's name."""
    try:
        parts = urlsplit(url)
        scheme, _, topology = parts.scheme.partition("+")
        _require_all_read(parts, topology)
        if not topology:
            return Address("", [], "", _redis.connection.parse_url(url))
        login, at, listed = parts.netloc.rpartition("@")
        name, db = _name_and_db(parts, topology)
        options = _redis.connection.parse_url(f"{scheme}://{login}{at}/{db}?{parts.query}")
        each = [urlsplit(f"//{host}") for host in listed.split(",")]
        hosts = [(it.hostname or "localhost", it.port or _PORTS[topology]) for it in each]
    except ValueError:
        # Its message may quote a piece of the password.
        raise SetupError(
            "The Redis URL is malformed. Check its ports, database and options, and "
            "percent-encode any punctuation in its password."
        ) from None
    if topology == "sentinel" and not name:
        raise SetupError("A Sentinel URL ends in the master's name: redis+sentinel://HOSTS/NAME.")
    return Address(topology, hosts, unquote(name), options)


def _name_and_db(parts: SplitResult, topology: str) -> tuple[str, str]:
    path = parts.path.strip("/")
    name, _, db = path.partition("/") if topology == "sentinel" else ("", "", path)
    return name, db


def _require_all_read(parts: SplitResult, topology: str) -> None:
    """Refuse what redis-py would pass over. It may be the end of a password, or a mistyped db."""
    db = "" if parts.scheme == "unix" else _name_and_db(parts, topology)[1]
    bare_option = any(it and "=" not in it for it in parts.query.split("&"))
    if parts.fragment or bare_option or (db and not db.isdecimal()):
        raise ValueError
