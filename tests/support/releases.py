"""A release's code, taken from git, and the commands that run it with this Python."""

import compileall
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from service.settings import SetupError

FIRST_RELEASE, SECOND_RELEASE = "a4b52b7", "83e4400"
ROOT = Path(__file__).resolve().parents[2]


class Release(NamedTuple):
    name: str
    folder: Path

    def python(self, *arguments: str) -> tuple[str, ...]:
        """A command line that imports this release, whatever is installed or is in the way."""
        return ("env", f"PYTHONPATH={self.folder}", sys.executable, "-P", *arguments)

    def vingtun(self, *arguments: str) -> tuple[str, ...]:
        return self.python("-c", "from service.cli import main; main()", *arguments)

    def web(self, bind: str) -> tuple[str, ...]:
        config = ("--config", "python:service.gunicorn_config", "--chdir", str(self.folder))
        return self.python("-m", "gunicorn", *config, f"--bind={bind}", "service.wsgi:app")

    def worker(self, name: str) -> tuple[str, ...]:
        return self.python("-m", "workers", name)


def in_history(commit: str) -> bool:
    """Whether git has the commit. A shallow clone or an exported tree may not."""
    asked = ("git", "cat-file", "-e", "--end-of-options", f"{commit}^{{commit}}")
    return (ROOT / ".git").exists() and not _run(asked).returncode


def extract(commit: str, folder: Path) -> Release:
    """Unpack a commit's code into `folder`, and make sure that it is what gets imported."""
    if not in_history(commit):
        raise SetupError(f"The git history of this checkout has no commit {commit}.")
    folder.mkdir(exist_ok=True)
    packed = _run(("git", "archive", commit, "service", "workers"), check=True).stdout
    subprocess.run(("tar", "-x", "-C", folder), input=packed, check=True)
    # Where PYTHONDONTWRITEBYTECODE is set, each of its processes would compile it again.
    compileall.compile_dir(folder, quiet=1)
    release = Release(commit, folder)
    found = _run(release.python("-c", "import service; print(service.__file__)"), check=True)
    if not Path(found.stdout.decode().strip()).is_relative_to(folder):
        raise SetupError(f"Python imports another `service` than that of {commit}.")
    return release


def _run(command: tuple[str, ...], check: bool = False) -> subprocess.CompletedProcess[bytes]:
    return subprocess.run(command, cwd=ROOT, capture_output=True, check=check)
