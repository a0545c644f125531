"""The scores as a Markdown table."""

from service.simulation.tally import Ratio
from tests.harness.houses.score import Score

HEADING = (
    "| The house | Rounds | Plain: edge | Traces | `joint_cut`: edge | Gain | Traces | Verdict |\n"
    + "|---" * 8
    + "|"
)
LEGEND = """
Edge and gain are in % of the stake, with 95% intervals. Gain is over honest play.
Traces count rounds. A round that the house calls off counts as a stake that won nothing.
`cheating` and `history_changed` are the client's errors, at which the player stops."""
LUCK_HEADING = (
    "\n| The house | Protected: lost, net | Marked: lost, net | Lost with a share withheld "
    "| Lost otherwise | `beyond_luck` |\n" + "|---" * 6 + "|"
)


def row(title: str, plain: Score | None, joint: Score | None) -> str:
    rounds = max(score.edge.count for score in (plain, joint) if score)
    cells = [title, f"{rounds:,}" if rounds else "", *_plain_cells(plain), *_joint_cells(joint)]
    return _row_of(cells)


def luck_row(title: str, score: Score) -> str:
    """What the victim's reports say, with their counts added across tables."""
    groups, luck = (score.protected, score.marked), score.luck
    results = [f"{it['losses']:,} of {it['rounds']:,}, {it['net']:+,}" for it in groups]
    withheld = f"{luck['withheld_lost']:,} of {luck['withheld']:,}"
    others = f"{luck['others_lost']:,} of {luck['others']:,}"
    return _row_of([title, *results, withheld, others, str(luck["beyond_luck"]).lower()])


def _row_of(cells: list[str]) -> str:
    return "|" + "".join(f" {cell} |" if cell else " |" for cell in cells)


def _plain_cells(score: Score | None) -> list[str]:
    if score is None:
        return ["", ""]
    if score.verdict == "refused":
        return ["", f"“{score.refusal}”"]
    return [_percent(score.edge), _traces(score)]


def _joint_cells(score: Score | None) -> list[str]:
    if score is None:
        return [""] * 4
    if score.verdict == "refused":
        return ["", "", f"“{score.refusal}”", score.verdict]
    return [_percent(score.edge), _percent(score.gain), _traces(score), _verdict(score)]


def _percent(ratio: Ratio) -> str:
    if not ratio.gain_squared:
        return "0"
    return f"{100 * ratio.gain / ratio.base:.1f} ± {100 * ratio.margin():.1f}"


def _traces(score: Score) -> str:
    found = sorted(score.traces.items())
    return ", ".join(f"{kind} {count:,}" for kind, count in found) or "none"


def _verdict(score: Score) -> str:
    """The verdict, with how many gaining rounds it speaks of."""
    count = {"traced": score.gained, "UNTRACED": score.untraced}.get(score.verdict)
    return score.verdict if count is None else f"{count:,} {score.verdict}"
