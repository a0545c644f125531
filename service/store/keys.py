"""The name of every Redis key but the read models'. docs/architecture.md says what each one holds.

All that one script or transaction touches shares a partition's hash tag, as Redis Cluster needs.
"""

import secrets
import zlib

# One tag in each sixteenth of the hash slots, so that any number of masters gets a fair share.
_TAGS = "03 122 212 3172 472 562 652 742 843 953 a32 b73 c13 d13 e72 f33"
_PREFIXES = [f"vingtun:{{{tag}}}:" for tag in _TAGS.split()]
PARTITIONS = range(len(_PREFIXES))

TABLE_ID_PATTERN = "tbl_[0-9a-f]{20}"

APPS = "vingtun:{apps}:apps"
API_KEYS = "vingtun:{apps}:keys"
PUBLIC_KEYS = "vingtun:{apps}:public_keys"
GUEST_COUNTS = "vingtun:{apps}:guest_counts"
NUDGED_APPS = "vingtun:{apps}:nudged"
NUDGES = "vingtun:{apps}:nudges"
REBUILDING = "vingtun:{apps}:books:rebuilding"
STORE_VERSION = "vingtun:{apps}:store_version"
STALLED = "vingtun:{apps}:books:stalled"
SIGNING_KEYS = "vingtun:{apps}:signing_keys"
WITHDRAWN_KEYS = "vingtun:{apps}:withdrawn_signing_keys"
REPLACED_KEYS = "vingtun:{apps}:replaced_signing_keys"
# Never stored.
PROBE = "vingtun:{apps}:probe"
TOTALS = "vingtun:{metrics}:totals"


def last_batch(process: str) -> str:
    return f"vingtun:{{metrics}}:batch:{process}"


def membership(name: str) -> str:
    return f"vingtun:roster:{name}"


def webhooks(app: str) -> str:
    return f"vingtun:{{apps}}:webhooks:{app}"


def webhook(webhook_id: str) -> str:
    return f"vingtun:{{apps}}:webhook:{webhook_id}"


def rooms(app: str) -> str:
    return f"vingtun:{{apps}}:rooms:{app}"


def unfinished_audits(app: str) -> str:
    return f"vingtun:{{apps}}:audits:{app}"


def finished_audits(app: str) -> str:
    return f"vingtun:{{apps}}:finished_audits:{app}"


def audit(audit_id: str) -> str:
    return f"vingtun:{{apps}}:audit:{audit_id}"


def app_idempotency(digest: str) -> str:
    return f"vingtun:{{apps}}:once:{digest}"


def job_queued(name: str) -> str:
    return f"vingtun:job:queued:{name}"


def job_running(name: str) -> str:
    return f"vingtun:job:running:{name}"


def rate(caller: str, minute: int) -> str:
    return f"vingtun:rate:{minute}:{caller}"


def tables_opened(app: str, player_id: str, hour: int) -> str:
    return f"vingtun:rate:tables:{hour}:{app}:{player_id}"


def new_table_id(partition: int) -> str:
    return f"tbl_{partition:x}{secrets.token_hex(10)[1:]}"


def partition_of(table_id: str) -> int:
    return int(table_id[4], 16)


def stream(table_id: str) -> str:
    return f"{_PREFIXES[partition_of(table_id)]}log:{table_id}"


def metadata(table_id: str) -> str:
    return f"{_PREFIXES[partition_of(table_id)]}beside:{table_id}"


def archived(table_id: str) -> str:
    return f"{_PREFIXES[partition_of(table_id)]}archived:{table_id}"


def heads(partition: int) -> str:
    return f"{_PREFIXES[partition]}heads"


def deadlines(partition: int) -> str:
    return f"{_PREFIXES[partition]}deadlines"


def lifetimes(partition: int, app: str) -> str:
    return f"{_PREFIXES[partition]}lifetimes:{app}"


def feed(partition: int) -> str:
    return f"{_PREFIXES[partition]}feed"


def server_record(partition: int) -> str:
    return f"{_PREFIXES[partition]}server"


def canary(partition: int) -> str:
    return f"{_PREFIXES[partition]}canary"


def replicated(key: str) -> str:
    """The key for `WAIT` in another key's slot."""
    return f"{key.partition('}')[0]}}}:replicated"


def app_feed(partition: int, app: str) -> str:
    return f"{_PREFIXES[partition]}app_feed:{app}"


def idempotency(partition: int, digest: str) -> str:
    return f"{_PREFIXES[partition]}once:{digest}"


def follow_ups(partition: int) -> str:
    return f"{_PREFIXES[partition]}follow_ups"


def partition_for(app: str, name: str) -> int:
    """The partition of a player or a room."""
    return zlib.crc32(f"{app}:{name}".encode()) % len(PARTITIONS)


def _of_name(kind: str, app: str, name: str) -> str:
    return f"{_PREFIXES[partition_for(app, name)]}{kind}:{app}:{name}"


def player(app: str, player_id: str) -> str:
    return _of_name("player", app, player_id)


def limit_changes(app: str, player_id: str) -> str:
    return _of_name("limit_changes", app, player_id)


def players(partition: int, app: str) -> str:
    return f"{_PREFIXES[partition]}players:{app}"


def player_words(partition: int, app: str) -> str:
    return f"{_PREFIXES[partition]}player_words:{app}"


def wallet(app: str, player_id: str) -> str:
    return _of_name("wallet", app, player_id)


def wallet_stream(app: str, player_id: str) -> str:
    return _of_name("wallet_log", app, player_id)


def all_of(partition: int, kind: str) -> str:
    """What a partition's keys of one kind begin with."""
    return f"{_PREFIXES[partition]}{kind}:"


def wallets(partition: int, app: str) -> str:
    return f"{_PREFIXES[partition]}wallets:{app}"


def wallet_index(partition: int, app: str) -> str:
    return f"{_PREFIXES[partition]}wallet_index:{app}"


def adjustment_totals(partition: int, app: str) -> str:
    return f"{_PREFIXES[partition]}adjustment_totals:{app}"


def scratch(partition: int) -> str:
    """A key that lasts only while a script runs."""
    return f"{_PREFIXES[partition]}scratch"


def leaderboard(partition: int, app: str) -> str:
    return f"{_PREFIXES[partition]}leaderboard:{app}"


def room_places(app: str, room: str) -> str:
    return _of_name("room_places", app, room)


def room_tables(app: str, room: str) -> str:
    return _of_name("room_tables", app, room)


def room_move(app: str, room: str, player_id: str) -> str:
    # A room's name may hold a colon, and never a slash.
    return f"{_of_name('room_move', app, room)}/{player_id}"


def room_tables_left(app: str, room: str, player_id: str) -> str:
    return f"{_of_name('room_tables_left', app, room)}/{player_id}"


def room_vacancies(app: str, room: str) -> str:
    return _of_name("room_vacancies", app, room)


def books(partition: int) -> str:
    """What the keys of a partition's read models begin with. Each model names its own."""
    return f"{_PREFIXES[partition]}books:"


def checkpoint(partition: int) -> str:
    return f"{books(partition)}checkpoint"
