"""Counting the commands that Redis runs, those inside scripts too."""

from collections import Counter
from contextlib import contextmanager


def _calls(client):
    stats = client.info("commandstats")
    return Counter({name.removeprefix("cmdstat_"): it["calls"] for name, it in stats.items()})


@contextmanager
def commands_run(client):
    """Filled in after the block. It leaves out its own INFO, and what connections send by time."""
    before, run = _calls(client), {}
    yield run
    for name, calls in (_calls(client) - before).items():
        if name not in ("info", "hello", "client|setinfo"):
            run[name] = calls
