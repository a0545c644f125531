"""Running the `vingtun` command as a user would."""

import subprocess
from contextlib import contextmanager

from tests.support.processes import BIN, clean_env, running

VINGTUN = str(BIN / "vingtun")


def vingtun(*arguments, stdin=None, program=VINGTUN, **settings):
    return subprocess.run(
        (program, *map(str, arguments)),
        env=clean_env(**settings),
        input=stdin,
        capture_output=True,
        text=True,
        timeout=60,
    )


@contextmanager
def vingtun_up(**settings):
    """Yields the process and its welcome."""
    env = clean_env(**settings)
    with running((VINGTUN, "up"), env=env, stdout=subprocess.PIPE, text=True) as process:
        welcome = ""
        while "keys create" not in welcome:
            line = process.stdout.readline()
            assert line, "vingtun up stopped"
            welcome += line
        yield process, welcome
