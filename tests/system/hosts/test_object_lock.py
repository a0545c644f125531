"""Uploads to a stand-in for Amazon's S3, which answers as its reference says of Object Lock."""

import io

import pytest

from service.store.archive import bucket
from service.store.archive.blob_store import BlobStoreAway
from tests.support.s3_stand_in import s3_stand_in
from tests.system.store.archive.seaweed import use_s3

CONFLICT, THERE = (409, "ConditionalRequestConflict"), (412, "PreconditionFailed")


@pytest.fixture
def s3(monkeypatch):
    monkeypatch.setattr(bucket, "_PAUSE_SECONDS", (0, 0, 0))
    with s3_stand_in() as server:
        use_s3(monkeypatch, server.url)
        yield server


@pytest.mark.parametrize(
    ("refusals", "tries"), [([], 1), ([CONFLICT] * 3, 4), ([CONFLICT, THERE], 2)]
)
def test_an_upload_has_a_checksum_and_is_sent_whole_again_after_a_conflict(s3, refusals, tries):
    s3.refusals = list(refusals)
    bucket.Bucket("logs", "").add("table", io.BytesIO(b"a log"))
    assert s3.uploads == [b"a log"] * tries


@pytest.mark.parametrize("refusals", [[CONFLICT] * 4, [(403, "AccessDenied")]])
def test_a_conflict_that_lasts_or_another_refusal_is_never_taken_for_success(s3, refusals):
    s3.refusals = list(refusals)
    with pytest.raises(BlobStoreAway, match=refusals[0][1]):
        bucket.Bucket("logs", "").add("table", io.BytesIO(b"a log"))
    assert len(s3.uploads) == len(refusals)
