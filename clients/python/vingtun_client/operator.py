"""Running an app with its key: players, their wallets and limits, and the books."""

from collections.abc import Iterator, Mapping
from typing import Any, Unpack
from urllib.parse import quote

from vingtun_client import types
from vingtun_client.connection import Connection


class Operator:
    """An app, as an operator's or auditor's key sees it. Get one from `Vingtun.operator`.

    Each list is fetched page by page as it is read.
    """

    def __init__(self, connection: Connection, key: str) -> None:
        self._connection, self._key = connection, key

    def players(self, q: str | None = None) -> Iterator[types.ListedPlayer]:
        """Those with this id, or with a word of their name that starts so. The latest first."""
        return self._listed("/v1/players", "players", q=q)

    def player(self, player_id: str) -> types.Player:
        player: types.Player = self.request("GET", _path(player_id))
        return player

    def adjust(self, player_id: str, **fields: Unpack[types.NewAdjustment]) -> types.AdjustedWallet:
        """Gives or takes chips. An unknown player is refused, unless `existing_only` is false."""
        path, body = f"{_path(player_id)}/wallet/adjustments", {"existing_only": True, **fields}
        wallet: types.AdjustedWallet = self.request("POST", path, body)
        return wallet

    def set_limits(self, player_id: str, **fields: Unpack[types.NewLimits]) -> types.Limits:
        limits: types.Limits = self.request("PUT", f"{_path(player_id)}/limits", fields)
        return limits

    def erase(self, player_id: str) -> None:
        self.request("DELETE", _path(player_id))

    def wallet_entries(
        self, since: str | None = None, until: str | None = None, reason: str | None = None
    ) -> Iterator[types.WalletEntry]:
        wanted = {"since": since, "until": until, "reason": reason}
        return self._listed("/v1/wallets/entries", "entries", **wanted)

    def audits(self) -> Iterator[types.Audit]:
        return self._listed("/v1/audits", "audits")

    def request(
        self,
        method: str,
        path: str,
        body: Mapping[str, Any] | None = None,
        query: Mapping[str, Any] | None = None,
    ) -> Any:
        """Calls any route with the key."""
        return self._connection.request(method, path, self._key, body, query)

    def _listed(self, path: str, field: str, **query: str | None) -> Iterator[Any]:
        while True:
            page = self.request("GET", path, query=query)
            yield from page[field]
            if page["next_cursor"] is None:
                return
            query["cursor"] = page["next_cursor"]


def _path(player_id: str) -> str:
    # A URL folds these away, and the request would reach another route.
    if player_id in ("", ".", ".."):
        raise ValueError(f"No player has the id {player_id!r}.")
    return f"/v1/players/{quote(player_id, safe='')}"
