"""Where players with wallets sit: a room for each game, and a table for each, made by hand."""

from typing import Any

from tests.harness.faults.choices import GAMES
from tests.harness.faults.client import Client

# Few seats, so that joins compete for them. Short times, so that whoever walks away is soon gone.
_OPTIONS = {
    "wallet": True,
    "max_seats": 3,
    "auto_cut": True,
    "decision_seconds": 1,
    "unseat_after_seconds": 1,
    "idle_close_seconds": 3,
}


class Venues:
    def __init__(self, key: str) -> None:
        self.key = key
        # By game.
        self._hand_made: dict[str, str] = {}

    async def open_rooms(self, client: Client) -> None:
        """Each is named after its game."""
        for game in GAMES:
            await client.ask(f"/v1/rooms/{game}", self.key, _settings(game), "PUT")

    async def hand_made(self, client: Client, game: str) -> str:
        if game not in self._hand_made:
            answer = await client.ask("/v1/tables", self.key, _settings(game))
            self._hand_made[game] = answer.json()["table"]["id"]
        return self._hand_made[game]

    def pass_over(self, game: str, table_id: str) -> None:
        if self._hand_made.get(game) == table_id:
            del self._hand_made[game]


def _settings(game: str) -> dict[str, Any]:
    brisk = {"next_round_seconds": 0} if game == "permanent_bank" else {}
    return {"game": game, "options": _OPTIONS | brisk}
