"""Following a log event by event, with every check. Play and `verify` both go through here."""

from vingtun_client.proof.cards import check_cards
from vingtun_client.proof.conduct import check_conduct
from vingtun_client.proof.decisions import check_decision
from vingtun_client.proof.evolve import evolve
from vingtun_client.proof.faults import Fault, Json, NeedsNewerRelease, require, well_formed
from vingtun_client.proof.payments import Payments
from vingtun_client.proof.table import Table

_GAMES = ("rotating_bank", "permanent_bank")
_LATEST_RULES = 3


def check_created(event: Json) -> None:
    require(event["type"] == "table_created", "rules", "A log begins with `table_created`.")
    if event["data"]["game"] not in _GAMES or event["data"]["rules_version"] > _LATEST_RULES:
        raise NeedsNewerRelease("format", "This table's rules need a newer vingtun-client.")
    may_stack = event["data"]["sandbox"] or not event["data"]["options"]["stacked_packs"]
    if not may_stack:
        raise Fault("rules", "Only a sandbox may stack a pack.", event["seq"])


class Audit:
    """A table, and the checks on each event that changes it."""

    def __init__(self, table: Table) -> None:
        self.table = table
        self._payments = Payments()

    def follow(self, event: Json) -> None:
        """Checks and applies the next event of the chain."""
        try:
            with well_formed("The event"):
                check_conduct(self.table, event)
                check_decision(self.table, event)
                check_cards(self.table, event)
                self._payments.check(self.table, event)
                evolve(self.table, event)
        except Fault as fault:
            fault.seq = event["seq"]
            raise
