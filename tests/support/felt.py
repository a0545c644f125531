"""A table played through the rules alone, with a clock and seeds that the test controls."""

from random import Random

import msgspec

from service.log.commits import EMPTY, make_commit
from service.log.moves import check_signature, note_prompt_hashes
from service.rules import engine, timers
from service.rules import events as e
from service.rules.actions import AnyAction, Cause, CreateTable
from service.rules.seeds import Seeds
from service.rules.views import Names, table_view

TABLE_ID = "tbl_00000000000000000000"
OPENING = 1_800_000_000_000
# `msgspec.convert` would work out the union anew each time, which costs more than most commands.
_ACTION = msgspec.json.Decoder(AnyAction)
_UNPROMPTED = ("start", "sit_out", "sit_in", "leave", "set_key")


def cause_of(by, seat, kind, /, **arguments):
    return Cause(by, seat, _ACTION.decode(msgspec.json.encode({"type": kind, **arguments})))


class Felt:
    def __init__(self, seats=0, seed=0, game="rotating_bank", **options):
        luck = Random(seed)
        self.now, self.seeds = OPENING, Seeds(lambda: luck.randbytes(32))
        created = engine.create(CreateTable(game, options, sandbox=True))
        self.table = engine.new_table(TABLE_ID, created, self.now)
        self.events, self.commits, self.lines = [], [], []
        action = CreateTable(game, created.options, sandbox=True)
        self._record(0, Cause("operator", None, action), [created])
        for number in range(1, seats + 1):
            self.operator("take_seat", player_id=f"p{number}")

    def run(self, cause):
        table, seeds = self.table.fork(), self.seeds.fork()
        events = engine.decide(table, cause, self.now, seeds)
        check_signature(self.table, cause)
        self._record(self.table.round, cause, events)
        note_prompt_hashes(table, self.lines[-len(events) :])
        self.table, self.seeds = table, seeds
        return events

    def _record(self, last_round, cause, events):
        head = self.commits[-1].head if self.commits else EMPTY
        commit, lines = make_commit("id", TABLE_ID, head, last_round, self.now, cause, events)
        self.events += events
        self.commits.append(commit)
        self.lines += lines

    def operator(self, kind, /, **arguments):
        return self.run(cause_of("operator", None, kind, **arguments))

    def act(self, seat, kind, /, **arguments):
        if kind not in _UNPROMPTED and seat in self.table.prompts:
            arguments.setdefault("prompt_id", self.table.prompts[seat].id)
        by = "bot" if self.table.seats[seat].bot else "seat"
        return self.run(cause_of(by, seat, kind, **arguments))

    def play(self, script):
        """Moves such as "2 stake 10, 1 pass, 2 stand"."""
        for move in script.split(","):
            seat, kind, *amount = move.split()
            self.act(int(seat), kind, **({"amount": int(amount[0])} if amount else {}))
        return self

    def time_out(self, late=0):
        """Move the clock to the next deadline, and let it act."""
        self.now = max(self.now, timers.next_deadline(self.table)) + late
        return self.run(Cause("clock", None, timers.overdue(self.table, self.now)))

    def view(self, seat=None):
        viewer = self.table.seats.get(seat)
        return table_view(self.table, "", Names(None, {}), viewer, self.seeds, self.now)

    def offers(self, seat):
        return {offer.type: offer for offer in self.view(seat).you.prompt.actions}

    def asked(self):
        return {seat: prompt.kind for seat, prompt in self.table.prompts.items()}

    def balances(self):
        return [seat.balance for _, seat in sorted(self.table.seats.items())]

    def all(self, kind):
        return [event for event in self.events if isinstance(event, kind)]

    def results(self):
        return [(event.seat, event.outcome, event.paid) for event in self.all(e.HandSettled)]


def stack(*hands):
    """The pack that gives these hands to the seats from the banker leftwards, and burns a 3."""
    hands = [hand.split() for hand in hands]
    ranks = [hand[0] for hand in hands] + [hand[1] for hand in hands]
    ranks += [rank for hand in (*hands[1:], hands[0]) for rank in hand[2:]]
    suits = {}
    cards = [rank + suits.setdefault(rank, list("CDHS")).pop(0) for rank in ranks]
    return ["3" + suits.get("3", "S")[-1], *cards]


def dealt(*hands, chips=(), **options):
    """Seat 1 banks with the first hand, the first cards are out, and stakes are awaited."""
    felt = Felt(auto_cut=True, stacked_packs=[["JS"], stack(*hands)], **options)
    for number in range(1, len(hands) + 1):
        felt.operator("take_seat", player_id=f"p{number}", buy_in=chips[number - 1] if chips else 0)
    return felt.play("1 start, 1 deal")


def staked(*hands, **options):
    """As `dealt`, with 10 staked on every hand and no double."""
    felt = dealt(*hands, **options)
    for seat in list(felt.asked()):
        felt.act(seat, "stake", amount=10)
    return felt.play("1 pass")


def draw_out(felt, *hands):
    """Hit each hand up to the cards that it was given, and stand."""
    while felt.table.in_round:
        [seat] = felt.asked()
        held = len(felt.table.seats[seat].hands[0].cards)
        felt.act(seat, "hit" if held < len(hands[seat - 1].split()) else "stand")
    return felt


def played(*hands, **options):
    return draw_out(staked(*hands, **options), *hands)
