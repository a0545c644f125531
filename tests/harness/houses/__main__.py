"""Play dishonest houses against the Python client, at a plain table and at one with `joint_cut`.

Exits with 1 if one gains with no trace at `joint_cut`, or by forging a bid.
"""

import click

from tests.harness.houses.playing import play
from tests.harness.houses.report import HEADING, LEGEND, LUCK_HEADING, luck_row, row
from tests.harness.houses.trials import TRIALS

# An interval takes two.
_FEWEST_ROUNDS = 2


@click.command(help=__doc__)
@click.option(
    "--rounds",
    type=click.IntRange(1),
    default=300,
    show_default=True,
    help="For most houses at each table. Slow ones play fewer, and rare cheats more.",
)
@click.option("--seed", type=int, default=1, help="Fixes every seed and all entropy.")
@click.option(
    "--only", type=click.Choice(list(TRIALS)), multiple=True, help="A house. May be repeated."
)
def main(rounds: int, seed: int, only: tuple[str, ...]) -> None:
    click.echo(HEADING)
    failures, luck_rows = [], []
    for name in only or TRIALS:
        trial = TRIALS[name]
        length = max(_FEWEST_ROUNDS, round(rounds * trial.length))
        plain = play(trial, False, length, seed) if trial.plain_too else None
        joint = play(trial, True, length, seed) if trial.joint_too else None
        click.echo(row(trial.title, plain, joint))
        if (joint or plain).verdict == "UNTRACED":
            failures.append(name)
        if joint and joint.luck["withheld"]:
            luck_rows.append(luck_row(trial.title, joint))
    click.echo(LEGEND)
    if luck_rows:
        click.echo("\n".join([LUCK_HEADING, *luck_rows]))
    if failures:
        raise click.ClickException(f"These gain untraced: {', '.join(failures)}.")
    click.echo("\nAt joint_cut, no house gains untraced.")


if __name__ == "__main__":
    main()
