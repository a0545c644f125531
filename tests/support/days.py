"""Tables played through the rules alone, by good or bad players, at an honest house or one that
picks among seeds. Their logs are sound either way."""

from random import Random

import msgspec

from service.bots.strategies import choose
from service.day.luck import Luck, LuckCount
from service.day.reading import Days
from service.log.commits import EMPTY, make_commit
from service.rules import actions as a
from service.rules import engine
from service.rules import events as e
from service.rules.seeds import Seeds
from service.rules.views import Names, table_view
from service.simulation.quick_cards import QuickCards
from tests.support.felt import OPENING
from tests.support.logs import HOUSE

_ACTION = msgspec.json.Decoder(a.AnyAction).decode
_NO_WAITING = {"auto_cut": True, "decision_seconds": None}


def house_net(events):
    return -sum(it.paid for it in events if isinstance(it, e.HandSettled | e.InsuranceSettled))


class Game:
    """One table. With `picks`, the house tries that many seeds for each shuffle, and commits to
    the one whose first round it likes best."""

    def __init__(
        self,
        number,
        game="permanent_bank",
        seats=1,
        play="basic",
        picks=1,
        likes=house_net,
        **options,
    ):
        self.id, self.luck = f"tbl_{number:020x}", Random(number)
        self._play, self._picks, self._likes = play, picks, likes
        options = options if options.get("joint_cut") else _NO_WAITING | options
        sandbox = "stacked_packs" in options
        created = engine.create(a.CreateTable(game, options, sandbox))
        self.table, self._picked = engine.new_table(self.id, created, OPENING), None
        self.cards = Seeds(lambda: self._picked or self.luck.randbytes(32))
        creation = a.Cause("operator", None, a.CreateTable(game, created.options, sandbox))
        self.commands = [(OPENING, creation, [created])]
        for seat in range(1, seats + 1):
            self.order(a.TakeSeat(f"p{seat}"))

    def without_seeds(self):
        """Quicker, but gives no log."""
        self.cards = QuickCards(self.luck, self.table.options.full_pack)
        return self

    def order(self, action):
        self._run(a.Cause("operator", None, action))
        return self

    def play(self, rounds):
        if not self.table.round:
            self.order(a.Start())
        last = self.table.round + rounds - self.table.in_round
        while self.table.round < last or self.table.in_round:
            self.step()
        return self

    def step(self):
        self._run(self._next_cause(self.table, self.cards))

    def _next_cause(self, table, cards):
        if table.next_round_at:
            return a.Cause("clock", None, a.EndIntermission())
        if not table.prompts:
            return a.Cause("operator", None, a.Start())
        seat = next(iter(table.prompts))
        view = table_view(table, "", Names(None, {}), table.seats[seat], cards, table.at)
        choice = choose(self._play, view, self.luck)
        if choice["type"] == "pass" and view.you.prompt.kind == "stake":
            choice = choose("basic", view, self.luck)
        by = "bot" if table.seats[seat].bot else "seat"
        return a.Cause(by, seat, _ACTION(msgspec.json.encode(choice)))

    def _run(self, cause):
        if self._picks > 1 and self.table.pack is None and isinstance(cause.action, a.Stake):
            seeds = [self.luck.randbytes(32) for _ in range(self._picks)]
            self._picked = max(seeds, key=lambda seed: self._likes(self._rehearse(cause, seed)))
        at = self.table.next_round_at or self.table.at
        self.commands.append((at, cause, engine.decide(self.table, cause, at, self.cards)))
        self._picked = None

    def _rehearse(self, cause, seed):
        self._picked, table, cards = seed, self.table.fork(), self.cards.fork()
        events = engine.decide(table, cause, table.at, cards)
        while table.in_round:
            events += engine.decide(table, self._next_cause(table, cards), table.at, cards)
        return events

    def events(self):
        return (event for _, _, events in self.commands for event in events)

    def measured(self, part_ends=lambda event: False):
        """The luck of the rounds so far, in parts."""
        count, parts = LuckCount(Days()), []
        for event in self.events():
            if step := count.steps.get(type(event)):
                step(event, "2027")
            if part_ends(event):
                parts.append(count.luck)
                count.luck = Luck()
        return parts or [count.luck]

    def save(self, folder, close=True):
        """Write the signed log, and give its path."""
        if close:
            self.order(a.Close())
        head, last_round, lines = EMPTY, 0, []
        for at, cause, events in self.commands:
            commit, made = make_commit("", self.id, head, last_round, at, cause, events)
            head, last_round = commit.head, commit.bodies[-1].round
            lines += [line.json for line in made]
        signature = {"v": 2, "receipt": str(HOUSE.sign(self.id, head)), "key": HOUSE.public.text}
        path = folder / f"{self.id}.ndjson"
        path.write_bytes(b"\n".join([*lines, msgspec.json.encode(signature), b""]))
        return path
