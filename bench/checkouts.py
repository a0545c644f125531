"""The service of any checkout, run as a user would run it, and the CPU time of its processes."""

import os
import socket
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from bench.metering import cpu_clock
from service.cli.children import Child
from service.cli.stack import is_ready
from service.settings import Settings

THIS_ONE = Path(__file__).parents[1]
# -P keeps the current directory's code from being imported in place of the checkout's.
_VINGTUN = (sys.executable, "-P", "-c", "from service.cli import main; main()")
_ROLES = {"gunicorn": "web", "redis-server": "Redis", "projector": "projector"}


class Running(NamedTuple):
    """A checkout's service, with an operator key."""

    port: int
    key: str
    pid: int

    def cpu_seconds(self) -> Counter[str]:
        listing = subprocess.check_output(("ps", "-Aww", "-o", "pid=,ppid=,args="), text=True)
        family, used = {self.pid}, Counter[str]()
        rows = [line.split(maxsplit=2) for line in listing.splitlines()]
        # Twice, for gunicorn's workers, whatever order the processes are listed in.
        for pid, parent, command in rows * 2:
            if int(parent) in family and int(pid) not in family:
                family.add(int(pid))
                role = next((it for word, it in _ROLES.items() if word in command), "other workers")
                used.update({role: time.clock_gettime(cpu_clock(int(pid)))})
        return used


@contextmanager
def running(checkout: Path) -> Iterator[Running]:
    """`vingtun up`, on a store of the checkout's latest version."""
    with tempfile.TemporaryDirectory() as folder:
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        env = {name: os.environ[name] for name in ("PATH", "HOME") if name in os.environ} | {
            "PYTHONPATH": str(checkout.resolve()),
            "PYTHONSAFEPATH": "1",
            "VINGTUN_DATA_DIR": folder,
            "PORT": str(port),
            # Requests are still counted, but no seat reaches the limit.
            "VINGTUN_RATE_LIMIT": "100000",
        }
        run = partial(
            subprocess.run, env=env, cwd=folder, check=True, capture_output=True, text=True
        )
        key = run((*_VINGTUN, "keys", "create", "--app", "bench")).stdout.strip()
        run((*_VINGTUN, "migrate", "--yes"))
        # It would print its key.
        quietly = ("sh", "-c", 'exec "$0" "$@" >/dev/null')
        child = Child("service", (*quietly, *_VINGTUN, "up"), env)
        try:
            settings = replace(Settings.from_env({}), port=port)
            child.wait_until(lambda: is_ready(settings), "see above")
            yield Running(port, key, child.pid)
        finally:
            child.stop()
