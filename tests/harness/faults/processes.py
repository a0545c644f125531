"""The service's real processes and a durable Redis, started again whenever they die."""

import asyncio
import os
import secrets
import signal
import socket
import sys
from collections.abc import AsyncIterator, Sequence
from contextlib import ExitStack, asynccontextmanager
from pathlib import Path
from subprocess import PIPE, STDOUT

from service.cli.children import Child
from service.cli.stack import WORKERS
from service.settings import SetupError
from service.store.connection import answers, connect
from tests.harness.faults.relay import Relay
from tests.harness.faults.waiting import until

_DURABLE = ("--appendonly", "yes", "--appendfsync", "always", "--maxmemory-policy", "noeviction")
_GUNICORN = ("-m", "gunicorn", "--config", "python:service.gunicorn_config", "service.wsgi:app")
_SETTINGS = {
    # The receiver is on loopback.
    "VINGTUN_WEBHOOK_ALLOW_PRIVATE": "on",
    # Never reached, but requests are still counted in Redis.
    "VINGTUN_RATE_LIMIT": "1000000",
    # It is where a token would most likely leak.
    "VINGTUN_ACCESS_LOG": "on",
}


class Processes:
    def __init__(self, folder: Path, listener: socket.socket) -> None:
        self._folder, self._listener = folder, listener
        self._children: dict[str, Child] = {}
        self._killed: set[str] = set()
        self.port: int = listener.getsockname()[1]
        self.secret = secrets.token_hex(32)
        self.relay = Relay(folder / "redis.socket")
        # For the run's own use: no fault is aimed at what goes this way.
        self.redis_url = f"unix://{self.relay.redis_socket}"
        self.redis = connect(self.redis_url)
        self.deaths: list[str] = []

    async def start(self) -> None:
        listen = ("--port", "0", "--unixsocket", str(self.relay.redis_socket))
        files = ("--dir", str(self._folder), "--save", "")
        self._start("redis", ("redis-server", *listen, *files, *_DURABLE), self.redis_url)
        await until(lambda: answers(self.redis) or not self._children["redis"].alive)
        if not answers(self.redis):
            raise SetupError(f"Redis did not start: {self.output()['redis'].decode().strip()}")
        fd = self._listener.fileno()
        web = (sys.executable, *_GUNICORN, f"--bind=fd://{fd}")
        self._start("web", web, await self.relay.listen("web"), [fd])
        for name in WORKERS:
            self._start(
                name, (sys.executable, "-m", "workers", name), await self.relay.listen(name)
            )

    async def supervise(self) -> None:
        while True:
            await asyncio.sleep(0.5)
            for name, child in self._children.items():
                if name not in self._killed and not child.alive:
                    self.deaths.append(name)
                    child.start()

    async def kill(self, name: str, seconds: float) -> bool:
        """SIGKILL, and a new process some seconds later. False if there was none to kill."""
        child = self._children[name]
        if not child.alive:
            return False
        self._killed.add(name)
        # Its whole group, since Redis may have forked to rewrite its file.
        os.killpg(child.pid, signal.SIGKILL)
        died = await until(lambda: not child.alive)
        await asyncio.sleep(seconds)
        child.start()
        self._killed.remove(name)
        return died

    async def kill_web_worker(self, pid: int) -> bool:
        """gunicorn's master starts the next one."""
        if not self._is_web_worker(pid):
            return False
        os.kill(pid, signal.SIGKILL)
        return await until(lambda: not self._is_web_worker(pid))

    async def run_command(self, *arguments: str) -> tuple[int, bytes]:
        """The exit status and the output of a `vingtun` command."""
        program = (sys.executable, "-c", "from service.cli import main; main()", *arguments)
        env = self._environment(self.redis_url)
        command = await asyncio.create_subprocess_exec(
            *program, env=env, stdout=PIPE, stderr=STDOUT
        )
        try:
            said, _ = await command.communicate()
            return await command.wait(), said
        finally:
            if command.returncode is None:
                command.kill()

    def output(self) -> dict[str, bytes]:
        return {path.stem: path.read_bytes() for path in self._folder.glob("*.out")}

    async def stop(self) -> None:
        """The relay must go on meanwhile, since workers say goodbye to Redis."""
        redis = [child for name, child in self._children.items() if name == "redis"]
        others = [child for name, child in self._children.items() if name != "redis"]
        for children in (others, redis):
            for child in children:
                child.ask_to_stop()
            await asyncio.gather(*(asyncio.to_thread(child.wait_for_stop) for child in children))
        self.relay.close()

    def _is_web_worker(self, pid: int) -> bool:
        try:
            return os.getpgid(pid) == self._children["web"].pid
        except ProcessLookupError:
            return False

    def _start(self, name: str, command: Sequence[str], url: str, fds: Sequence[int] = ()) -> None:
        kept = ("sh", "-c", 'exec "$@" >>"$0" 2>&1', str(self._folder / f"{name}.out"), *command)
        self._children[name] = Child(name, kept, self._environment(url), fds)

    def _environment(self, redis_url: str) -> dict[str, str]:
        """None of the caller's own settings, which could name a Redis that matters."""
        env = {name: it for name, it in os.environ.items() if not name.startswith("VINGTUN_")}
        path = os.pathsep.join((os.path.dirname(sys.executable), env.get("PATH", "")))
        ours = {"PATH": path, "REDIS_URL": redis_url, "VINGTUN_SECRET_KEY": self.secret}
        return env | _SETTINGS | ours


@asynccontextmanager
async def running_processes(folder: Path) -> AsyncIterator[Processes]:
    with socket.create_server(("127.0.0.1", 0), backlog=2048) as listener:
        processes = Processes(folder, listener)
        try:
            await processes.start()
            with ExitStack() as cleanup:
                cleanup.callback(asyncio.create_task(processes.supervise()).cancel)
                yield processes
        finally:
            await processes.stop()
