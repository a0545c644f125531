"""The games, by name."""

from typing import Any

import msgspec

from service.rules import permanent_bank, rotating_bank
from service.rules.options import Options
from service.rules.play import Game
from service.rules.terms import GameName

GAMES: dict[GameName, Game] = {
    "rotating_bank": rotating_bank.GAME,
    "permanent_bank": permanent_bank.GAME,
}


def read_options(game: GameName, values: dict[str, Any]) -> Options:
    """The game's own options, with defaults for those left out."""
    return msgspec.convert(values, GAMES[game].options)
