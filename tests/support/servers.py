"""Replicas, Sentinels and a cluster, on loopback."""

import signal
import socket
import tempfile
from contextlib import ExitStack, contextmanager, suppress
from itertools import combinations, pairwise
from pathlib import Path
from urllib.parse import urlsplit

from service.store.connection import StoreError, connect
from tests.support.processes import (
    DURABLE,
    RedisServer,
    clean_env,
    eventually,
    free_port,
    running,
)

PASSWORD = "p@ss/word"
LOGIN = "service:p%40ss%2Fword"
TCP_OPTIONS = (
    "db=0&protocol=2&client_name=cards&max_connections=9&timeout=3&health_check_interval=1"
    "&retry_on_timeout=true&socket_timeout=3&socket_connect_timeout=1&socket_read_size=4096"
    "&socket_keepalive=true"
)
_SLOTS = 16_384
# Long enough that a busy machine does not cause a failover of its own.
_DOWN_AFTER_MILLIS = 2500


class Node(RedisServer):
    def __init__(self, *flags):
        self.port = free_port()
        listen = ("--port", str(self.port), "--bind", "127.0.0.1")
        user = ("--user", "service", "on", "~*", "&*", "+@all", f">{PASSWORD}")
        super().__init__(*listen, *DURABLE, *user, "--repl-diskless-sync-delay", "0", *flags)

    def do(self, command, *arguments):
        return self.client.execute_command(*command.split(), *arguments)

    def hang(self):
        self._process.send_signal(signal.SIGSTOP)

    def go_on(self):
        self._process.send_signal(signal.SIGCONT)

    def cut_off(self):
        """Break a replica's link to its master, as a network fault would. It can be promoted."""
        self.do("CONFIG SET masterauth wrong")
        self.do("CLIENT KILL TYPE master")

    def mend_link(self):
        self.do("CONFIG SET masterauth", "")

    @property
    def is_master(self):
        return self.client.info("replication")["role"] == "master"

    @property
    def in_step(self):
        with suppress(StoreError):
            return self.client.info("replication").get("master_link_status") == "up"


@contextmanager
def replicated(replicas):
    """A master, and then its replicas."""
    with ExitStack() as stack:
        master = stack.enter_context(Node())
        following = ("--replicaof", "127.0.0.1", str(master.port))
        others = [stack.enter_context(Node(*following)) for _ in range(replicas)]
        eventually(lambda: all(node.in_step for node in others))
        yield [master, *others]


@contextmanager
def sentinel(master):
    """Yields the service's URL. The first Sentinel that it names is not there."""
    port = free_port()
    with tempfile.TemporaryDirectory() as folder, socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        config = Path(folder, "sentinel.conf")
        config.write_text(
            f"port {port}\nbind 127.0.0.1\ndir {folder}\nlogfile log\nrequirepass watchword\n"
            f"sentinel monitor ledger 127.0.0.1 {master.port} 1\n"
            f"sentinel down-after-milliseconds ledger {_DOWN_AFTER_MILLIS}\n"
            "sentinel failover-timeout ledger 3000\n"
        )
        with running(("redis-server", config, "--sentinel"), env=clean_env()):
            asking = connect(f"redis://:watchword@127.0.0.1:{port}")
            eventually(lambda: _knows_replicas(asking))
            hosts = f"127.0.0.1:{deaf.getsockname()[1]},127.0.0.1:{port}"
            yield f"redis+sentinel://{LOGIN}@{hosts}/ledger?sentinel_password=watchword"


def hand_over(url):
    """A planned failover, after which the old master lives on."""
    asking = connect(f"redis://:watchword@{urlsplit(url).netloc.rpartition(',')[2]}")

    def begun():
        with suppress(StoreError):
            return asking.execute_command("SENTINEL", "FAILOVER", "ledger")

    before = asking.sentinel_master("ledger")["port"]
    eventually(begun)
    eventually(lambda: asking.sentinel_master("ledger")["port"] != before)


def _knows_replicas(asking):
    with suppress(StoreError):
        return asking.sentinel_master("ledger")["num-slaves"]


class Cluster:
    """Three masters, each with a replica."""

    def __init__(self, stack):
        self.nodes = [stack.enter_context(_cluster_node()) for _ in range(6)]
        masters, replicas = self.nodes[:3], self.nodes[3:]
        bounds = pairwise(_SLOTS * third // 3 for third in range(4))
        for master, (low, high) in zip(masters, bounds, strict=True):
            master.do("CLUSTER ADDSLOTSRANGE", low, high - 1)
        for epoch, node in enumerate(self.nodes, 1):
            node.do("CLUSTER SET-CONFIG-EPOCH", epoch)
        for node, other in combinations(self.nodes, 2):
            node.do("CLUSTER MEET 127.0.0.1", other.port, other.bus_port)
        eventually(lambda: all(_knows(node, masters) for node in self.nodes))
        for replica, master in zip(replicas, masters, strict=True):
            replica.do("CLUSTER REPLICATE", master.id)
        eventually(self.is_whole)
        hosts = ",".join(f"127.0.0.1:{node.port}" for node in masters)
        self.url = f"redis+cluster://{LOGIN}@{hosts}"

    def is_whole(self):
        return (
            all(
                b"cluster_state:ok" in node.do("CLUSTER INFO")
                and node.do("CLUSTER NODES").count(b"slave") == 3
                for node in self.nodes
            )
            and sum(bool(node.in_step) for node in self.nodes) == 3
        )

    @property
    def masters(self):
        return [node for node in self.nodes if node.is_master]

    def holder_of(self, slot):
        return next(node for node in self.masters if node.do("CLUSTER COUNTKEYSINSLOT", slot))

    def move(self, slot, meanwhile):
        """To another master, as `redis-cli --cluster reshard` does it, with a pause half way."""
        source = self.holder_of(slot)
        target = next(node for node in self.masters if node is not source)
        target.do("CLUSTER SETSLOT", slot, "IMPORTING", source.id)
        source.do("CLUSTER SETSLOT", slot, "MIGRATING", target.id)
        pauses = [meanwhile]
        while names := source.do("CLUSTER GETKEYSINSLOT", slot, 5):
            source.do("MIGRATE 127.0.0.1", target.port, "", 0, 10_000, "KEYS", *names)
            if pauses:
                pauses.pop()()
        for node in dict.fromkeys((target, source, *self.masters)):
            node.do("CLUSTER SETSLOT", slot, "NODE", target.id)


def _cluster_node():
    bus_port = free_port()
    node = Node(
        *("--cluster-enabled", "yes", "--cluster-port", str(bus_port)),
        *("--cluster-node-timeout", str(_DOWN_AFTER_MILLIS)),
    )
    node.bus_port, node.id = bus_port, node.do("CLUSTER MYID")
    return node


def _knows(node, others):
    known = node.do("CLUSTER NODES")
    return all(other.id in known for other in others)
