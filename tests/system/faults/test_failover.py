"""One Sentinel failover under play. Its evidence, doctored, then fails each check."""

from copy import deepcopy

import pytest

from tests.harness.faults import failover


@pytest.fixture(scope="module")
def evidence():
    return failover.run_failovers(1)


@pytest.mark.parametrize("claim", failover.FAILOVER_CHECKS)
def test_the_service_comes_through_a_failover_with_nothing_set(evidence, claim):
    assert list(failover.FAILOVER_CHECKS[claim](evidence)) == []


def lose_an_answered_event(evidence):
    table = next(iter(evidence.tables.values()))
    table.log = [event for event in table.log if event["hash"] != next(iter(table.answered))]


def lose_an_adjustment(evidence):
    evidence.entries.remove(evidence.adjusted[-1])


def show_a_card_before_it_is_dealt(evidence):
    table = next(iter(evidence.tables.values()))
    dealt = [event for event in table.log if event["type"] == "card_dealt"][-1]
    table.seen["lost"] = dealt | {"hash": "lost"}


def lose_nothing(evidence):
    for table in evidence.tables.values():
        table.seen.clear()


def spoil_a_log(evidence):
    next(iter(evidence.tables.values())).verdict = "unsound"


@pytest.mark.parametrize(
    ("doctor", "check"),
    [
        (lose_an_answered_event, failover.answered_writes_kept),
        (lose_an_adjustment, failover.answered_writes_kept),
        (show_a_card_before_it_is_dealt, failover.no_seen_card_dealt_again),
        (lose_nothing, failover.failovers_bit),
        (spoil_a_log, failover.logs_sound),
    ],
)
def test_doctored_evidence_fails_its_check(evidence, doctor, check):
    doctored = deepcopy(evidence)
    doctor(doctored)
    assert list(check(doctored))
