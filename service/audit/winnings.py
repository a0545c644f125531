"""For each game, a check of what every hand is owed that shares no code with the rules."""

from collections.abc import Callable, Mapping
from typing import Any, Protocol

from service.audit.permanent_bank import PermanentBankWinnings
from service.audit.rotating_bank import RotatingBankWinnings
from service.audit.steps import Steps
from service.rules.terms import GameName


class Winnings(Protocol):
    """One game's check of its stakes and results."""

    # The seat that the hands of this round are settled with, or 0 for the house.
    banker: int
    # They raise `Unsound` if a stake or a result is not what the cards make it.
    steps: Steps


# Each is made from the table's options.
WINNINGS: dict[GameName, Callable[[Mapping[str, Any]], Winnings]] = {
    "rotating_bank": RotatingBankWinnings,
    "permanent_bank": PermanentBankWinnings,
}
