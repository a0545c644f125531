"""The whole service as real processes, with play that goes on whatever happens to Redis."""

import http.client
import threading
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from random import Random

import msgspec

from service.audit.verify import verify
from service.bots.strategies import choose
from service.rules.games import read_options
from service.rules.views import TableView
from tests.support.api import Api
from tests.support.commands import vingtun
from tests.support.processes import SECRET, eventually, patiently, procfile_process, web_server
from tests.support.receiver import receiver
from tests.support.services import new_key, new_service
from tests.support.streams import parse
from tests.system.scale.visitors import check_room, open_room

_GAMES = {"rotating_bank": {}, "permanent_bank": {"next_round_seconds": 0}}


class Player:
    """A person at a table with a bot, so that play goes on only if the timekeeper does."""

    def __init__(self, api, game):
        self.table = api.table(game=game, **_GAMES[game])
        self.table.seat(player_id="p1", buy_in=10_000)
        self.table.seat(bot="basic", buy_in=10_000)
        self.acknowledged, self.buy_ins = [], 0
        self.send({"type": "start"})

    def play(self, stop):
        while not stop.wait(0.1):
            self.send({"type": "buy_in", "player_id": "p1", "amount": 1})
            self.buy_ins += 1
            view = msgspec.json.decode(self.read("", 1).text, type=TableView)
            if view.you.prompt:
                view.options = read_options(view.game, view.options)
                self.send(choose("basic", view, Random(view.seq)), 1)
        self.send({"type": "close"})
        self.send({"type": "void_round"})

    def read(self, tail, who=None):
        return patiently(lambda: self.table.get(tail, who))

    def send(self, action, who=None):
        idempotency_key = str(uuid.uuid4())
        answer = patiently(
            lambda: self.table.post("/actions", action, who, idempotency_key=idempotency_key)
        )
        if answer.status != 409:
            self.acknowledged += answer.ok()["events"]

    def listen(self):
        """Every event that the stream gives, until the table closes."""
        heard, after = [], "0"
        while not heard or heard[-1]["type"] != "table_closed":
            link = http.client.HTTPConnection(self.table.api.target[7:], timeout=60)
            query = f"token={self.table.watch_token}&after={after}"
            link.request("GET", f"{self.table.path}/stream?{query}")
            response = link.getresponse()
            assert response.status in (200, 503), response.read()
            for message in parse(response if response.status == 200 else ()):
                if message.name is None:
                    heard, after = [*heard, message.data], message.id
            link.close()
            time.sleep(0.1)
        return heard

    def check(self, heard):
        lines = self.read("/log").text.encode().splitlines()
        assert verify(lines).verdict == "sound"
        log = list(map(msgspec.json.decode, lines))
        assert heard == log
        assert all(it["hash"] == log[it["seq"] - 1]["hash"] for it in self.acknowledged)
        causes = [it["cause"] for it in log if it["cause"]]
        assert sum(it["action"]["type"] == "buy_in" for it in causes) == self.buy_ins
        assert self.read("/ledger").ok()["as_of_seq"] == len(log)


class Traffic:
    def __init__(self, players, visitors, playing):
        self.players, self._visitors, self._playing = players, visitors, playing

    def go_on(self):
        """Until every table has had more commands, the room more joins, and a bot has moved."""
        before = self._progress()
        bots = self._bot_moves()
        eventually(lambda: self._all_past(before) and self._bot_moves() > bots, seconds=60)

    def _all_past(self, before):
        for future in self._playing:
            assert not future.done(), future.exception()
        return all(now > n + 1 for now, n in zip(self._progress(), before, strict=True))

    def _progress(self):
        return [it.buy_ins for it in self.players] + [len(it.tokens) for it in self._visitors]

    def _bot_moves(self):
        return sum(player.read("/log").text.count('"by":"bot"') for player in self.players)


@contextmanager
def traffic(url, tables, **settings):
    """On the way out, checks that nothing was lost, repeated or left behind."""
    settings |= {"VINGTUN_WEBHOOK_ALLOW_PRIVATE": "on", "VINGTUN_ACCESS_LOG": "off"}
    client = new_service(url).client
    key, rooms_key = (new_key(client, app, sandbox=False) for app in ("test", "rooms"))
    with ThreadPoolExecutor(2 * tables + 2) as pool, ExitStack() as stack:
        for name in ("projector", "projector", "timekeeper", "timekeeper", "jobs"):
            stack.enter_context(procfile_process(name, url, **settings))
        api = Api(stack.enter_context(web_server(url, **settings))[0], key)
        hooked, stop = stack.enter_context(receiver()), threading.Event()
        stack.callback(stop.set)
        api.post("/v1/webhooks", {"url": hooked.url, "types": ["table_closed"]}).ok()
        players = [Player(api, [*_GAMES][number % 2]) for number in range(tables)]
        listening = [pool.submit(player.listen) for player in players]
        playing = [pool.submit(player.play, stop) for player in players]
        visitors = open_room(Api(api.target, rooms_key))
        visiting = [pool.submit(visitor.play, stop) for visitor in visitors]
        yield Traffic(players, visitors, playing + visiting)
        stop.set()
        for visited in visiting:
            visited.result(90)
        check_room(Api(api.target, rooms_key), visitors)
        for player, played, heard in zip(players, playing, listening, strict=True):
            played.result(90)
            player.check(heard.result(90))
        everyone = {player.table.id for player in players}
        eventually(lambda: {it.event["table_id"] for it in hooked.received} == everyone)
        assert len(api.get("/v1/tables?status=closed").ok()["tables"]) == tables
        checked = vingtun("rebuild", "--check", REDIS_URL=url, VINGTUN_SECRET_KEY=SECRET)
        assert checked.returncode == 0, checked
        assert "Wallets: 2 compared, 0 differ" in checked.stdout
