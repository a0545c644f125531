"""Real Redis servers, web servers and workers, each on a socket of the test's own."""

import os
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

from service.cli.stack import http_session
from service.store.connection import StoreError, connect
from tests.support.spec import ROOT

SECRET = "a-secret-that-only-tests-use"
DURABLE = ("--appendonly", "yes", "--appendfsync", "always")
BIN = Path(sys.executable).parent
PATH = f"{BIN}{os.pathsep}{os.environ['PATH']}"


def eventually(condition, seconds=30):
    """The limit only ends a test that has failed; it measures nothing."""
    began = time.monotonic()
    while not (result := condition()):
        waited = time.monotonic() - began
        assert waited < seconds, "the condition never came true"
        # Less often as time goes on, or the asking takes the CPU from what it waits for.
        time.sleep(min(0.02 + waited / 20, 0.2))
    return result


def patiently(request):
    """Only a 503 is asked again after."""
    return eventually(lambda: (answer := request()).status != 503 and answer, seconds=60)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def clean_env(**settings):
    ours = ("VINGTUN_", "REDIS_URL", "PORT")
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
    return inherited | {"PATH": PATH} | {name: str(value) for name, value in settings.items()}


@contextmanager
def running(command, **options):
    process = subprocess.Popen(command, **options)
    try:
        yield process
    finally:
        process.terminate()
        process.communicate(timeout=30)


class RedisServer:
    def __init__(self, *flags, program="redis-server"):
        self._program = program
        self._folder = tempfile.TemporaryDirectory(dir="/tmp")
        self.socket, self._flags = f"{self._folder.name}/socket", flags
        self.url = f"unix://{self.socket}"
        self.client = connect(self.url)
        self.start()

    def start(self):
        listen = ("--port", "0", "--unixsocket", self.socket)
        files = ("--dir", self._folder.name, "--save", "", "--logfile", "log")
        self._process = subprocess.Popen(
            (self._program, *listen, *files, *DURABLE, *self._flags), env=clean_env()
        )
        eventually(self._is_up)

    def _is_up(self):
        with suppress(StoreError):
            return self.client.ping()

    def kill(self):
        self._process.kill()
        self._process.wait()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.kill()
        self._folder.cleanup()


def procfile_process(name, redis_url, stderr=None, open_files=None, **settings):
    """Run a line of the Procfile."""
    lines = dict(line.split(": ", 1) for line in (ROOT / "Procfile").read_text().splitlines())
    env = clean_env(**{"REDIS_URL": redis_url, "VINGTUN_SECRET_KEY": SECRET} | settings)
    limit = f"ulimit -n {open_files}; " if open_files else ""
    return running(("sh", "-c", f"{limit}exec {lines[name]}"), env=env, cwd=ROOT, stderr=stderr)


def responds(url):
    try:
        with http_session() as session:
            return session.get(f"{url}/healthz", timeout=5).ok
    except OSError:
        return False


@contextmanager
def web_server(redis_url, port=None, **settings):
    """One web process. Yields its URL and gunicorn's master."""
    port = port or free_port()
    settings = {"VINGTUN_HOST": "127.0.0.1", "VINGTUN_WEB_WORKERS": 1, "PORT": port, **settings}
    with procfile_process("web", redis_url, **settings) as process:
        eventually(lambda: responds(f"http://127.0.0.1:{port}"))
        yield f"http://127.0.0.1:{port}", process


@contextmanager
def losing_writes(redis):
    """Afterwards Redis is as it was before, as if a replica that lagged had taken over."""
    backup = {key: redis.client.dump(key) for key in redis.client.keys("*")}
    yield
    transaction = redis.client.pipeline().flushall()
    for key, value in backup.items():
        transaction.restore(key, 0, value)
    transaction.execute()
