"""Running the `vingtun` command, and other programs, as a user would."""

import os
import pty
import subprocess
from contextlib import contextmanager, suppress

from tests.support.processes import BIN, clean_env, running

VINGTUN = str(BIN / "vingtun")


def run(*command, cwd):
    """The output of any program, which must succeed."""
    env = clean_env(no_proxy="127.0.0.1")
    result = subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True, timeout=180)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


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
def vingtun_up(stderr=None, **settings):
    """Yields the process and its welcome."""
    env = clean_env(**settings)
    output = {"stdout": subprocess.PIPE, "stderr": stderr, "text": True}
    with running((VINGTUN, "up"), env=env, **output) as process:
        welcome = ""
        while "For a new key" not in welcome:
            line = process.stdout.readline()
            assert line, "vingtun up stopped"
            welcome += line
        yield process, welcome


def on_a_terminal(*arguments):
    """What the command shows on standard error, when that is a terminal."""
    screen, terminal = pty.openpty()
    with subprocess.Popen(
        (VINGTUN, *arguments), stdout=subprocess.DEVNULL, stderr=terminal
    ) as process:
        os.close(terminal)
        shown = b""
        # Linux reports the end of a terminal as an error.
        with suppress(OSError):
            while chunk := os.read(screen, 4096):
                shown += chunk
    os.close(screen)
    assert process.returncode == 0
    return shown
