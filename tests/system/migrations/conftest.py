import shutil
from functools import cache

import pytest

from tests.golden.recordings import HERE, restored
from tests.support.releases import extract, in_history
from tests.system.migrations.old_store import OldStore


@pytest.fixture
def old_store(redis, wind, tmp_path):
    """Loads the recording of a release."""

    def load(name="83e4400-migrated"):
        # A copy, since it is also the archive.
        folder = shutil.copytree(HERE / name / "in-flight", tmp_path / name, dirs_exist_ok=True)
        return OldStore(redis, folder, restored(folder, redis, wind))

    return load


@pytest.fixture(scope="session")
def release(tmp_path_factory):
    """Gives a commit's code."""

    @cache
    def of(commit):
        if not in_history(commit):
            pytest.skip(f"needs commit {commit} in the git history")
        return extract(commit, tmp_path_factory.mktemp(commit))

    return of
