"""Record logs with the later options, and a store with wallets and rooms in the middle of work:
`python -m tests.golden.record_rooms NAME`. A folder that was released is never made again.
"""

import sys
import uuid
from contextlib import suppress
from pathlib import Path

import pytest

from service import clock
from service.auth.api_keys import create_public_key
from service.store.version import StoreVersion
from tests.golden.record import features, save, save_log
from tests.support.casino import shoe
from tests.support.processes import RedisServer
from tests.support.random_play import random_play, random_table
from tests.support.rooms import Killed, Player, die_at, put_room
from tests.support.services import api_of, new_service, project

JOINT_CUT = {"joint_cut": True, "decks": 4, "auto_cut": False, "decision_seconds": 30}
SIGNED = {"signed_moves": True}
# A game, its options, and what its log must have.
TABLES = [
    ("permanent_bank", JOINT_CUT, {"share_given", "share_withheld", "hand_doubled"}),
    ("permanent_bank", JOINT_CUT | SIGNED, {"key_set", "signature", "share_given"}),
    ("rotating_bank", SIGNED, {"key_set", "signature", "pack_cut"}),
    ("permanent_bank", {"round_down": True, "min_stake": 5}, {"permanent_bank natural"}),
    ("rotating_bank", {"max_rounds": 3, "unseat_after_seconds": 5}, {"unseat"}),
]


def record_logs(folder):
    for game, options, wanted in TABLES:
        logs = (_random_log(seed, game, options) for seed in range(500))
        save_log(folder, next(log for log in logs if wanted <= features(log)))


def _random_log(seed, game, options):
    felt = random_table(seed, 3, game, **options)
    list(random_play(felt, seed, moves=60))
    return b"".join(line.json + b"\n" for line in felt.lines)


def record_store(folder, redis):
    StoreVersion(redis.client).require()
    service = new_service(redis.url)
    api, public_key = api_of(service), create_public_key(service.apps, "test", False, 500)
    put_room(api, options={"stacked_packs": [shoe("T 9 T 8")]}).ok()
    guest_key = str(uuid.uuid4())
    guest = api.post("/v1/guests", {"name": "G"}, public_key, idempotency_key=guest_key).ok()
    winner, seated, stuck = (Player.new(api, name) for name in ("winner", "seated", "stuck"))
    table = winner.sit(name="W")
    table.post("/actions", {"type": "buy_in", "amount": 20}, 1).ok()
    table.play("1 start, 1 stake 10, 1 stand")
    seat = seated.join(idempotency_key="k").ok()
    # No sweeper runs, so a cash-out and a buy-in are both left half done.
    table.play("1 leave")
    with pytest.MonkeyPatch.context() as patch, suppress(Killed):
        die_at(patch, service.writer, "execute")
        stuck.join()
    hosted = {"game": "rotating_bank", "host_may_set": ["bots", "max_stake"]}
    put_room(api, "hosted", {"wallet": False}, **hosted).ok(), put_room(api, "shut", open=False).ok()
    Player.new(api, "host", name="Hé").sit("hosted", new_table=True, options={"max_stake": 20})
    refund = {"amount": 5, "reference": "sorry", "note": "A refund"}
    api.post("/v1/players/host/wallet/adjustments", refund).ok()
    limits = {"blocked_until": "2200-01-01", "daily_loss_limit": 5, "note": "Asked"}
    api.call("PUT", "/v1/players/barred/limits", body=limits).ok()
    project(redis.client)
    paths = ("rooms", "leaderboard", "players/seated", "players/winner/wallet/entries")
    paths += ("players/winner/statement", "reports/daily", "tables?room=main")
    paths += ("players", "players?q=he", "players/barred/limits", "wallets/entries")
    known = {
        "now": clock.now(),
        "key": api.key,
        "public_key": public_key,
        "guest_key": guest_key,
        "guest": guest,
        "seat": seat,
        "tokens": {it.id: it.token for it in (winner, seated, stuck)},
        "answers": [[f"/v1/{path}", api.key, api.get(f"/v1/{path}").ok()] for path in paths],
    }
    save(folder, known, redis)


if __name__ == "__main__":
    target = Path(__file__).parent / sys.argv[1]
    (target / "rooms").mkdir(parents=True)
    record_logs(target)
    with RedisServer() as server:
        record_store(target / "rooms", server)
