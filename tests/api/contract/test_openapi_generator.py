"""OpenAPI Generator's clients each play a round, keep every option, and manage webhooks."""

import json
import shutil
import sys
from importlib.resources import files
from pathlib import Path

import pytest

from tests.support.api import Api
from tests.support.commands import run
from tests.support.processes import web_server
from tests.support.programs import npm_package, program
from tests.support.services import new_key
from tests.support.spec import ROOT

PROGRAMS = Path(__file__).parent / "openapi_generator"
# For so short a run, optimising and collecting in parallel cost more than they save.
JVM = ("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xmn256m", "-Dlog.level=warn")
CODE_ONLY = dict.fromkeys(("apiDocs", "apiTests", "modelDocs", "modelTests"), "false")


@pytest.fixture(scope="module")
def clients(tmp_path_factory):
    """A folder with both, made in one start of the JVM."""
    folder, jar = tmp_path_factory.mktemp("clients"), files("openapi_generator_cli")
    common = {"inputSpec": str(ROOT / "openapi.yaml"), "globalProperties": CODE_ONLY}
    for name in ("python", "typescript-fetch"):
        config = common | {"generatorName": name, "outputDir": name}
        (folder / f"for-{name}.json").write_text(json.dumps(config))
    batch = ("batch", "--fail-fast", "--threads", "1", *folder.glob("*.json"))
    run(program("java"), *JVM, "-jar", jar / "openapi-generator.jar", *batch, cwd=folder)
    return folder


@pytest.fixture(scope="module")
def api(durable_redis):
    key = new_key(durable_redis.client, "test", "operator", sandbox=False)
    with web_server(durable_redis.url, VINGTUN_WEBHOOK_ALLOW_PRIVATE="on") as (url, _):
        yield Api(url, key)


def test_python(clients, api):
    play = shutil.copy(PROGRAMS / "play.py", clients / "python")
    check(api, json.loads(run(sys.executable, play, api.target, api.key, cwd=clients)))


def test_typescript_fetch(clients, api):
    # The native compiler takes a sixth of the time.
    node, tsc = program("node"), npm_package("@typescript/native-preview") / "bin/tsgo"
    play = shutil.copy(PROGRAMS / "play.ts", clients)
    flags = (
        "--strict",
        "--skipLibCheck",
        "--singleThreaded",
        "--module",
        "commonjs",
        "--target",
        "es2020",
    )
    run(node, tsc, *flags, play, cwd=clients)
    check(api, json.loads(run(node, "play.js", api.target, api.key, cwd=clients)))


def check(api, read):
    """Hold what a client read to the service's own answers."""
    path = f"/v1/tables/{read['casino']['id']}"
    rooms = {room["name"]: room for room in api.get("/v1/rooms").ok()["rooms"]}
    casino, room = api.get(path).ok()["options"], rooms[read["room"]["name"]]["options"]
    private = api.get(f"/v1/tables/{read['private']['id']}").ok()["options"]
    assert (casino["decks"], room["decks"], private["bonus"]) == (2, 2, "never")
    for name, options in {"casino": casino, "room": room, "private": private}.items():
        assert options["decision_seconds"] == 30
        # The Python client writes null for an option that is off.
        assert read[name]["options"] == dict.fromkeys(read[name]["options"]) | options

    assert read["events"] == [each["type"] for each in api.get(f"{path}/events").ok()["events"]]
    assert {"hand_settled", "round_ended", "table_closed"} <= set(read["events"])
    assert read["log"] == api.get(f"{path}/log").text
    assert read["webhooks"]["listed"] == [read["webhooks"]["made"]]
    assert api.get("/v1/webhooks").ok()["webhooks"] == []
