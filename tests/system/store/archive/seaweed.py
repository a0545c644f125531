"""A real S3-compatible server, on loopback."""

import json
import os
import socket
import subprocess
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path

from tests.support.processes import clean_env
from tests.support.programs import program

KEY_ID, SECRET_KEY = "test-key-id", "a-key-that-only-tests-use"
_LISTENERS = [
    f"{part}.port{kind}" for part in ("s3", "master", "volume", "filer") for kind in ("", ".grpc")
]


@contextmanager
def seaweed():
    """Yields its URL at once. It takes some seconds to answer."""
    weed, ports = program("weed"), _free_ports()
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        credentials = [{"accessKey": KEY_ID, "secretKey": SECRET_KEY}]
        identity = {"name": "test", "credentials": credentials, "actions": ["Admin"]}
        Path(folder, "s3.json").write_text(json.dumps({"identities": [identity]}))
        flags = [
            *("-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-s3.ip.bind=127.0.0.1"),
            *("-master.telemetry=false", "-s3.port.iceberg=0", "-s3", "-s3.config=s3.json"),
            *(f"-{part}.localSocket={folder}/{part}.sock" for part in ("s3", "filer")),
            *(f"-dir={folder}", "-master.volumeSizeLimitMB=8", "-volume.minFreeSpace=0"),
            *("-master.peers=none", *(f"-{name}={port}" for name, port in ports.items())),
        ]
        with subprocess.Popen(
            [weed, "server", *flags], cwd=folder, env=clean_env(), stderr=subprocess.DEVNULL
        ) as process:
            try:
                yield f"http://127.0.0.1:{ports['s3.port']}"
            finally:
                process.kill()


def use_s3(patch, url):
    """Point boto3 at this server, and at no credentials but the test's."""
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        patch.delenv(name)
    for name, value in {
        "AWS_ENDPOINT_URL": url,
        "AWS_ACCESS_KEY_ID": KEY_ID,
        "AWS_SECRET_ACCESS_KEY": SECRET_KEY,
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_CONFIG_FILE": os.devnull,
        "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
        "no_proxy": "127.0.0.1",
    }.items():
        patch.setenv(name, value)


def _free_ports():
    """Held together, so that no two are the same."""
    with ExitStack() as held:
        probes = [held.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in _LISTENERS]
        return {name: it.getsockname()[1] for name, it in zip(_LISTENERS, probes, strict=True)}
