"""docs/backup.md, run as it is written."""

import os
import re
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path
from textwrap import dedent

import pytest

from service.api.app import create_app
from service.store.connection import answers, connect
from tests.support.api import Api
from tests.support.casino import shoe
from tests.support.processes import (
    DURABLE,
    PATH,
    SECRET,
    clean_env,
    eventually,
    free_port,
    running,
)
from tests.support.programs import program
from tests.support.rooms import (
    PAST_GRACE,
    Killed,
    Player,
    audited,
    die_at,
    occupancy,
    put_room,
    work,
)
from tests.support.services import api_of, new_service, project
from tests.support.spec import ROOT

PAGE = (ROOT / "docs/backup.md").read_text()
BACK_UP, PUT_BACK, RETIRE, CHECK = map(dedent, re.findall(r"```bash\n(.*?) *```", PAGE, re.DOTALL))


def shell(script, folder, **settings):
    # Redis's other programs are beside the server, of which the PATH may have only a link.
    path = f"{Path(program('redis-server')).resolve().parent}{os.pathsep}{PATH}"
    command, env = ("bash", "-euo", "pipefail", "-c", script), clean_env(PATH=path, **settings)
    return subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)


def output_of(script, folder, **settings):
    result = shell(script, folder, **settings)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@contextmanager
def redis_in(folder):
    port = free_port()
    listen = ("--bind", "127.0.0.1", "--port", str(port), "--requirepass", "for-tests")
    # Redis would wait five seconds for other readers of the snapshot.
    files = ("--dir", folder, "--save", "", "--repl-diskless-sync-delay", "0")
    url = f"redis://default:for-tests@127.0.0.1:{port}"
    with running((program("redis-server"), *listen, *files, *DURABLE)):
        eventually(lambda: answers(connect(url)))
        yield url


@pytest.fixture(scope="module")
def backup(tmp_path_factory):
    """The folder that it is in, a table in the middle of a round, and that table's events."""
    folder = tmp_path_factory.mktemp("backup")
    with redis_in(tmp_path_factory.mktemp("redis")) as url:
        table = api_of(new_service(url)).table(2, auto_cut=True)
        table.play("1 start").play(f"{table.view()['waiting_on'][0]['seat']} deal")
        events = table.events()
        output_of(BACK_UP, folder, REDIS_URL=url, VINGTUN_SECRET_KEY=SECRET)
    return folder, table, events


def test_a_restored_table_is_whole_gets_a_new_pack_and_stays_durable(backup, tmp_path):
    folder, table, events = backup
    output_of(PUT_BACK, folder, REDIS_DIR=tmp_path)
    with redis_in(tmp_path) as url:
        assert "Packs retired: 1." in output_of(RETIRE, folder, REDIS_URL=url)
        project(connect(url))
        checked = output_of(CHECK, folder, REDIS_URL=url, VINGTUN_SECRET_KEY=SECRET)
        assert "1 compared, 0 differ" in checked
    with redis_in(tmp_path) as url:
        api = api_of(new_service(url))
        api.key = table.api.key
        restored = table.via(api).events()
    assert restored[: len(events)] == events
    added = {event["type"] for event in restored[len(events) :]}
    assert {"round_voided", "pack_retired"} <= added


def test_a_restored_snapshot_has_its_packs_retired_with_no_command(backup, tmp_path):
    folder, table, events = backup
    output_of(PUT_BACK, folder, REDIS_DIR=tmp_path)
    with redis_in(tmp_path) as url:
        table = table.via(Api(create_app(new_service(url)), table.api.key))
        staking = table.view()["waiting_on"][0]["seat"]
        assert table.act(staking, "stake", amount=10).status == 409
        added = [event["type"] for event in table.events()[len(events) :]]
    assert ("round_voided" in added, "pack_retired" in added, "card_dealt" in added) == (
        True,
        True,
        False,
    )


def test_a_restore_keeps_every_chip_of_wallets_that_were_caught_half_way(
    tmp_path, tmp_path_factory, monkeypatch, wind
):
    with redis_in(tmp_path_factory.mktemp("redis")) as url:
        service = new_service(url)
        api = api_of(service)
        put_room(api, options={"stacked_packs": [shoe("T 9 T 8")]}).ok()
        staking, leaving, joining = players = [Player.new(api, it) for it in ("a", "b", "c")]
        table = staking.sit().play("1 start, 1 stake 10")
        leaving.sit().act("me", "leave").ok()
        die_at(monkeypatch, service.writer, "execute")
        with pytest.raises(Killed):
            joining.join()
        output_of(BACK_UP, tmp_path, REDIS_URL=url, VINGTUN_SECRET_KEY=SECRET)
    output_of(PUT_BACK, tmp_path, REDIS_DIR=tmp_path)
    with redis_in(tmp_path) as url:
        output_of(RETIRE, tmp_path, REDIS_URL=url)
        service = new_service(url)
        api.target = create_app(service)
        wind(PAST_GRACE)
        work(service)
        assert [it.entries()[2:] for it in players] == [[], [("cash_out", 100)], [("refund", 100)]]
        seat = staking.join(resume_only=True).ok()
        assert (seat["table_id"], seat["table"]["seats"][0]["balance"]) == (table.id, 100)
        assert (occupancy(api), audited(api, service)["wallets"]["mismatches"]) == ((1, 1), 0)


def test_a_snapshot_that_is_only_copied_in_is_ignored_and_a_restore_overwrites_nothing(
    backup, tmp_path
):
    folder, *_ = backup
    shutil.copy(folder / "vingtun.rdb", tmp_path / "dump.rdb")
    with redis_in(tmp_path) as url:
        assert connect(url).dbsize() == 0
    before = {file: file.read_bytes() for file in tmp_path.glob("appendonlydir/*")}
    assert shell(PUT_BACK, folder, REDIS_DIR=tmp_path).returncode == 1
    assert {file: file.read_bytes() for file in tmp_path.glob("appendonlydir/*")} == before


def test_a_backup_that_fails_says_so_and_keeps_the_last_one(backup, tmp_path):
    folder = shutil.copytree(backup[0], tmp_path / "backup")
    before = {file: file.read_bytes() for file in folder.iterdir()}
    with redis_in(tmp_path) as url:
        wrong_password = {"REDIS_URL": url.replace("for-tests", "no"), "VINGTUN_SECRET_KEY": "new"}
        for settings in (wrong_password, {"REDIS_URL": url}):
            assert shell(f"set +e\n{BACK_UP}", folder, **settings).returncode
            assert {file: file.read_bytes() for file in before} == before


def test_the_snapshot_for_containers_can_be_restored(tmp_path):
    [snapshot] = set(re.findall(r"exec (?:-T redis|vingtun-redis-0 --) (.*?)`", PAGE))
    with redis_in(tmp_path) as url:
        connect(url).set("kept", 1)
        local = snapshot.replace("redis-cli", 'redis-cli -u "$REDIS_URL"')
        output_of(local, tmp_path, REDIS_URL=url)
    shutil.rmtree(tmp_path / "appendonlydir")
    output_of(PUT_BACK, tmp_path, REDIS_DIR=tmp_path)
    with redis_in(tmp_path) as url:
        assert connect(url).get("kept") == b"1"


@pytest.mark.parametrize("step", [RETIRE, CHECK], ids=["retire", "check"])
def test_a_step_without_redis_url_is_no_success_on_an_empty_redis(backup, tmp_path, step):
    result = shell(step, backup[0], VINGTUN_DATA_DIR=tmp_path)
    assert (result.returncode, "REDIS_URL is not set" in result.stderr) == (1, True)


def test_resealing_needs_more_than_the_private_redis_s_own_secret(tmp_path):
    output_of("vingtun keys create --app first", tmp_path, VINGTUN_DATA_DIR=tmp_path)
    result = shell("vingtun reseal", tmp_path, VINGTUN_DATA_DIR=tmp_path)
    assert (result.returncode, "only one secret" in result.stderr) == (1, True)
    output_of("vingtun reseal", tmp_path, VINGTUN_DATA_DIR=tmp_path, VINGTUN_SECRET_KEY=SECRET)
