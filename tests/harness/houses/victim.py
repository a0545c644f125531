"""The victim: basic strategy, played through the Python client's public API."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any
from unittest.mock import patch

import httpx2

from tests.harness.houses.strategy import basic_choice, derived
from vingtun_client import Cheating, MemoryStore, Seat, Vingtun, VingtunError
from vingtun_client.types import LogReport


class Victim:
    """One player's device at one table. It stops playing at the first thing that it objects to."""

    def __init__(
        self, secret: str, table_id: str, house: httpx2.BaseTransport, has_two_tabs: bool
    ) -> None:
        self.objection: VingtunError | None = None
        self.round = 1
        self._secret, self._table_id = secret, table_id
        http = httpx2.Client(transport=house, trust_env=False)
        self._device = Vingtun("http://house.test", store=MemoryStore(), http=http, patience=0)
        with self._playing():
            self._seat = self._open()
            self._other_tab = self._open() if has_two_tabs else None

    def entropy(self) -> str:
        """What the client will draw as its share or its cut in this round."""
        return derived(self._secret, self.round).hex()[:32]

    def take_turn(self) -> None:
        """Looks at the table, and answers its prompt."""
        if self.objection:
            return
        with self._playing():
            self._seat.refresh()
            self._answer()

    def look(self) -> None:
        if not self.objection:
            with self._playing():
                self._seat.refresh()

    def sit_in(self) -> None:
        with self._playing():
            self._seat.refresh()
            self._seat.act("sit_in")

    def verify(self) -> LogReport:
        return self._seat.verify()

    def _open(self) -> Seat:
        seat = self._device.seat(self._table_id, "the seat's token")
        # A thread would make runs differ. `take_turn` opens the share.
        seat.close()
        return seat

    def _answer(self) -> None:
        you = self._seat.view["you"]
        if not (you and you["prompt"]):
            return
        choice = basic_choice(self._seat.view)
        other_tab = self._other_tab if choice["type"] == "double_down" else None
        view = other_tab and other_tab.refresh()
        if not _act(self._seat, choice) and other_tab:
            # A person whose double is refused tries the next best move, here and in another tab.
            second = basic_choice(view, without="double_down")
            with suppress(VingtunError):
                _act(self._seat, second)
            _act(other_tab, second)

    @contextmanager
    def _playing(self) -> Iterator[None]:
        """Seeds the client's secrets, so that a run can be repeated, and notes an objection."""

        def seeded(size: int) -> str:
            return self.entropy() if size == 16 else derived(self._secret, "key").hex()

        try:
            with patch.object(secrets, "token_hex", seeded):
                yield
        except VingtunError as error:
            if isinstance(error, Cheating) or error.code == "history_changed":
                self.objection = error
            elif error.code != "unreachable":
                raise


def _act(seat: Seat, choice: dict[str, Any]) -> bool:
    fields = {name: value for name, value in choice.items() if name != "type"}
    return bool(seat.act(choice["type"], **fields))
