"""Opening what an earlier release stored, and comparing today's answers with the recorded ones."""

import json
from pathlib import Path

from service.migrations.migration import Migration, Overrides
from service.store import keys
from tests.golden.dump import load
from tests.support.api import Table

HERE = Path(__file__).parent
SETTINGS = {"VINGTUN_WEBHOOK_ALLOW_PRIVATE": "on"}
# These tell the time of asking.
PASSING = ("now", "next_cursor")


def load_as_after_restart(client, store):
    """Load a store so that it is not taken for a restored backup, which voids rounds in hand."""
    load(client, store)
    # An append-only file leaves a canary stored as text, and SET leaves it as an integer.
    for canary in store.keys() & map(keys.canary, keys.PARTITIONS):
        client.append(canary, "")


def restored(folder, redis, wind):
    """Load a recorded store as it was, set the clock to its time, and give what is known of it."""
    known, store = (json.loads((folder / f"{n}.json").read_text()) for n in ("known", "store"))
    load_as_after_restart(redis.client, store)
    wind((known["now"] - wind(0)) / 1000)
    return known


def migrate(service):
    assert Migration(service.settings, print, Overrides()).run() == []


def holds(new, old):
    """Later releases may add fields, and nothing else."""
    if isinstance(old, dict):
        return all(name in PASSING or holds(new[name], value) for name, value in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds, new, old))
    return new == old


def changed_answers(api, known):
    """An answer that is not JSON was recorded as text."""
    answers = ((path, api.get(path, who), old) for path, who, old in known["answers"])
    return [path for path, new, old in answers if not holds(new.ok() or new.text, today(path, old))]


def today(path, old):
    """A recorded answer, with the changes that the changelog announces."""
    if path != "/v1/leaderboard":
        return old
    # No recorded guest has played.
    rows = [it for it in old["players"] if not it["player_id"].startswith("plr_")]
    ranks = [1 + sum(other["chips"] > it["chips"] for other in rows) for it in rows]
    return old | {"players": [it | {"rank": n} for it, n in zip(rows, ranks, strict=True)]}


def reopened(api, table_id, watch_token, tokens):
    return Table(api, table_id, watch_token, {int(seat): token for seat, token in tokens.items()})
