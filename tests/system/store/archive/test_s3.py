"""Archives in an S3-compatible store."""

import gzip
import io
import socket
from contextlib import suppress

import boto3
import pytest
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError

from service.store import keys
from service.store.archive.bucket import Bucket
from tests.support.processes import eventually
from tests.support.services import api_of
from tests.system.store.archive.seaweed import KEY_ID, seaweed, use_s3


@pytest.fixture(scope="module")
def s3():
    with seaweed() as url, pytest.MonkeyPatch.context() as patch:
        use_s3(patch, url)
        client = boto3.Session().client("s3", config=Config(retries={"total_max_attempts": 1}))
        eventually(lambda: _has_a_bucket(client), seconds=90)
        yield client


def _has_a_bucket(client):
    with suppress(BotoCoreError, ClientError):
        client.create_bucket(Bucket="logs")
    with suppress(BotoCoreError, ClientError):
        # It takes one write as it starts, and may hold up the next until it has warmed up.
        return [client.put_object(Bucket="logs", Key=key, Body=b"?") for key in ("one", "two")]


@pytest.fixture
def archive_url(s3, tmp_path):
    return f"s3://logs/old/{tmp_path.name}"


@pytest.fixture
def place(tmp_path):
    return lambda table: {"Bucket": "logs", "Key": f"old/{tmp_path.name}/{table.id}.ndjson.gz"}


def test_tables_move_to_a_bucket_and_are_read_from_it(tables, s3, place, vingtun, audit, redis):
    long, tails = tables[0], ("/log", "/rounds", "?at=510", "/events?after=495&limit=20")
    before = [long.get(tail).text for tail in tails]
    assert vingtun("archive", "--older-than", "0").output.endswith("Tables archived: 3.\n")
    assert not redis.client.exists(keys.stream(long.id))
    assert [long.get(tail).text for tail in tails] == before
    assert gzip.decompress(s3.get_object(**place(long))["Body"].read()).decode() == before[0]
    assert audit()["counts"] == {"sound": 3, "incomplete": 1, "unsound": 0}


def test_an_object_is_never_replaced_and_a_bad_one_is_named(tables, s3, place, service):
    long, casino, short, _ = tables
    s3.put_object(**place(short), Body=b"something else")
    moved = {outcome.table_id: outcome.archived for outcome in service.archiver.run(0)}
    assert moved == {long.id: True, casino.id: True, short.id: False}
    assert s3.get_object(**place(short))["Body"].read() == b"something else"
    s3.put_object(**place(long), Body=b"short")
    s3.delete_object(**place(casino))
    assert "is damaged" in long.get("/events?after=519").json["detail"]
    assert "is missing" in casino.get("/log").json["detail"]


def test_a_bucket_with_object_lock_takes_a_file_once_and_keeps_it(s3):
    s3.create_bucket(Bucket="locked", ObjectLockEnabledForBucket=True)
    rule = {"DefaultRetention": {"Mode": "COMPLIANCE", "Days": 1}}
    lock = {"ObjectLockEnabled": "Enabled", "Rule": rule}
    s3.put_object_lock_configuration(Bucket="locked", ObjectLockConfiguration=lock)
    bucket = Bucket("locked", "")
    bucket.add("table", io.BytesIO(b"first"))
    bucket.add("table", io.BytesIO(b"second"))
    assert bucket.read("table", 0, 100) == b"first"
    assert s3.head_object(Bucket="locked", Key="table")["ObjectLockMode"] == "COMPLIANCE"


def test_a_store_that_refuses_or_is_away_is_a_503_with_no_credential_in_it(
    archived, another_service, monkeypatch, caplog
):
    # Bound but not listening, so it refuses connections and nothing else can have the port.
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        for name, value, words in (
            ("AWS_SECRET_ACCESS_KEY", "hush", "SignatureDoesNotMatch"),
            ("AWS_ENDPOINT_URL", f"http://127.0.0.1:{closed.getsockname()[1]}/hush", "Connection"),
            ("AWS_ENDPOINT_URL", "hush", "ValueError"),
        ):
            monkeypatch.setenv(name, value)
            refused = archived[0].via(api_of(another_service())).get("/log")
            assert (refused.problem, words in refused.text) == ((503, "unavailable"), True)
            assert not [it for it in ("hush", KEY_ID) if it in refused.text + caplog.text]
