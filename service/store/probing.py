"""Whether Redis can be used, and if not, why."""

from collections.abc import Iterator
from pathlib import Path

from service.store import keys
from service.store.connection import Client, StoreError, socket_path
from service.store.disk import is_full

# Matched by the error's text, since Sentinel's and a cluster's errors keep only the text of their
# causes. Anyone may read /readyz, so no sentence quotes the error, which names the host.
_CAUSES = (
    (
        ("certificate verify failed",),
        "Redis's certificate is not trusted, has expired, or is for another name; give its issuer "
        "as `ssl_ca_certs` in the URL, or correct the host.",
    ),
    (
        ("certificate required", "alert unknown ca", "alert bad certificate"),
        "Redis refuses our certificate, or wants one; set `ssl_certfile` and `ssl_keyfile` in "
        "the URL.",
    ),
    (
        ("wrong version number", "record layer failure", "handshake operation timed out"),
        "Redis does not take up TLS; correct the port, or write `redis://`.",
    ),
    (
        ("authenticationerror",),
        "Redis refuses the login; correct the user and password in the URL.",
    ),
    (
        ("nopermissionerror",),
        "Redis's ACL denies this user a command or a key; allow `+@all -@dangerous +info` on "
        "`~vingtun:*` and `~rq:*`.",
    ),
    (
        ("max number of clients",),
        "Redis has reached `maxclients`; raise it, or set VINGTUN_REDIS_CONNECTIONS.",
    ),
    (
        ("no connection available",),
        "All of this process's connections to Redis are busy; raise VINGTUN_REDIS_CONNECTIONS or "
        "`max_connections`.",
    ),
    (
        ("readonlyerror", "masterdownerror"),
        "Redis is a read-only replica; wait for the failover to end, or use the master's address.",
    ),
    (("noreplicas",), "Redis refuses writes for want of replicas; see `min-replicas-to-write`."),
    (("misconf",), "Redis refuses writes, as it cannot save them; check its disk."),
    (("busyloadingerror",), "Redis is loading its data; wait for it."),
    (("gaierror",), "Redis's host name is not found; correct the URL."),
    (
        ("closed by server", "reset by peer", "broken pipe", "eof occurred", "has been closed"),
        "Redis closes the connection unanswered; it may want `rediss://` or a client certificate, "
        "or have reached `maxclients`.",
    ),
)
_NO_ANSWER = "Redis does not answer; start it, or correct the URL."
_NO_ROOM = "Redis does not answer, and the disk that holds its socket is full; make room."


def fault_of(client: Client, key: str = keys.PROBE) -> str | None:
    """Why Redis cannot be used, if it cannot, and what to do. Nothing may be stored at `key`."""
    try:
        # A write, since a replica answers reads. This one changes nothing, and a full Redis, which
        # still serves reads, takes it.
        client.delete(key)
        # An ACL may deny scripts alone.
        client.eval("return 1", 1, key)
    except StoreError as error:
        told = " ".join(_history(error)).lower()
        found = (cause for signs, cause in _CAUSES if any(sign in told for sign in signs))
        return next(found, None) or (_NO_ROOM if _on_full_disk(client) else _NO_ANSWER)
    return None


def _on_full_disk(client: Client) -> bool:
    """Whether Redis's socket is on a full disk. The private Redis keeps it beside its files."""
    path = socket_path(client)
    return path is not None and is_full(Path(path).parent)


def _history(error: BaseException | None) -> Iterator[str]:
    while error:
        yield f"{type(error).__name__} {error}"
        error = error.__cause__ or error.__context__
