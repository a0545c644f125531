"""Play dishonest houses against basic strategy, at a plain table and at one with `joint_cut`.

Exits with 1 if, at `joint_cut`, one gains with no trace from a client that does its part.
"""

import click

from tests.harness.houses.playing import play
from tests.harness.houses.report import HEADING, LEGEND, row
from tests.harness.houses.trials import TRIALS

# An interval takes two.
_FEWEST_ROUNDS = 2


@click.command(help=__doc__)
@click.option(
    "--rounds",
    type=click.IntRange(1),
    default=600,
    show_default=True,
    help="For most houses at each table. Slow ones play fewer, and rare cheats more.",
)
@click.option("--seed", type=int, default=1, help="Fixes every seed and all entropy.")
@click.option(
    "--only", type=click.Choice(list(TRIALS)), multiple=True, help="A house. May be repeated."
)
def main(rounds: int, seed: int, only: tuple[str, ...]) -> None:
    click.echo(HEADING)
    failures = []
    for name in only or TRIALS:
        trial = TRIALS[name]
        length = max(_FEWEST_ROUNDS, round(rounds * trial.length))
        plain = play(trial, False, length, seed) if trial.plain_too else None
        joint = play(trial, True, length, seed)
        click.echo(row(trial.title, plain, joint))
        if trial.is_claimed and joint.verdict == "UNTRACED":
            failures.append(name)
    click.echo(LEGEND)
    if failures:
        raise click.ClickException(f"At joint_cut, these gain untraced: {', '.join(failures)}.")
    click.echo("At joint_cut, no house gains untraced from a client that does its part.")


if __name__ == "__main__":
    main()
