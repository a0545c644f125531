"""Clients generated from openapi.yaml each play a round that the verifier calls protected."""

import re
import shutil
import sys

from tests.support.commands import run
from tests.support.processes import procfile_process
from tests.support.programs import program
from tests.support.spec import ROOT

EXAMPLES = ROOT / "docs/examples"
A_ROUND = r"(seat [12]: \w+, [-+]?\d+\n){2,}(vingtun verify .+\n)+"
VERIFY = r"vingtun verify \S+ --key \S+ --receipt \S+ --player (\w+) --strict"
BOTH_GAMES = """
import sys
from vingtun_api import AuthenticatedClient, models as m
from vingtun_api.api.tables import create_table

def options_of(*wanted):
    client = AuthenticatedClient(*sys.argv[1:])
    return create_table.sync(client=client, body=m.NewTable(*wanted)).table.options

private = options_of(m.NewTableGame.ROTATING_BANK)
casino = options_of(m.NewTableGame.PERMANENT_BANK, m.PermanentBankOptions(decks=2))
print(type(private).__name__, private.bonus)
print(type(casino).__name__, casino.decks)
"""


def test_python(apis, tmp_path):
    flags = ("--meta", "none", "--output-path", "vingtun_api", "--fail-on-warning")
    run("openapi-python-client", "generate", "--path", ROOT / "openapi.yaml", *flags, cwd=tmp_path)
    program = shutil.copy(EXAMPLES / "play.py", tmp_path)
    output = run(sys.executable, program, *connection(apis), cwd=tmp_path)
    assert re.fullmatch(r"(seat [12]: \w+, [-+]\d+\n){2}", output)
    options = run(sys.executable, "-c", BOTH_GAMES, *connection(apis), cwd=tmp_path)
    assert options == "FullRotatingBankOptions always\nFullPermanentBankOptions 2\n"


def test_typescript(apis, durable_redis, tmp_path):
    run(program("npm"), "run", "build", cwd=EXAMPLES)
    with procfile_process("timekeeper", durable_redis.url):
        output = run("node", EXAMPLES / "generated/play.js", *connection(apis), cwd=tmp_path)
    assert protected_players(output, tmp_path) == ["you"]


def protected_players(output, folder):
    """Run each command that an example printed."""
    assert re.fullmatch(A_ROUND, output)
    commands = list(re.finditer(VERIFY, output))
    for command in commands:
        report = run(*command[0].split(), cwd=folder)
        assert f"{command[1]} played 1 round: 1 protected, 0 marks." in report
        assert re.search(r"Receipts matched: +1\n +Signature: +pinned", report)
    return [command[1] for command in commands]


def connection(apis):
    return apis[0].target, apis[0].key
