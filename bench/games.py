"""Tables that the benchmarks play, move by move, over HTTP or over sockets."""

import asyncio
import uuid
from typing import Any

import msgspec

from bench.harness import Connection, Socket


class _Waiting(msgspec.Struct):
    seat: int
    prompt_id: int
    kind: str


class _Hand(msgspec.Struct):
    cards: list[str | None]
    total: int | None


class _Seat(msgspec.Struct):
    hands: list[_Hand]


class _View(msgspec.Struct):
    seq: int
    round: int
    seats: list[_Seat]
    waiting_on: list[_Waiting]


class _Result(msgspec.Struct):
    table: _View


_read_result = msgspec.json.Decoder(_Result).decode


class Game:
    """One table, played move by move from the answers alone."""

    view: _View

    def __init__(self, path: str, tokens: list[str]) -> None:
        self.path, self.tokens = path, tokens

    async def send(self, link: Connection, credential: str, action: dict[str, Any]) -> None:
        self.view = _read_result(await link.post(f"{self.path}/actions", credential, action)).table

    async def move(self, link: Connection) -> None:
        seat, action = self._next()
        await self.send(link, self.tokens[seat], action)

    async def connect(self, port: int) -> list[Socket]:
        return [await Socket.open(port, self.path, token) for token in self.tokens]

    async def move_over(self, sockets: list[Socket]) -> None:
        """A move over the seat's own socket, which ends when every seat has been sent its view."""
        seat, action = self._next()
        sockets[seat].send({"type": "act", "id": str(uuid.uuid4()), "action": action})
        self.view = _read_result(await sockets[seat].receive()).table
        for other in sockets[:seat] + sockets[seat + 1 :]:
            if _read_result(await other.receive()).table.seq != self.view.seq:
                raise RuntimeError("A seat was sent another view than the mover's.")

    def _next(self) -> tuple[int, dict[str, Any]]:
        turn = self.view.waiting_on[0]
        return turn.seat - 1, {"prompt_id": turn.prompt_id, **self._choose(turn)}

    def _choose(self, turn: _Waiting) -> dict[str, Any]:
        match turn.kind:
            case "cut":
                return {"type": "cut", "entropy": uuid.uuid4().hex}
            case "stake":
                return {"type": "stake", "amount": 10}
            case "hand":
                hand = self.view.seats[turn.seat - 1].hands[0]
                # The last answer went to another seat, so only the face-up card may be known.
                guess = len(hand.cards) == 2 and str(hand.cards[1])[0] in "2345678"
                low = hand.total < 17 if hand.total else guess
                return {"type": "hit" if low else "stand"}
        return {"type": "deal" if turn.kind == "deal" else "pass"}


async def start_games(
    port: int, key: str, tables: int, seats: int, game: str = "rotating_bank", **options: Any
) -> list[Game]:
    """All are seated before any is started, so that their clocks run together."""
    link = await Connection.open(port)
    games = []
    for _ in range(tables):
        body = {"game": game, "options": options}
        table = msgspec.json.decode(await link.post("/v1/tables", key, body))["table"]
        path = f"/v1/tables/{table['id']}"
        seated = [await link.post(f"{path}/seats", key, {"name": "A player"}) for _ in range(seats)]
        games.append(Game(path, [msgspec.json.decode(each)["token"] for each in seated]))
    for each in games:
        await each.send(link, key, {"type": "start"})
    return games


async def play_tables(port: int, key: str, tables: int, rounds: int) -> list[Game]:
    """Play five-seat tables for some rounds, and close them."""

    async def play(game: Game) -> None:
        link = await Connection.open(port)
        while game.view.round < rounds:
            await game.move(link)
        await game.send(link, key, {"type": "close"})
        while game.view.waiting_on:
            await game.move(link)

    games = await start_games(port, key, tables, seats=5, decision_seconds=None)
    await asyncio.gather(*map(play, games))
    return games
