"""Looking into the read models and the streams, as someone with access to Redis could."""

import msgspec

from service.books.model import VERSION
from service.log.stored import read_commit
from service.store import keys
from tests.golden.dump import dump


def read_models(client):
    """All that follows from the logs, and so not the checkpoints or the tables' versions."""
    found = dump(client, ["vingtun:{[0-9a-f]*[0-9]}:books:*", "vingtun:{apps}:books:shared_*"])
    for key, stored in found.items():
        if ":books:table:" in key:
            stored.get("hash", {}).pop(VERSION, None)
    return {key: stored for key, stored in found.items() if not key.endswith(":checkpoint")}


def differences(service, repair=False):
    found = service.reconciler.everything(repair=repair)
    return [text for each in found for text in each.differences]


def rewrite(redis, table, old, new):
    """Alter a table's stored stream."""
    entries = redis.client.xrange(keys.stream(table.id))
    redis.client.delete(keys.stream(table.id))
    for entry_id, fields in entries:
        text = msgspec.json.encode(read_commit(fields[b"c"]))
        redis.client.xadd(keys.stream(table.id), {"c": text.replace(old, new)}, entry_id)
