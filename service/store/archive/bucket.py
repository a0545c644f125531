"""Archives in an S3-compatible store. boto3 finds the endpoint and the credentials by itself."""

import base64
import hashlib
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import cached_property
from http import HTTPStatus
from typing import IO, Any

from service.store.archive.blob_store import BlobStoreAway

# The pauses between tries of an upload that conflicts with another.
_PAUSE_SECONDS = (0.1, 0.4, 1.5)


class Bucket:
    """The objects under one prefix."""

    def __init__(self, bucket: str, prefix: str) -> None:
        self._bucket = bucket
        self._prefix = f"{prefix}/" if prefix else ""

    def make_private(self) -> None:
        """Do nothing: no upload grants access, so the bucket's policy decides who reads."""

    def add(self, name: str, content: IO[bytes]) -> None:
        start = content.tell()
        checksum = _md5(content)
        for pause in (*_PAUSE_SECONDS, None):
            # Some stores ignore `If-None-Match`, and would replace the file without a word.
            if self.read(name, 0, 1) is not None:
                return
            content.seek(start)
            try:
                self._put(name, content, checksum)
                return
            except _Refused as refusal:
                # A conflict does not say that the other upload succeeded. The next try finds out.
                if refusal.status != HTTPStatus.CONFLICT or pause is None:
                    raise
                time.sleep(pause)

    def _put(self, name: str, content: IO[bytes], checksum: str) -> None:
        try:
            with _as_blob_store_away():
                self._s3.put_object(
                    **self._place(name), Body=content, ContentMD5=checksum, IfNoneMatch="*"
                )
        except _Refused as refusal:
            if refusal.code != "PreconditionFailed":
                raise

    def read(self, name: str, offset: int, size: int) -> bytes | None:
        wanted = f"bytes={offset}-{offset + size - 1}"
        try:
            with _as_blob_store_away():
                reply = self._s3.get_object(**self._place(name), Range=wanted)
                with closing(reply["Body"]) as body:
                    return bytes(body.read(size))
        except _Refused as refusal:
            if refusal.code == "NoSuchKey":
                return None
            if refusal.code == "InvalidRange":
                return b""
            raise

    def _place(self, name: str) -> dict[str, str]:
        return {"Bucket": self._bucket, "Key": self._prefix + name}

    @cached_property
    def _s3(self) -> Any:
        # boto3 is slow to import and large, and most processes never open an archive.
        import boto3
        from botocore.config import Config

        config = Config(
            connect_timeout=3,
            read_timeout=10,
            retries={"mode": "standard", "total_max_attempts": 2},
            # Many compatible stores lack AWS's newer checksums, and every block has one of ours.
            request_checksum_calculation="when_required",
            response_checksum_validation="when_required",
        )
        return boto3.Session().client("s3", config=config)


def _md5(content: IO[bytes]) -> str:
    """The checksum for `Content-MD5`. A bucket with Object Lock refuses an upload without one."""
    digest = hashlib.md5(usedforsecurity=False)
    while chunk := content.read(1 << 20):
        digest.update(chunk)
    return base64.b64encode(digest.digest()).decode()


class _Refused(BlobStoreAway):
    def __init__(self, code: str, status: int | None) -> None:
        super().__init__(f"S3 answers {code}")
        self.code = code
        self.status = status


@contextmanager
def _as_blob_store_away() -> Iterator[None]:
    """Turn boto3's failures into ours.

    Only the kind of failure is passed on. Its message may quote an address or a key.
    """
    from botocore.exceptions import BotoCoreError, ClientError

    try:
        yield
    except ClientError as error:
        code = error.response.get("Error", {}).get("Code") or "with an error"
        status = error.response.get("ResponseMetadata", {}).get("HTTPStatusCode")
        raise _Refused(code, status) from None
    except (BotoCoreError, OSError, ValueError) as error:
        kind = type(error).__name__
        raise BlobStoreAway(f"S3 fails with {kind}; check it, and the AWS_* variables") from None
