"""A restored copy of the private Redis's folder has its packs retired. A moved one has not."""

import shutil
import subprocess
from contextlib import contextmanager

import pytest

from service.api.app import create_app
from service.cli.private_redis import private_redis, running_private_redis
from service.settings import Settings
from service.wiring import Service
from tests.support.api import Api
from tests.support.processes import PATH
from tests.support.services import api_of


def settings_of(folder):
    return Settings.from_env({"VINGTUN_DATA_DIR": str(folder), "VINGTUN_ACCESS_LOG": "off"})


@contextmanager
def service_in(folder):
    with private_redis(settings_of(folder)) as (settings, _):
        yield Service(settings)


@pytest.fixture
def data(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", PATH)
    return tmp_path / "data"


@pytest.fixture
def table(data):
    with service_in(data) as service:
        return api_of(service).dealt("T 8", "T 9")


def is_voided(table, folder):
    """Whether the round in hand is void after a move."""
    with service_in(folder) as service:
        table = table.via(Api(create_app(service), table.api.key))
        status = table.act(2, "stake", amount=10).status
        added = {event["type"] for event in table.events()}
    voided = "round_voided" in added
    assert (status, "pack_retired" in added or not voided) == (409 if voided else 200, True)
    return voided


def copy(source, target):
    subprocess.run(("cp", "-Rp", f"{source}/.", target), check=True)


@pytest.mark.parametrize("restore", ["elsewhere", "in its place", "over it", "but for the marker"])
def test_a_restored_copy_has_its_round_voided(table, data, tmp_path, restore):
    copy(data, backup := tmp_path / "backup")
    assert not is_voided(table, data)
    if restore == "in its place":
        shutil.rmtree(data)
        backup.rename(data)
    elif restore == "but for the marker":
        (backup / "redis/marker").unlink()
    if restore in ("over it", "but for the marker"):
        copy(backup, data)
    assert is_voided(table, backup if restore == "elsewhere" else data)


def test_a_copy_is_a_loss_only_once(table, data, tmp_path):
    copy(data, backup := tmp_path / "backup")
    with service_in(backup) as service:
        later = api_of(service).dealt("T 8", "T 9")
    assert (is_voided(later, backup), is_voided(table, backup)) == (False, True)


def test_a_moved_folder_voids_nothing(table, data, tmp_path):
    assert not is_voided(table, data.rename(tmp_path / "moved"))


def test_a_command_on_a_copy_does_not_use_the_originals_redis(data, tmp_path):
    with service_in(data):
        pass
    copy(data, backup := tmp_path / "backup")
    with service_in(data):
        assert running_private_redis(settings_of(backup)) is None
        assert running_private_redis(settings_of(data))
