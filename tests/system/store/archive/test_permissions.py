"""Who can read a directory of archives."""

import os

import pytest

from tests.support.processes import eventually, procfile_process

OLD = "tbl_0123456789abcdef0123.ndjson.gz"
SERVICE, STRANGER = 10001, 10002
as_root = pytest.mark.skipif(os.geteuid() != 0, reason="needs to give files to other users")


def mode(path):
    return path.stat().st_mode & 0o7777


def open_file(path):
    path.write_bytes(b"a log")
    path.chmod(0o644)
    return path


@pytest.fixture
def old(folder):
    """A file and its directory, as an earlier release left them."""
    folder.mkdir()
    folder.chmod(0o755)
    folder.parent.chmod(0o755)
    return open_file(folder / OLD)


@pytest.mark.parametrize("umask", [0, 0o022])
def test_a_new_directory_and_its_files_are_the_owners_alone(tables, vingtun, folder, umask):
    before = os.umask(umask)
    try:
        vingtun("archive", "--older-than", "0")
    finally:
        os.umask(before)
    assert (mode(folder), [mode(path) for path in folder.iterdir()]) == (0o700, [0o600] * 3)


def test_the_jobs_process_closes_earlier_ones_with_nothing_due(old, folder, redis):
    (folder / "lost+found").mkdir()
    draft = open_file(folder / f".{OLD}.0a1b2c3d.tmp")
    with procfile_process("jobs", redis.url, VINGTUN_ARCHIVE_URL=folder):
        eventually(lambda: mode(folder) == 0o700)
    assert (mode(old), mode(draft), mode(folder.parent)) == (0o600, 0o600, 0o755)


def test_in_a_shared_directory_only_the_archives_are_closed(old, folder, tables, vingtun):
    notes, elsewhere = open_file(folder / "notes.txt"), open_file(folder.parent / "elsewhere")
    (folder / OLD.replace("0", "f")).symlink_to(elsewhere)
    assert vingtun("archive", "--older-than", "0").exit_code == 0
    new = folder / f"{tables[0].id}.ndjson.gz"
    assert [mode(it) for it in (old, new, folder)] == [0o600, 0o600, 0o755]
    assert [mode(notes), mode(elsewhere)] == [0o644, 0o644]


def test_a_directory_for_everyone_stays_so(api, old, folder, vingtun):
    folder.chmod(0o1777)
    assert vingtun("archive").exit_code == 0
    assert (mode(old), mode(folder)) == (0o600, 0o1777)


@as_root
def test_another_users_archive_is_left_and_that_user_is_not_locked_out(api, old, folder, vingtun):
    os.chown(old, STRANGER, -1)
    assert vingtun("archive").exit_code == 0
    assert (mode(old), mode(folder)) == (0o644, 0o755)


@as_root
def test_what_root_archives_goes_to_the_directorys_owner(old, folder, tables, vingtun):
    os.chown(folder, SERVICE, -1)
    assert vingtun("archive", "--older-than", "0").exit_code == 0
    assert [(it.stat().st_uid, mode(it)) for it in folder.iterdir()] == [(SERVICE, 0o600)] * 4
    assert mode(folder) == 0o755
