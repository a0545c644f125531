import pytest

from tests.support.processes import free_port


@pytest.fixture
def home(tmp_path):
    """The settings of a machine on which Vingtun has never run."""
    return {"VINGTUN_DATA_DIR": tmp_path / "data", "PORT": free_port()}
