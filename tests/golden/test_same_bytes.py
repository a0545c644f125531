"""A table is written today exactly as the release that brought its options wrote it."""

import json

import pytest

from service.log.commits import EMPTY, Head, make_commit
from service.log.entries import read_entries
from service.rules import engine
from service.rules.events import ShuffleRevealed
from service.rules.games import GAMES
from service.rules.options import later_options
from service.rules.seeds import Seeds
from tests.golden.recordings import HERE

LOGS = sorted(HERE.glob("*/*.ndjson"))


def written_again(log):
    """The log that today's rules and envelope make of this one's causes, times and seeds."""
    entries = list(read_entries(log.splitlines()))
    reveals = {it.event.shuffle: it.event for it in entries if type(it.event) is ShuffleRevealed}
    seeds = (bytes.fromhex(reveals[shuffle].seed) for shuffle in sorted(reveals))
    cards, table, head, written = Seeds(seeds.__next__), None, EMPTY, []
    for it in (entry for entry in entries if entry.cause):
        last_round = table.round if table else 0
        if table:
            events = engine.decide(table, it.cause, it.at, cards)
        else:
            events = [engine.create(it.cause.action)]
            table = engine.new_table(it.table_id, events[0], it.at)
        commit, lines = make_commit("id", it.table_id, head, last_round, it.at, it.cause, events)
        head = Head(lines[-1].seq, commit.hash)
        written += [line.json + b"\n" for line in lines]
    return b"".join(written)


@pytest.mark.parametrize("path", LOGS, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_the_same_causes_give_the_same_bytes(path):
    assert written_again(path.read_bytes()) == path.read_bytes()


def from_type_to_cause(line):
    """The bytes of a first event, less its table, time and hashes."""
    return line[line.index('"type"') : line.index('"prev"')]


@pytest.mark.parametrize("later", ["left out", "sent as off"])
@pytest.mark.parametrize(
    ("game", "recorded"), [("rotating_bank", "private"), ("permanent_bank", "casino")]
)
def test_a_new_plain_table_begins_as_it_did_then(api, game, recorded, later):
    """Only what the recorder sent is sent, so the defaults are compared too."""
    log = json.loads((HERE / "v1/in-flight/known.json").read_text())["logs"][recorded]
    then = json.loads(log.splitlines()[0])["data"]["options"]
    options = {name: then[name] for name in ("auto_cut", "stacked_packs", "decision_seconds")}
    if later == "sent as off":
        off = {"max_rounds": None, "unseat_after_seconds": None, "round_down": False}
        options |= {name: off[name] for name in off if name in later_options(GAMES[game].options)}
    today = api.table(game=game, **options).get("/log").text
    assert from_type_to_cause(today) == from_type_to_cause(log)
