"""The JavaScript library in Node, against a real service. The cases are in js/*.test.js."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from service import __version__
from tests.support.api import Api
from tests.support.commands import run
from tests.support.processes import clean_env, eventually, running
from tests.support.programs import npm_package, program
from tests.support.rooms import put_room
from tests.support.spec import ROOT

CASES = Path(__file__).parent / "js"
LIBRARY = ROOT / "clients/js"


@pytest.mark.parametrize("file", sorted(it.name for it in CASES.glob("*.test.js")))
def test_in_node(deployment, tmp_path, file):
    npm_package("ws")
    env = clean_env(XDG_STATE_HOME=tmp_path, **deployment)
    command = (program("node"), "--test-reporter=spec", CASES / file)
    result = subprocess.run(command, env=env, capture_output=True, text=True, timeout=240)
    print(re.sub(r".*\[Object\].*\n", "", result.stdout), result.stderr)
    assert result.returncode == 0
    assert re.search(r"pass [1-9]", result.stdout)


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """A folder that has installed the packed library."""
    folder = tmp_path_factory.mktemp("project")
    (folder / "package.json").write_text('{"type": "module"}')
    packed = run(program("npm"), "pack", "--silent", LIBRARY, cwd=folder).strip()
    assert packed == f"vingtun-{__version__}.tgz"
    run("npm", "install", "--offline", "--no-audit", packed, cwd=folder)
    return folder


def test_the_readmes_example_plays_protected_rounds_and_a_second_run_is_the_same_guest(
    deployment, project, tmp_path
):
    api = Api(deployment["URL"], deployment["KEY"])
    options = {"auto_cut": False, "next_round_seconds": 0, "insurance": False, "round_down": True}
    put_room(api, "casino", options).ok()
    example = re.search(r"```js\n(.*?)```", (LIBRARY / "README.md").read_text(), re.DOTALL)[1]
    assert example in (ROOT / "README.md").read_text()
    given = f"const [url, publicKey] = {json.dumps([api.target, deployment['PUBLIC_KEY']])};"
    report = "console.log(JSON.stringify(await seat.verify()));"
    (project / "play.js").write_text("\n".join((given, example, report)))

    def at_table():
        seated = [it for it in api.get("/v1/tables").ok()["tables"] if it["room"] == "casino"]
        views = [api.get(f"/v1/tables/{it['id']}").ok() for it in seated]
        return next((view for view in views if view["seats"] and view["round"] > 2), None)

    reports = []
    for _ in range(2):
        env = clean_env(XDG_STATE_HOME=tmp_path)
        with running(("node", "play.js"), cwd=project, env=env, stdout=subprocess.PIPE) as node:
            api.post(f"/v1/tables/{eventually(at_table)['id']}/actions", {"type": "close"}).ok()
            reports.append(json.load(node.stdout))
            assert node.wait(30) == 0
    for each in reports:
        assert (each["verdict"], each["player_id"]) == ("sound", reports[0]["player_id"])
        assert each["rounds_protected"] == each["rounds_played"] >= 2
    modes = {oct(path.stat().st_mode)[-3:] for path in (tmp_path / "vingtun").glob("**/*")}
    assert modes == {"600", "700"}


def test_a_strict_typescript_user_of_the_package_type_checks(project):
    shutil.copy(CASES / "user.ts", project)
    tsc = npm_package("typescript") / "bin/tsc"
    flags = ("--strict", "--noEmit", "--module", "nodenext", "--target", "es2022")
    run("node", tsc, *flags, "--skipDefaultLibCheck", "user.ts", cwd=project)


def test_it_installs_from_a_path(tmp_path):
    run(program("npm"), "install", "--offline", "--no-audit", LIBRARY, cwd=tmp_path)
    script = "import('vingtun').then((it) => console.log(Object.keys(it).join(' ')))"
    declared = re.findall(r"export (?:class|function) (\w+)", (LIBRARY / "types.d.ts").read_text())
    assert run("node", "-e", script, cwd=tmp_path).split() == sorted(declared)


def test_it_is_served_to_any_origin_though_the_page_is_off(deployment):
    api = Api(deployment["URL"], "")
    served = api.get("/sdk/vingtun.js", "", headers={"Origin": "null"})
    assert served.text == (LIBRARY / "vingtun.js").read_text()
    assert served.headers["Access-Control-Allow-Origin"] == "*"
    assert served.headers["Content-Type"].startswith("text/javascript")
    assert [api.get(path, "").status for path in ("/", "/sdk/package.json")] == [404, 404]
