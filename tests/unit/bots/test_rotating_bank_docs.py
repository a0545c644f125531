"""The tables of docs/private-strategy.md. Run this module to print them afresh."""

from itertools import groupby

import pytest

from service.bots.rotating_bank.drawing import drawing, showdown_terms
from service.bots.rotating_bank.first_cards import edges
from service.bots.rotating_bank.hands import CHANCES
from service.bots.rotating_bank.staking import Terms, bank_value, staking
from service.rules.rotating_bank.options import RotatingBankOptions
from tests.support.spec import ROOT

OPTIONS = RotatingBankOptions()
NAMES = dict(zip([*range(2, 11), 1], "23456789TA", strict=True))


def markdown(head, *rows):
    lines = ["| " + " | ".join(map(str, row)) + " |" for row in (head, *rows)]
    return "\n".join([lines[0], "|---" * len(head) + "|", *lines[1:]]) + "\n"


def terms_for(players, bonus=OPTIONS.bonus, max_stake=OPTIONS.max_stake):
    return Terms(bonus, OPTIONS.min_stake, max_stake, players)


def first_cards():
    plan, table = staking(terms_for(1)), edges(OPTIONS.bonus, 1)

    def row(title, cell):
        return [title, *map(cell, NAMES)]

    def edge(first):
        return f"{sum(chance * table[first, card] for card, chance in CHANCES.items()):+.0%}"

    def doubles(high):
        exposures = {first: plan.exposures[first, high] for first in NAMES}
        return lambda first: yes(exposures[first].doubled + 2 * exposures[first].redoubled > 0)

    return markdown(
        row("Own first card", NAMES.get),
        row("Player's edge, undoubled", edge),
        row("Player stakes the most", lambda first: yes(first in plan.backed)),
        row("Player redoubles", lambda first: yes(first in plan.redoubled)),
        row("Banker doubles a low stake", doubles(False)),
        row("Banker doubles a high stake", doubles(True)),
    )


def yes(true):
    return "yes" if true else "no"


def stands_from(upcard, cards, soft):
    hits = drawing(OPTIONS.bonus, upcard).hits
    hands = [h for h in showdown_terms(OPTIONS.bonus) if h[1:] == (soft, cards, False)]
    stands = [hand.total for hand in hands if hand not in hits]
    # One figure describes the play only if every higher total stands too.
    assert all(hand.total < min(stands, default=22) for hand in hands if hand in hits)
    return min(stands, default="hit")


def player_draw():
    kinds = [(cards, soft) for cards in range(2, 7) for soft in (False, True)]
    rows = []
    for cells, group in groupby(NAMES, lambda up: [stands_from(up, *kind) for kind in kinds]):
        pairs = zip(cells[::2], cells[1::2], strict=True)
        rows.append([" ".join(map(NAMES.get, group)), *(f"{a} / {b}" for a, b in pairs)])
    return markdown(["Banker shows", *(f"{cards} cards" for cards in range(2, 7))], *rows)


def bank_values():
    def cell(terms):
        return f"{staking(terms).round_value:+.1f} / {bank_value(terms):+.0f}"

    sizes = (1, 3, 6)
    rows = [
        [f"`{bonus}`", most, *(cell(terms_for(players, bonus, most)) for players in sizes)]
        for most in (OPTIONS.max_stake, OPTIONS.min_stake)
        for bonus in ("always", "winning_hands", "never")
    ]
    return markdown(["`bonus`", "`max_stake`", *(f"{n + 1} seats" for n in sizes)], *rows)


TABLES = [first_cards, player_draw, bank_values]


@pytest.mark.parametrize("table", TABLES)
def test_the_docs_show_the_computed_play(table):
    assert table() in (ROOT / "docs" / "private-strategy.md").read_text()


if __name__ == "__main__":
    print(*(table() for table in TABLES), sep="\n")
