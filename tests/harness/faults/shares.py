"""The pledges and shares of the people at one `joint_cut` table."""

from random import Random

from service.rules.permanent_bank.joint_cut import pledge_of
from service.rules.views import TableView

_PLEDGING = 0.75


class Shares:
    def __init__(self, luck: Random) -> None:
        self._luck = luck
        # By seat, for its latest stake.
        self._pledged: dict[int, str] = {}

    def fields(self, action_type: str, view: TableView, seat: int) -> dict[str, str]:
        """What an answer gains: most stakes a pledge, and the cut that follows one its entropy."""
        if action_type == "stake":
            self._pledged.pop(seat, None)
            if self._luck.random() < _PLEDGING:
                self._pledged[seat] = self._luck.randbytes(16).hex()
                return {"pledge": pledge_of(view.id, view.round, seat, self._pledged[seat])}
        if action_type == "cut" and seat in self._pledged:
            return {"entropy": self._pledged[seat]}
        return {}
