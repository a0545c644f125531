"""The route that gives the proof of a round."""

import gzip
import json

import pytest

from service.api.app import create_app
from service.audit.proof.verify import verify_proof
from service.books.segments import SEGMENT_EVENTS
from service.log.commits import EMPTY
from service.log.proofs import Proof, Run, write_proof
from service.store.events.lifetimes import Lifetime
from service.store.events.streams import APP, Known, Streams, Write
from service.tables import proofs
from tests.golden.recordings import HERE, migrate, restored
from tests.support.api import Api, Table
from tests.support.casino import shoe
from tests.support.felt import TABLE_ID, Felt
from tests.support.logs import closed, events
from tests.support.proofs import contents, ended_rounds, needed, seqs_of, unpacked
from tests.support.random_play import random_play, random_table
from tests.support.services import api_of, new_service, project
from tests.support.signing import ANN, ANNS_PHONE


@pytest.fixture
def service(redis, tmp_path):
    return new_service(redis.url, VINGTUN_ARCHIVE_URL=str(tmp_path), VINGTUN_RATE_LIMIT="off")


def stored(felt, service):
    """A closed `Felt`, as a table of the service."""
    api, streams, head = api_of(service), Streams(service.client), EMPTY
    for commit in felt.commits:
        ended = commit.at if commit is felt.commits[-1] else None
        life = Lifetime(TABLE_ID, felt.table.created_at, ended) if ended or head == EMPTY else None
        streams.append(
            TABLE_ID, Known(head), Write(commit, "test", None, {APP: "test"}, lifetime=life)
        )
        head = commit.head
    project(service.client)
    return Table(api, TABLE_ID, "", {})


def proof(table, number, who=None):
    return table.get(f"/rounds/{number}/proof", who).ok()["proof"]


def verdict(table, number):
    return verify_proof(proof(table, number)).verdict


def unsigned(held):
    return [(run["prev"], run["receipt"].split(":")[:2], run["events"]) for run in held["runs"]]


def assert_as_specified(table, log, numbers):
    for number in numbers:
        text = proof(table, number)
        assert unsigned(unpacked(text)) == unsigned(contents(log, number)), number
        assert verify_proof(text).verdict == "sound"


@pytest.mark.parametrize("game", ["rotating_bank", "permanent_bank"])
def test_a_proof_holds_the_runs_that_the_format_names_before_and_after_archiving(
    service, wind, game
):
    fixed = {"shuffle_every_round": False, "auto_cut": False, "credit_limit": None}
    felt = random_table(5, 7, game, **fixed)
    list(random_play(felt, 5, 750))
    table, log = stored(felt, service), events(felt)
    rounds = ended_rounds(log)
    on_short_packs = [number for number in rounds if "the cards left out" in needed(log, number)]
    assert len(log) > SEGMENT_EVENTS
    assert on_short_packs or game == "permanent_bank"
    numbers = {*on_short_packs[:2], *rounds[::4], rounds[-1]}
    assert_as_specified(table, log, numbers)
    wind((felt.now - wind(0)) / 1000 + 1)
    assert [it.archived for it in service.archiver.run(0)] == [True]
    assert_as_specified(table, log, numbers)


@pytest.mark.parametrize("folder", sorted(HERE.glob("v*/archived")), ids=lambda it: it.parent.name)
def test_a_released_versions_archive_gives_proofs(redis, wind, folder):
    known = restored(folder, redis, wind)
    service = new_service(redis.url, VINGTUN_ARCHIVE_URL=str(folder))
    migrate(service)
    for path in folder.glob("*.gz"):
        log = [json.loads(line) for line in gzip.decompress(path.read_bytes()).splitlines()]
        table = Table(Api(create_app(service), known["key"]), log[0]["table_id"], "", {})
        assert_as_specified(table, log, ended_rounds(log)[-3:])


def _signing_table():
    felt = Felt(2, 0, "permanent_bank", signed_moves=True, auto_cut=True, next_round_seconds=60)
    felt.act(1, "set_key", key=ANN.key)
    felt.act(2, "set_key", key=ANN.key)
    return felt


def _idle(felt, count):
    for _ in range(count):
        felt.operator("buy_in", player_id="p1", amount=1)
    return felt


def _signed_round(felt):
    while felt.table.in_round:
        seat, kind = next(iter(felt.asked().items()))
        answer = {"stake": "stake", "hand": "stand"}.get(kind, "pass")
        ANN.answer(felt, seat, answer, **{"amount": 10} if kind == "stake" else {})
    return felt


def test_far_off_keys_cuts_and_seeds_are_found_without_reading_the_log(service, monkeypatch):
    felt = _signed_round(_idle(_signing_table(), 1_200).play("1 start"))
    _idle(felt, 1_200).time_out()
    table = stored(closed(_idle(_signed_round(felt), 1_200)), service)
    table.view()
    commits, read = Streams.commits, []

    def counted(*arguments):
        for commit in commits(*arguments):
            read.extend(commit.bodies)
            yield commit

    monkeypatch.setattr(Streams, "commits", counted)
    assert_as_specified(table, events(felt), [2])
    # At most a milestone's 250 events for each of two keys, four events of the shoe, and the round.
    assert len(seqs_of(needed(events(felt), 2))) < len(read) < 7 * 250


def test_a_key_that_was_changed_and_changed_back_is_the_last_in_the_proof(service):
    felt = Felt(2, 0, "permanent_bank", signed_moves=True, auto_cut=True)
    felt.act(1, "set_key", key=ANN.key)
    _idle(felt, 300).act(1, "set_key", key=ANNS_PHONE.key)
    felt.act(2, "set_key", key=ANN.key)
    felt.act(1, "set_key", key=ANN.key)
    felt.act(1, "set_key", key=ANN.key)
    _idle(felt, 300).play("1 start")
    assert verdict(stored(closed(_signed_round(felt)), service), 1) == "sound"


def test_a_sealed_round_says_when_to_come_back_and_then_every_reader_gets_one_proof(service):
    table = api_of(service).dealt("T 8", "T 9")

    def refusal():
        project(service.client)
        answer = table.get("/rounds/1/proof", 2)
        assert answer.problem == (409, "seed_sealed")
        return answer.json["detail"]

    assert "still being played" in refusal()
    table.play("2 stake 10, 1 pass, 2 stand, 1 stand")
    assert "about 47 more cards" in refusal()
    assert table.get("/rounds/2/proof").problem == (404, "not_found")
    table.order("retire_pack").ok()
    project(service.client)
    [text] = {proof(table, 1, who) for who in (None, 1, 2, table.watch_token)}
    report = verify_proof(text)
    assert (report.verdict, report.signing_key) == ("sound", service.signer.key)
    public = [
        [it[name] for name in ("at", "round", "type", "data", "cause")] for it in table.events()
    ]
    assert [it for run in unpacked(text)["runs"] for it in run["events"] if it not in public] == []


def test_a_shoe_is_sealed_until_its_penetration(service):
    options = {"auto_cut": True, "decks": 2, "penetration": 50, "stacked_packs": [shoe("T T T 9")]}
    table = (
        api_of(service).table(1, "permanent_bank", **options).play("1 start, 1 stake 10, 1 stand")
    )
    project(service.client)
    assert "about 47 more cards" in table.get("/rounds/1/proof").json["detail"]


def test_a_round_that_is_too_long_has_no_proof(service, monkeypatch):
    table = stored(closed(_signed_round(_idle(_signing_table().play("1 start"), 60))), service)
    assert verdict(table, 1) == "sound"
    monkeypatch.setattr(proofs, "MAX_EVENTS", 60)
    assert table.get("/rounds/1/proof").problem == (409, "limit_reached")


def test_a_proof_never_ends_in_what_a_chat_program_takes_for_punctuation():
    texts = [write_proof(Proof("tbl", n, "", [Run("", "", [(n, n, n, n, n)])])) for n in range(500)]
    assert all(text[-1].isalnum() for text in texts)
