import shutil

from service.store import disk
from service.store.connection import connect
from service.store.probing import fault_of


def test_a_full_disk_is_named_only_when_redis_does_not_answer(redis, tmp_path, monkeypatch):
    stopped = connect(f"unix://{tmp_path}/socket")
    assert "disk" not in fault_of(stopped)
    monkeypatch.setattr(disk, "ROOM_BYTES", shutil.disk_usage(tmp_path).total + 1)
    assert "the disk that holds its socket is full" in fault_of(stopped)
    assert fault_of(redis.client) is None
