"""`vingtun retire-packs` and `vingtun reseal`."""

import pytest
from click.testing import CliRunner

from service.audit.verify import verify
from service.cli.packs import reseal, retire_packs
from service.cli.secret import replace_secret
from tests.support.commands import vingtun
from tests.support.processes import SECRET
from tests.support.services import after_rotation, api_of, new_service

NEW_SECRET = {"VINGTUN_SECRET_KEY": "quite-another-long-secret"}
ROUND = "2 stake 10, 1 pass, 2 stand, 1 stand"


@pytest.fixture
def run(redis):
    def invoke(command, *arguments, **settings):
        env = {"REDIS_URL": redis.url, "VINGTUN_SECRET_KEY": SECRET, **settings}
        result = CliRunner().invoke(command, arguments, env=env, catch_exceptions=False)
        return result.exit_code, result.stdout

    return invoke


def shuffles(table, kind):
    return [event["data"]["shuffle"] for event in table.events(kind=kind)]


def audit(table):
    table.order("close").ok()
    table.order("void_round")
    return verify(table.get("/log").text.encode().splitlines())


def test_every_live_pack_is_retired_and_play_goes_on_with_new_ones(api, run):
    in_round = api.dealt("T 9", "T 8").play("2 stake 10")
    resting = api.dealt("T 9", "T 8").play(ROUND)
    uncut = api.table(2).play("1 start")
    casino = api.table(
        0, "permanent_bank", auto_cut=True, stacked_packs=[["2C", "3C", "4C", "5C", "6C"]]
    )
    casino.seat(buy_in=100)
    casino.play("1 start, 1 stake 10")
    unstarted = api.table(2)
    tables = (in_round, resting, uncut, casino)
    live = [shuffles(table, "shuffle_committed") for table in tables]
    balances = [seat["balance"] for seat in resting.view()["seats"]]

    code, output = run(retire_packs)
    assert (code, output.splitlines()[-1]) == (0, "Packs retired: 4.")
    assert f"{in_round.id}: Retired, and round 1 voided." in output
    assert [shuffles(table, "shuffle_revealed") for table in tables] == live
    assert [seat["balance"] for seat in resting.view()["seats"]] == balances
    assert unstarted.order("retire_pack").problem == (409, "illegal_action")
    assert all(table.view()["waiting_on"] or table.view()["next_round_at"] for table in tables)

    assert resting.play("1 deal").events(kind="card_dealt")[-1]["data"]["shuffle"] == 3
    reports = [audit(table) for table in tables]
    assert {report.verdict for report in reports} == {"sound"}
    assert [report.discarded_shuffles.first for report in reports[:3]] == [[], [2], [1]]


def test_a_dry_run_changes_nothing_and_an_app_can_be_chosen(api, service, run):
    ours, theirs = (it.dealt("T 9", "T 8") for it in (api, api_of(service, "other")))
    before = ours.events(), theirs.events()
    assert run(retire_packs, "--dry-run")[1].endswith("Packs would be retired: 2.\n")
    assert (ours.events(), theirs.events()) == before
    assert run(retire_packs, "--app", "other")[1].startswith(theirs.id)
    assert (ours.events() == before[0], theirs.events() == before[1]) == (True, False)


def test_an_app_that_does_not_exist_is_an_error(api, redis):
    refused = vingtun(
        "retire-packs", "--app", "tset", REDIS_URL=redis.url, VINGTUN_SECRET_KEY=SECRET
    )
    assert (refused.returncode, "There is no app 'tset'" in refused.stderr) == (2, True)


def test_a_seat_cannot_retire_the_pack(api):
    table = api.dealt("T 9", "T 8")
    assert table.post("/actions", {"type": "retire_pack"}, 1).status == 403


@pytest.mark.parametrize("command", [retire_packs, reseal])
def test_a_pack_under_a_missing_secret_is_named_and_the_others_are_done(api, redis, run, command):
    sealed_off = api.dealt("T 9", "T 8")
    older = {"VINGTUN_SECRET_KEY": "an-older-secret-still-held"}
    fine = api_of(after_rotation(redis.url, older["VINGTUN_SECRET_KEY"])).dealt("T 9", "T 8")
    code, output = run(command, **NEW_SECRET, VINGTUN_OLD_SECRET_KEYS=older["VINGTUN_SECRET_KEY"])
    assert (code, output.endswith(": 1. Failed: 1.\n")) == (1, True)
    assert f"{sealed_off.id}: Its pack was sealed under a secret" in output
    assert fine.id in output


def test_after_a_reseal_the_old_secret_can_go(api, redis, run):
    table = api.dealt("T 9", "A 8")
    rotating = NEW_SECRET | {"VINGTUN_OLD_SECRET_KEYS": SECRET}
    table = table.via(api_of(after_rotation(redis.url, NEW_SECRET["VINGTUN_SECRET_KEY"])))
    token = table.post("/players/p2/token").ok()["token"]
    assert table.get("", token).status == 503
    assert run(reseal, **rotating)[1].endswith("Tables sealed again: 1.\n")
    assert run(reseal, **rotating) == (0, "Tables sealed again: 0.\n")
    assert table.view(token)["seats"][1]["hands"][0]["cards"] == ["AC"]
    assert audit(table).verdict == "sound"


def test_the_steps_after_a_leak_end_old_tokens_and_packs_and_let_play_go_on(api, redis, run):
    table = api.dealt("T 9", "A 8").via(api_of(new_service(redis.url, **NEW_SECRET)))
    [leaked_key] = api.get("/v1/signing-keys").ok()["keys"]
    code, output = run(replace_secret, "--yes", **NEW_SECRET, VINGTUN_OLD_SECRET_KEYS=SECRET)
    assert (code, output.endswith("Packs retired: 1.\n")) == (0, True)
    assert leaked_key not in table.api.get("/v1/signing-keys").ok()["keys"]
    assert {table.get("", who).status for who in (1, table.watch_token)} == {401}
    # The process that still runs on the leaked secret has stopped by itself.
    assert "withdrawn" in api.get(table.path, table.tokens[1]).json["detail"]
    for seat in (1, 2):
        table.tokens[seat] = table.post(f"/players/p{seat}/token").ok()["token"]
    watch_token = table.get("/watch_token").ok()["watch_token"]
    assert table.play("1 deal").view(watch_token)["round"] == 2
    assert audit(table).verdict == "sound"


def test_only_the_apps_operator_is_given_a_watch_token(api, service):
    table = api.table(1)
    others = (
        1,
        table.watch_token,
        api_of(service, role="auditor").key,
        api_of(service, "other").key,
    )
    assert [table.get("/watch_token", who).status for who in others] == [403, 403, 403, 404]
    assert table.get("/watch_token").ok() == {"watch_token": table.watch_token}
