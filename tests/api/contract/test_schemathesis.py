"""Generated requests, valid and not, with real credentials at live tables."""

import subprocess

import pytest

from service.auth.api_keys import create_public_key
from tests.support.api import Api
from tests.support.processes import clean_env, procfile_process, web_server
from tests.support.rooms import Player, occupancy, put_room
from tests.support.spec import ROOT

CHECKS = (
    "not_a_server_error,status_code_conformance,content_type_conformance,"
    "response_headers_conformance,response_schema_conformance"
)
# No name is looked up with private addresses allowed, and no jobs process runs to deliver.
SETTINGS = {"VINGTUN_RATE_LIMIT": "off", "VINGTUN_WEBHOOK_ALLOW_PRIVATE": "on"}
CONFIG = """
headers = {{ Authorization = "Bearer {usual}" }}

[parameters]
"path.table_id" = "{table}"
"path.player_id" = "p1"
"path.webhook_id" = "{webhook}"
"path.audit_id" = "{audit}"
"path.round" = 1
"path.name" = "main"
"query.wait" = 0
"query.min_seq" = 1

# An open table's stream never ends.
[[operations]]
include-operation-id = "stream_events"
parameters = {{ "path.table_id" = "{closed}" }}

# The room that is joined stays as it is.
[[operations]]
include-operation-id = ["put_room", "delete_room"]
parameters = {{ "path.name" = "spare" }}

[[operations]]
include-operation-id = "create_guest"
headers = {{ Authorization = "Bearer {public_key}" }}

[[operations]]
include-path-regex = "{of_players}"
headers = {{ Authorization = "Bearer {player}" }}
"""
CSV = {"Accept": "text/csv"}
OF_PLAYERS = "^/v1/(rooms/.*/seats|leaderboard|players/[^/]*(/wallet|/wallet/entries|/statement)?)$"


@pytest.mark.parametrize(
    ("credential", "phases"),
    [("operator key", "examples,coverage,fuzzing"), ("tokens", "examples,fuzzing")],
)
def test_no_request_gets_a_500_or_an_answer_off_the_spec(
    api, service, redis, tmp_path, credential, phases
):
    with web_server(redis.url, **SETTINGS) as (url, _), procfile_process("projector", redis.url):
        remote = Api(url, api.key)
        table, closed = remote.dealt("T 9", "A 8", "T 7"), remote.dealt("T 9", "T 8")
        table.play("2 stake 10, 3 stake 10, 1 pass, 2 stand, 3 stand, 1 stand, 1 deal")
        closed.play("2 stake 10, 1 pass, 2 stand, 1 stand").order("close").ok()
        webhook = remote.post("/v1/webhooks", {"url": "http://127.0.0.1/"}).ok()["id"]
        audit = remote.post("/v1/audits", {"table_id": closed.id}).ok()["id"]
        service.audits.run(audit)
        by_key, player = credential == "operator key", Player.new(api, "p1")
        # The players whom a key's requests make up have no chips.
        put_room(api, options={"wallet": not by_key}).ok()
        config = CONFIG.format(
            table=table.id,
            closed=closed.id,
            webhook=webhook,
            audit=audit,
            of_players=OF_PLAYERS,
            usual=api.key if by_key else table.tokens[2],
            player=api.key if by_key else player.token,
            public_key=create_public_key(service.apps, "test", False, 77, max_guests=1000),
        )
        (tmp_path / "schemathesis.toml").write_text(config)
        command = (
            *("schemathesis", "run", ROOT / "openapi.yaml", "--url", url, "--checks", CHECKS),
            *("--phases", phases),
            *("--seed", "1", "--max-examples", "12", "--suppress-health-check", "all"),
            *(() if by_key else ("--include-path-regex", f"table_id|guests|{OF_PLAYERS}")),
        )
        env = clean_env(no_proxy="127.0.0.1")
        result = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)
        assert result.returncode == 0, result.stdout + result.stderr
        assert len(remote.get(f"{table.path}/log").text.splitlines()) > 60
        assert occupancy(api)[1] > 0
        assert ",77,77,adjustment,guest_chips," in api.get("/v1/wallets/entries", headers=CSV).text
