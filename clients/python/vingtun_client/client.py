"""A service, and its players."""

import uuid
from collections.abc import Mapping
from functools import partial
from typing import Any, Self, Unpack
from urllib.parse import quote

import httpx2

from vingtun_client.connection import Connection
from vingtun_client.errors import VingtunError
from vingtun_client.operator import Operator
from vingtun_client.proof.faults import Json
from vingtun_client.proof.signatures import is_house_key
from vingtun_client.records import PlayerRecord, Record, trusted_keys
from vingtun_client.routes import TableRoutes
from vingtun_client.seat import Seat
from vingtun_client.stores import FileStore, Store
from vingtun_client.types import (
    Limits,
    NewLimits,
    NewRoomSeat,
    PlayerSeat,
    RankedPlayer,
    Room,
    WalletView,
)
from vingtun_client.witness import Witness

_MOST_FORMER_GUESTS = 10


class Vingtun:
    """One Vingtun service.

    `store` keeps tokens, keys and receipts, by default in the user's state directory. Give your own
    `http` for a proxy, a private CA or another transport. It then carries everything, so tables are
    followed by their stream. A request is repeated for up to `patience` seconds.
    """

    def __init__(
        self,
        url: str,
        *,
        store: Store | None = None,
        http: httpx2.Client | None = None,
        patience: float = 30,
    ) -> None:
        self.url = url.strip().rstrip("/")
        if not self.url.startswith(("http://", "https://")):
            raise ValueError(f"A service's URL begins with http:// or https://, unlike {url!r}.")
        self.store = FileStore() if store is None else store
        self._owns_http = http is None
        self._connection = Connection(self.url, http, patience)

    def guest(self, public_key: str, name: str | None = None) -> "Player":
        """The guest that this store has by that name in the key's app, or else a new one."""
        app = self.request("GET", "/v1/rooms", public_key)["app"]
        record = Record(self.store, self.url, "guest", app, name)
        kept = record.change(_with_idempotency_key)
        if "token" in kept:
            if player := self._known(kept["token"]):
                return player
            for token in reversed(kept.get("former_tokens", [])):
                if player := self._known(token):
                    record.change(partial(_take_back, player))
                    return player
            kept = record.change(lambda now: _with_idempotency_key(_without(now, kept["token"])))
        if "token" not in kept:
            # Processes that race here share the key, and so get one guest.
            body, once = {"name": name}, kept["idempotency_key"]
            made = self.request("POST", "/v1/guests", public_key, body, idempotency_key=once)
            record.change(lambda now: now.update(made | now))
            kept = record.read()
        return Player(self, kept["player_id"], kept["token"])

    def player(self, token: str) -> "Player":
        """The player whose token this is."""
        # The wallet names its player too, and never waits for the service's projector.
        wallet = self.request("GET", "/v1/players/me/wallet", token)
        return Player(self, wallet["player_id"], token.strip())

    def operator(self, key: str) -> Operator:
        """The app of an operator's or an auditor's key, which is never stored."""
        return Operator(self._connection, key)

    def seat(self, table_id: str, token: str) -> Seat:
        """The seat that a token holds or, with any other credential, a watcher's place."""
        routes = TableRoutes(self._connection, table_id, token.strip())
        view = routes.view()
        own = [it for it in view["seats"] if view["you"] and it["seat"] == view["you"]["seat"]]
        return Seat(self._witness(routes, own[0]["player_id"] if own else None), view)

    def request(
        self,
        method: str,
        path: str,
        token: str | None = None,
        body: Mapping[str, Any] | None = None,
        query: Mapping[str, Any] | None = None,
        *,
        idempotency_key: str | None = None,
    ) -> Any:
        """Calls any route, and gives its JSON. However often it is repeated, it counts once."""
        return self._connection.request(method, path, token, body, query, idempotency_key)

    def trust(self, key: str) -> None:
        """Accepts another of the house's signing keys, such as that of an `untrusted_key` error."""
        if not is_house_key(key):
            raise ValueError("This is not a sound signing key, as GET /v1/signing-keys gives one.")
        trusted_keys(self.store, self.url).change(
            lambda kept: kept.update(keys=sorted({*kept.get("keys", []), key}))
        )

    def close(self) -> None:
        """Closes the idle connections, unless `http` was yours. Close each seat first."""
        if self._owns_http:
            self._connection.http.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _known(self, token: str) -> "Player | None":
        try:
            return self.player(token)
        except VingtunError as error:
            if error.status != 401:
                raise
            return None

    def _witness(self, routes: TableRoutes, player_id: str | None) -> Witness:
        return Witness(routes, PlayerRecord(self.store, self.url, player_id), player_id)

    def _joined(self, player_id: str, joined: Json) -> tuple[Witness, Json]:
        routes = TableRoutes(self._connection, joined["table_id"], joined["token"])
        return self._witness(routes, player_id), joined["table"]


class Player:
    """Someone with a wallet. Get one from `Vingtun.guest` or `Vingtun.player`."""

    def __init__(self, service: Vingtun, player_id: str, token: str) -> None:
        self._service, self.id, self.token = service, player_id, token

    def join(self, room: str, **fields: Unpack[NewRoomSeat]) -> Seat:
        """Takes a seat in a room, or gives the one that the player has there."""
        path = f"/v1/rooms/{quote(room, safe='')}/seats"

        def rejoin(witness: Witness) -> tuple[Witness, Json] | None:
            joined = self.request("POST", path, {"move_only": True})
            has_moved = joined["token"] != witness.routes.token
            return self._service._joined(self.id, joined) if has_moved else None

        first = self._service._joined(self.id, self.request("POST", path, fields))
        return Seat(*first, rejoin=rejoin)

    def wallet(self) -> WalletView:
        wallet: WalletView = self.request("GET", "/v1/players/me/wallet")
        return wallet

    def rooms(self) -> list[Room]:
        return list(self.request("GET", "/v1/rooms")["rooms"])

    def leaderboard(self, limit: int | None = None) -> list[RankedPlayer]:
        return list(self.request("GET", "/v1/leaderboard", query={"limit": limit})["players"])

    def games(self) -> list[PlayerSeat]:
        """The seats that the player has. Go back to one with `join(room, resume_only=True)`."""
        return list(self.request("GET", "/v1/players/me")["seats"])

    def set_limits(self, **fields: Unpack[NewLimits]) -> Limits:
        """Self-exclusion, or a loss limit. Only the operator can loosen either."""
        limits: Limits = self.request("PUT", "/v1/players/me/limits", fields)
        return limits

    def request(
        self,
        method: str,
        path: str,
        body: Mapping[str, Any] | None = None,
        query: Mapping[str, Any] | None = None,
    ) -> Any:
        """Calls any route with the player's token."""
        return self._service.request(method, path, self.token, body, query)


def _with_idempotency_key(guest: Json) -> Json:
    guest.setdefault("idempotency_key", str(uuid.uuid4()))
    return guest


def _take_back(player: Player, guest: Json) -> None:
    """Makes a former guest the present one, and sets the present one aside."""
    tokens = [*guest.get("former_tokens", []), guest.get("token")]
    former = [token for token in tokens if token not in (None, player.token)]
    guest.update(player_id=player.id, token=player.token, former_tokens=former)


def _without(guest: Json, token: str) -> Json:
    """Sets aside a token that the service does not know. A restored backup may know it again."""
    if guest.get("token") == token:
        former = [*guest.get("former_tokens", []), token][-_MOST_FORMER_GUESTS:]
        guest.clear()
        guest["former_tokens"] = former
    return guest
