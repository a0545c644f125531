"""A house's takings and traces, and whether they keep to the claim."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from service.simulation.tally import Ratio
from vingtun_client import add_luck
from vingtun_client.types import LogReport, Luck

Verdict = Literal["refused", "no gain", "traced", "luck", "UNTRACED"]

# From a 95% interval to one of 99.9%. With several houses that only guess, the narrower would
# fail about one run in five.
_WIDER = 3.29 / 1.96
# With fewer rounds the interval means little: three wins in a row would give it no width.
_FEWEST = 30


class Round(NamedTuple):
    """In chips. `gain` is what the victim lost beyond what honest play would have cost them."""

    stake: int
    lost: int
    gain: int
    # It took more than honest play would have, from cards that it knew. That is never luck.
    by_design: bool


@dataclass
class Score:
    edge: Ratio = field(default_factory=Ratio)
    gain: Ratio = field(default_factory=Ratio)
    # How many rounds have each kind of trace.
    traces: Counter[str] = field(default_factory=Counter)
    gained: int = 0
    untraced: int = 0
    # The victim's reports, added up across tables.
    protected: Counter[str] = field(default_factory=Counter)
    marked: Counter[str] = field(default_factory=Counter)
    luck: Luck = field(default_factory=add_luck)
    # What the engine said to the house's attempts: None, or why it refused.
    attempts: Counter[str | None] = field(default_factory=Counter)
    _untraced_by_design: int = 0
    _untraced_gain: Ratio = field(default_factory=Ratio)

    def add(self, played: Round, traces: set[str]) -> None:
        self.edge.add(played.lost, played.stake)
        self.gain.add(played.gain, played.stake)
        self.traces.update(traces)
        self.gained += played.gain > 0
        if not traces:
            self.untraced += played.gain > 0
            self._untraced_by_design += played.by_design
            self._untraced_gain.add(played.gain, played.stake)

    def add_report(self, report: LogReport) -> None:
        if luck := report["luck"]:
            self.protected.update(report["protected"])
            self.marked.update(report["marked"])
            self.luck = add_luck(self.luck, luck)

    @property
    def refusal(self) -> str | None:
        """Why the house cannot exist, if all that it tried was refused."""
        return None if None in self.attempts else next(iter(self.attempts), None)

    @property
    def verdict(self) -> Verdict:
        """One untraced gain from known cards is too many.

        A house that swaps one unknown deal for another gains some rounds and loses others, so
        there it is the sum that must be within chance of nothing.
        """
        if self._untraced_by_design or (self.untraced and _beyond_luck(self._untraced_gain)):
            return "UNTRACED"
        if self.untraced:
            return "luck"
        if self.gained:
            return "traced"
        return "refused" if self.refusal else "no gain"


def _beyond_luck(gain: Ratio) -> bool:
    return gain.count >= _FEWEST and gain.gain / gain.base > _WIDER * gain.margin()
