"""One short run with every kind of fault. Its evidence, doctored, then fails each check."""

import os
import pickle
import re
from typing import NamedTuple

import pytest
from click.testing import CliRunner, Result

from tests.harness.faults import __main__ as command
from tests.harness.faults import failover
from tests.harness.faults.evidence import Evidence
from tests.harness.faults.schedule import KINDS, schedule
from tests.harness.faults.wallets.sittings import sittings
from tests.system.faults import wallet_doctoring  # noqa: F401 (it adds to DOCTORINGS)
from tests.system.faults.doctoring import DOCTORINGS

SHORT = ["--seed", "1", "--faults", str(len(KINDS)), "--events", "2000", "--tables", "6"]
# test_failover.py makes the real ones.
NO_FAILOVERS = [*SHORT, "--failovers", "0"]


class Ran(NamedTuple):
    result: Result
    evidence: Evidence
    folder: os.PathLike


@pytest.fixture(scope="module")
def ran():
    real_run, given = command.run, []

    def watched_run(folder, seed, evidence, tables):
        given.extend((evidence, folder))
        return real_run(folder, seed, evidence, tables)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(command, "run", watched_run)
        return Ran(CliRunner().invoke(command.main, NO_FAILOVERS, catch_exceptions=False), *given)


def test_the_service_comes_through_every_kind_of_fault(ran):
    assert ran.result.exit_code == 0, ran.result.output
    assert sorted(fault.kind for fault in ran.evidence.bitten) == sorted(KINDS)
    for claim in command.CHECKS:
        assert f"ok     {claim}\n" in ran.result.output


def test_the_run_gave_every_check_something_to_judge(ran):
    evidence, tables = ran.evidence, ran.evidence.tables.values()
    causes = {event.cause.by for table in tables for event in table.log.events() if event.cause}
    assert {table.log.report.game for table in tables} == {"rotating_bank", "permanent_bank"}
    assert causes > {"seat", "operator"}
    assert evidence.answers[503, "unavailable"]
    assert all((evidence.resent, evidence.reconnected, evidence.delivered, evidence.audits))
    assert all((evidence.socket_moves, evidence.socket_subscribers))
    assert set(evidence.socket_resends) == {"by socket", "by POST"}
    assert f"\n{evidence.socket_moves:,} moves over sockets\n" in ran.result.output
    assert evidence.stored_ids == evidence.known_ids()
    assert sum(len(table.signed_receipts) for table in tables) > len(tables)
    assert re.search(
        r"\n[1-9]\d* joint-cut rounds at \d+ tables: [1-9]\d* shares", ran.result.output
    )
    assert b"SIGKILL" in evidence.output["web"]


def test_players_with_wallets_sat_in_both_rooms_and_by_hand(ran):
    rooms = {sitting.table.room for sitting in sittings(ran.evidence.wallets)}
    assert rooms == {"rotating_bank", "permanent_bank", None}


def test_the_run_leaves_no_files(ran):
    assert not os.path.exists(ran.folder)


@pytest.mark.parametrize(("check", "doctor"), DOCTORINGS, ids=lambda each: each.__name__)
def test_doctored_evidence_fails_its_check(ran, check, doctor):
    # A deep copy, at a fraction of the cost.
    evidence = pickle.loads(pickle.dumps(ran.evidence))
    assert not list(check(evidence))
    doctor(evidence)
    assert list(check(evidence))


def test_every_check_is_given_doctored_evidence():
    assert {check for check, _ in DOCTORINGS} == set(command.CHECKS.values())


def test_a_failed_check_is_printed_and_fails_the_command(ran, monkeypatch):
    async def doctored_run(folder, seed, evidence, tables):
        vars(evidence).update(vars(ran.evidence), deaths=["projector"])

    monkeypatch.setattr(command, "run", doctored_run)
    result = CliRunner().invoke(command.main, NO_FAILOVERS)
    assert result.exit_code == 1
    assert "FAILED nothing crashed\n         The projector process died" in result.output


def test_the_failovers_are_printed_and_can_fail_the_command_alone(ran, monkeypatch):
    async def sound_run(folder, seed, evidence, tables):
        vars(evidence).update(vars(ran.evidence))

    monkeypatch.setattr(command, "run", sound_run)
    monkeypatch.setattr(
        failover, "run_failovers", lambda count: failover.FailoverEvidence(count, adjusted=["tip"])
    )
    result = CliRunner().invoke(command.main, SHORT)
    assert result.exit_code == 1
    assert "\n2 failovers: 0 events and 1 adjustments answered" in result.output
    assert "The adjustment tip was answered, and is gone." in result.output
    assert all(f"ok     {claim}\n" in result.output for claim in command.CHECKS)
    assert "failover" not in ran.result.output


def test_the_seed_fixes_the_schedule():
    assert schedule(7, 200, 10**6) == schedule(7, 200, 10**6) != schedule(8, 200, 10**6)
    assert len(schedule(7, 200, 10**6)) == 200
