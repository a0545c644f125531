"""The auditor's own counts of cards and chips, which do not rely on the rules."""

from service.audit.card_count import CardCount
from service.audit.chip_count import ChipCount
from service.audit.steps import in_turn
from service.audit.verify import verify
from service.log.entries import read_entries
from tests.support.logs import lines, rehashed


def count(log):
    """Run only the counts over these events. A fault is raised."""
    entries = list(read_entries(rehashed(log)))
    steps = in_turn(CardCount().steps, *ChipCount(entries[0].event).parts)
    for entry in entries:
        for step in steps[type(entry.event)]:
            step(entry, entry.event)


def caught(felt, check, kind):
    """The detail of the fault that this check must find at an event of this class."""
    fault = verify(lines(felt)).fault
    assert (fault.check, type(felt.events[fault.seq - 1])) == (check, kind)
    return fault.detail
