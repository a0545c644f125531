"""The processes that `vingtun up` looks after."""

import ctypes
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from service.settings import SetupError

_PR_SET_PDEATHSIG = 1
# Longer than gunicorn's `graceful_timeout`.
_STOP_SECONDS = 25


@dataclass
class Child:
    """A child process, which starts when this is made and can be started again."""

    name: str
    command: Sequence[str]
    env: Mapping[str, str] | None = field(default=None, repr=False)
    pass_fds: Sequence[int] = ()
    # Gives the reason why it cannot be started now, or None.
    obstacle: Callable[[], str | None] = lambda: None
    log: Path | None = None

    def __post_init__(self) -> None:
        self.start()

    def start(self) -> None:
        self._process = subprocess.Popen(
            self.command,
            env=self.env,
            pass_fds=self.pass_fds,
            stdin=subprocess.DEVNULL,
            # gunicorn would import from the working directory, which may hold another `service`.
            cwd="/",
            # Ctrl-C must reach only us, so that Redis is the last to stop.
            start_new_session=True,
            preexec_fn=_stop_with_parent if sys.platform == "linux" else None,
        )

    @property
    def pid(self) -> int:
        return self._process.pid

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    @property
    def ending(self) -> str:
        """How it stopped."""
        status = self._process.returncode
        how = f"signal {-status}, {signal.strsignal(-status)}" if status < 0 else f"status {status}"
        return f"{how}; see {self.log}" if self.log else how

    def wait_until(self, ready: Callable[[], bool], hint: str) -> None:
        """Wait for a condition, with no time limit: Redis may have a long file to load."""
        while not ready():
            if not self.alive:
                raise SetupError(f"The {self.name} stopped while starting; {hint}.")
            time.sleep(0.05)

    def ask_to_stop(self) -> None:
        self._process.terminate()

    def stop(self) -> None:
        self.ask_to_stop()
        self.wait_for_stop()

    def wait_for_stop(self) -> None:
        try:
            self._process.wait(_STOP_SECONDS)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()


def _stop_with_parent() -> None:
    """Have the kernel end this process when its parent ends.

    Even `kill -9` of the parent leaves nothing holding the port or the data.
    """
    ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGTERM)
