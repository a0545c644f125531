"""No file is replaced, in a directory or in a store that ignores `If-None-Match`."""

import gzip
import io

import pytest

from service.store import keys
from service.store.archive.blob_store import BlobStoreAway
from service.store.archive.bucket import Bucket
from tests.support.processes import losing_writes
from tests.support.s3_stand_in import s3_stand_in
from tests.support.services import api_of, project
from tests.system.store.archive.seaweed import use_s3


@pytest.fixture
def s3(monkeypatch):
    with s3_stand_in() as server:
        use_s3(monkeypatch, server.url)
        yield server


@pytest.fixture(params=["directory", "bucket"])
def archive_url(request, s3, folder):
    return "s3://logs" if request.param == "bucket" else str(folder)


def logs_in(s3, folder):
    files = [*s3.objects.values(), *(path.read_bytes() for path in folder.glob("*"))]
    return [gzip.decompress(file).decode() for file in files]


def close_and_archive(table, service):
    table.order("close").ok()
    project(service.client)
    return list(service.archiver.run(0))


def test_the_only_record_of_play_that_a_restore_lost_is_kept(another_service, redis, s3, folder):
    before, after = another_service(), another_service()
    table = api_of(before).table(1)
    again = table.via(api_of(after))
    with losing_writes(redis):
        table.buy(500)
        close_and_archive(table, before)
        lost = table.get("/log").text
    [outcome] = close_and_archive(again, after)
    assert (logs_in(s3, folder), '"amount":500' in lost) == ([lost], True)
    assert (outcome.archived, "the only record" in outcome.detail) == (False, True)
    assert redis.client.exists(keys.stream(table.id))
    assert again.events()[-1]["type"] == "table_closed"


def test_a_restore_that_lost_only_the_move_uses_the_file(service, redis, s3, folder):
    table = api_of(service).table(1)
    table.order("close").ok()
    project(redis.client)
    with losing_writes(redis):
        list(service.archiver.run(0))
    uploads = len(s3.uploads)
    assert [outcome.archived for outcome in service.archiver.run(0)] == [True]
    assert (logs_in(s3, folder), len(s3.uploads)) == ([table.get("/log").text], uploads)


def test_even_an_empty_object_is_kept(s3):
    s3.objects["/logs/table"] = b""
    Bucket("logs", "").add("table", io.BytesIO(b"a log"))
    assert s3.uploads == []


def test_nothing_is_uploaded_to_a_store_that_will_not_say_what_it_has(s3):
    s3.read_refusal = (403, "AccessDenied")
    with pytest.raises(BlobStoreAway, match="AccessDenied"):
        Bucket("logs", "").add("table", io.BytesIO(b"a log"))
    assert s3.uploads == []
