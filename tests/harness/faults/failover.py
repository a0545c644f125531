"""Sentinel failovers under play, with default settings, and what must hold after them.

Each time, the replica is cut off while players go on and look at their cards. Then the master is
killed, so that the replica takes over without those moves.
"""

import csv
import threading
import time
import uuid
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass, field
from itertools import count
from random import Random

import msgspec

from service.audit.verify import verify
from service.bots.strategies import choose
from service.rules.games import read_options
from service.rules.views import TableView
from tests.support.api import Api
from tests.support.processes import eventually, patiently, procfile_process, web_server
from tests.support.servers import replicated, sentinel
from tests.support.services import new_key, new_service

GAMES = {"rotating_bank": {}, "permanent_bank": {"next_round_seconds": 0}}
FROM_A_PACK = ("card_dealt", "card_turned", "card_burned")
# A cut may catch no table in the middle of a deal, and is then made again.
SPARE_FAILOVERS = 4
SHOWING = (*FROM_A_PACK, "card_shown", "shuffle_revealed")


@dataclass
class TableEvidence:
    """Events by their hashes: those in the answers to moves, and all that a player was shown."""

    answered: dict = field(default_factory=dict)
    seen: dict = field(default_factory=dict)
    log: list = field(default_factory=list)
    verdict: str = ""

    def lost(self):
        kept = {event["hash"] for event in self.log}
        return [event for event in self.seen.values() if event["hash"] not in kept]


@dataclass
class FailoverEvidence:
    """What the players were told, and what the service held at the end."""

    failovers: int = 0
    tables: dict = field(default_factory=dict)
    # References of the adjustments that were answered 200, and of the wallet's entries.
    adjusted: list = field(default_factory=list)
    entries: list = field(default_factory=list)
    unready_said: list = field(default_factory=list)


class Party:
    """Two people at one table, who read its events even when their move was not answered."""

    def __init__(self, api, game, evidence):
        self.table = api.table(game=game, **GAMES[game])
        self.record = evidence.tables[self.table.id] = TableEvidence()
        self.moves = 0
        for _ in range(2):
            self.table.seat(buy_in=1_000_000)
        self.table.play("1 start")

    def play(self, stop):
        while not stop.wait(0.01):
            self._move()
            self._look()
        for action in ("close", "void_round"):
            patiently(lambda action=action: self.table.order(action))
        lines = patiently(lambda: self.table.get("/log")).text.encode().splitlines()
        self.record.log = list(map(msgspec.json.decode, lines))
        self.record.verdict = verify(lines).verdict

    def _move(self):
        for seat in self.table.tokens:
            shown = patiently(lambda seat=seat: self.table.get("", seat))
            view = msgspec.json.decode(shown.text, type=TableView)
            if view.you.prompt:
                view.options = read_options(view.game, view.options)
                action = choose("basic", view, Random(view.seq))
                answer = self.table.post(
                    "/actions", action, seat, idempotency_key=str(uuid.uuid4())
                )
                if answer.status not in (409, 503):
                    self.record.answered |= {it["hash"]: it for it in answer.ok()["events"]}
                    self.moves += 1
                return

    def _look(self):
        """Read the latest events, and some before them in case the log has changed."""
        seq = patiently(self.table.get).ok()["seq"]
        page = self.table.get(f"/events?after={max(seq - 60, 0)}&limit=1000")
        if page.status == 200:
            self.record.seen |= {event["hash"]: event for event in page.json["events"]}


def run_failovers(failovers, tables=8):
    evidence, stop = FailoverEvidence(), threading.Event()
    with ThreadPoolExecutor(tables + 1) as pool, ExitStack() as stack:
        nodes = stack.enter_context(replicated(1))
        url = stack.enter_context(sentinel(nodes[0]))
        key = new_key(new_service(url).client, "failover", "operator", sandbox=False)
        stack.enter_context(procfile_process("timekeeper", url))
        api = Api(stack.enter_context(web_server(url, VINGTUN_ACCESS_LOG="off"))[0], key)
        stack.callback(stop.set)
        parties = [Party(api, [*GAMES][number % 2], evidence) for number in range(tables)]
        playing = [pool.submit(party.play, stop) for party in parties]
        playing.append(pool.submit(_adjust, api, evidence, stop))
        _play_on(parties, playing)
        for number in range(1, failovers + SPARE_FAILOVERS + 1):
            _fail_over(api, *nodes, evidence)
            nodes.reverse()
            _play_on(parties, playing)
            if number >= failovers and any(_exposures(evidence)):
                break
        stop.set()
        for each in playing:
            each.result(90)
        entries = api.get("/v1/players/ann/wallet/entries", headers={"Accept": "text/csv"}).text
        evidence.entries = [row["reference"] for row in csv.DictReader(entries.splitlines())]
    return evidence


def _adjust(api, evidence, stop):
    """No adjustment is sent twice, so that a lost one cannot be made good unnoticed."""
    for number in count():
        if stop.wait(0.05):
            return
        body = {"amount": 500, "reference": f"bonus-{number}"}
        if api.post("/v1/players/ann/wallet/adjustments", body).status == 200:
            evidence.adjusted.append(body["reference"])


def _play_on(parties, playing):
    before = [party.moves for party in parties]

    def all_moved():
        for each in playing:
            assert not each.done(), each.exception()
        return all(party.moves >= moves + 12 for party, moves in zip(parties, before, strict=True))

    eventually(all_moved, seconds=90)


def _fail_over(api, master, replica, evidence):
    replica.cut_off()
    unready = eventually(lambda: (answer := api.get("/readyz")).status == 503 and answer)
    evidence.unready_said.append(unready.json["detail"])
    # The moves under way wait two seconds for the replica, and then their players look.
    time.sleep(3)
    master.kill()
    replica.mend_link()
    eventually(lambda: replica.is_master, seconds=60)
    master.start()
    eventually(lambda: master.in_step and replica.is_master, seconds=60)
    evidence.failovers += 1


def _exposures(evidence):
    """Lost events that gave a card away, as far as the players can tell while play goes on."""
    for table in evidence.tables.values():
        events = list(table.seen.values())
        times = Counter(event["seq"] for event in events)
        yield from (it for it in events if times[it["seq"]] > 1 and it["type"] in SHOWING)


def failovers_bit(evidence):
    lost = [event for table in evidence.tables.values() for event in table.lost()]
    if not any(event["type"] in SHOWING for event in lost):
        yield "No card that a player saw was lost, so nothing was put to the test."
    for said in evidence.unready_said:
        if "replicas" not in said:
            yield f"With the replica cut off, /readyz said: {said}"


def answered_writes_kept(evidence):
    for table_id, table in evidence.tables.items():
        for lost in table.answered.keys() - {event["hash"] for event in table.log}:
            yield f"{table_id}: event {table.answered[lost]['seq']} was answered, and is gone."
    for reference in Counter(evidence.adjusted) - Counter(evidence.entries):
        yield f"The adjustment {reference} was answered, and is gone."


def no_seen_card_dealt_again(evidence):
    """Once a lost event has shown anything of a pack, nothing more may come from that pack."""
    for table_id, table in evidence.tables.items():
        lost = table.lost()
        for shown in (event for event in lost if event["type"] in SHOWING):
            shuffle, parted = shown["data"]["shuffle"], _parting(shown, lost)
            committed = [it for it in table.log[: parted - 1] if it["type"] == "shuffle_committed"]
            # A pack that was shuffled in the lost time is gone with its seed.
            if any(it["data"]["shuffle"] == shuffle for it in committed):
                for event in table.log[parted - 1 :]:
                    if event["type"] in FROM_A_PACK and event["data"]["shuffle"] == shuffle:
                        yield f"{table_id}: event {event['seq']} deals from a pack that was seen."


def _parting(event, lost):
    """The seq at which the lost history that holds an event parted from the log."""
    by_hash = {it["hash"]: it for it in lost}
    while event["prev"] in by_hash:
        event = by_hash[event["prev"]]
    return event["seq"]


def logs_sound(evidence):
    for table_id, table in evidence.tables.items():
        if table.verdict != "sound":
            yield f"{table_id} is {table.verdict}."


def figures(evidence):
    tables = evidence.tables.values()
    lost = [event for table in tables for event in table.lost()]
    voided = sum(event["type"] == "round_voided" for table in tables for event in table.log)
    yield (
        f"{evidence.failovers} failovers: {sum(len(it.answered) for it in tables):,} events and "
        f"{len(evidence.adjusted):,} adjustments answered; {len(lost):,} events shown and lost, "
        f"{sum(it['type'] in SHOWING for it in lost):,} of them with a card; "
        f"{voided:,} rounds voided"
    )


FAILOVER_CHECKS = {
    "each failover lost cards that were seen, and /readyz said why writes stopped": failovers_bit,
    "no answered write was lost in a failover": answered_writes_kept,
    "no card that was seen was dealt again": no_seen_card_dealt_again,
    "every log verifies after the failovers": logs_sound,
}
