"""The README's walk-through, run as it is written."""

import re
import subprocess

from tests.support.commands import vingtun_up
from tests.support.processes import clean_env, free_port
from tests.support.spec import ROOT

README = (ROOT / "README.md").read_text()


def blocks(language):
    return re.findall(rf"^```{language}\n(.*?)^```", README, re.DOTALL | re.MULTILINE)


def test_the_walk_through_prints_what_it_says(tmp_path):
    port = free_port()
    with vingtun_up(VINGTUN_DATA_DIR=tmp_path / "data", PORT=port) as (_, welcome):
        export = re.search(r"export KEY=\S+", welcome)[0]
        script = "\n".join((export, *blocks("bash"))).replace(":8000", f":{port}")
        script = script.replace(".venv/bin/", "")
        result = subprocess.run(
            ("bash", "-euo", "pipefail", "-c", script),
            env=clean_env(no_proxy="127.0.0.1"),
            cwd=tmp_path,
            capture_output=True,
            text=True,
        )
    assert (result.returncode, result.stderr) == (0, "")
    assert '"code"' not in result.stdout
    assert len(blocks("text")) >= 2
    for printed in blocks("text"):
        assert printed in result.stdout
