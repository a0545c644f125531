"""What a simulation found, as data and in words."""

from collections.abc import Iterator
from typing import Any

from msgspec import Struct

from service.rules.terms import GameName, Outcome
from service.simulation.playing import Plan
from service.simulation.tally import Ratio, Tally


class Estimate(Struct):
    """A mean and its 95% interval."""

    mean: float
    low: float
    high: float


class Worth(Struct):
    """The bank's gain. `stakes` is `chips` over the mean opening stake."""

    chips: Estimate
    stakes: Estimate


class Tenures(Struct):
    """The bank's spells with one holder, of those that ended."""

    count: int
    mean_rounds: float
    worth: Worth
    losing_percent: float
    worst_loss: int


class Frequency(Struct):
    """How many hands had one outcome, and their share of all hands."""

    hands: int
    percent: float


class Odds(Struct):
    """The result of a simulation.

    `edge_percent` is the bank's gain over the opening stakes. `worst_run` is the most chips that it
    lost from any high to a later low. `tenures` is null until two have ended.
    """

    game: GameName
    options: dict[str, Any]
    seats: int
    seed: int
    rounds: int
    hands: int
    mean_stake: float
    edge_percent: Estimate
    round_worth: Worth
    tenures: Tenures | None
    worst_run: int
    outcomes: dict[Outcome, Frequency]


def odds_of(plan: Plan, tally: Tally) -> Odds:
    hands, stake = tally.outcomes.total(), tally.rounds.base / tally.stakes
    return Odds(
        game=plan.created.game,
        options=plan.created.options,
        seats=plan.seats,
        seed=plan.seed,
        rounds=tally.rounds.count,
        hands=hands,
        mean_stake=stake,
        edge_percent=_estimate(tally.rounds, unit=0.01),
        round_worth=_worth(tally.round_chips, stake),
        tenures=_tenures(tally, stake) if tally.tenure_chips.count > 1 else None,
        worst_run=tally.run.worst_fall,
        outcomes={name: Frequency(n, 100 * n / hands) for name, n in tally.outcomes.most_common()},
    )


def in_words(odds: Odds) -> Iterator[str]:
    yield _row("Game", f"{odds.game}, {odds.seats} seated, seed {odds.seed}")
    yield _row("Played", f"{odds.rounds:,} rounds, {odds.hands:,} hands")
    yield _row("Mean opening stake", f"{odds.mean_stake:,.2f} chips")
    yield _row("The bank's edge", f"{_spread(odds.edge_percent)} % of opening stakes")
    yield _row("A round is worth", _in_both_units(odds.round_worth))
    if tenures := odds.tenures:
        yield _row("A tenure is worth", _in_both_units(tenures.worth))
        yield _row("A tenure lasts", f"{tenures.mean_rounds:.1f} rounds, of {tenures.count:,} seen")
        losses = f"{tenures.losing_percent:.1f}%, the worst by {tenures.worst_loss:,} chips"
        yield _row("Tenures that lose", losses)
    yield _row("The bank's worst run", f"{odds.worst_run:,} chips down from a high")
    yield "Each ± is a 95% interval."
    yield ""
    yield f"{'Outcome':16}{'Hands':>14}{'Share':>10}"
    for name, frequency in odds.outcomes.items():
        yield f"{name:16}{frequency.hands:14,}{frequency.percent:9.3f}%"


def _tenures(tally: Tally, stake: float) -> Tenures:
    count = tally.tenure_chips.count
    return Tenures(
        count=count,
        mean_rounds=tally.tenure_rounds / count,
        worth=_worth(tally.tenure_chips, stake),
        losing_percent=100 * tally.losing_tenures / count,
        worst_loss=-tally.worst_tenure,
    )


def _worth(chips: Ratio, stake: float) -> Worth:
    return Worth(_estimate(chips, unit=1), _estimate(chips, unit=stake))


def _estimate(ratio: Ratio, unit: float) -> Estimate:
    mean, margin = ratio.gain / ratio.base / unit, ratio.margin() / unit
    return Estimate(mean, mean - margin, mean + margin)


def _in_both_units(worth: Worth) -> str:
    return f"{_spread(worth.stakes)} stakes, or {_spread(worth.chips)} chips"


def _spread(estimate: Estimate) -> str:
    return f"{estimate.mean:+,.3f} ± {estimate.high - estimate.mean:,.3f}"


def _row(title: str, value: str) -> str:
    return f"{title + ':':23}{value}"
