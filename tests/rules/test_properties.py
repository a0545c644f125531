"""What must hold after every command of seeded random play, for 2 to 10 seats."""

from collections import Counter
from itertools import product

import msgspec
import pytest

from service.log.commits import fold
from service.projections.snapshots import Snapshot, decode_snapshot
from service.projections.views import Names, table_view
from service.rules import engine
from service.rules import events as e
from service.rules.cards import PACK
from service.rules.refusals import Refusal
from service.rules.seeds import faces
from tests.support.felt import TABLE_ID, cause_of
from tests.support.random_play import random_play, random_table

tables = pytest.mark.parametrize(("seats", "seed"), list(product(range(2, 11), range(3))))


def start(seats, seed, moves=500):
    felt = random_table(seats * 100 + seed, seats)
    return felt, random_play(felt, seats * 100 + seed, moves)


def fresh_events(felt, play):
    seen = 0
    for _ in play:
        yield felt.events[seen:]
        seen = len(felt.events)


@tables
def test_each_card_is_in_exactly_one_place(seats, seed):
    felt, play = start(seats, seed)
    in_hands, used = {}, []
    for events in fresh_events(felt, play):
        for event in events:
            match event:
                case e.ShuffleCommitted():
                    used = []
                case e.CardBurned() | e.CardTurned():
                    used.append(event.card)
                case e.CardDealt() | e.CardShown():
                    in_hands[event.shuffle, event.position] = event.card
                case e.RoundEnded():
                    assert None not in in_hands.values()
                    used += in_hands.values()
                    in_hands = {}
        table, pack = felt.table, felt.table.pack
        if pack and pack.cut:
            held = [card or felt.seeds.face(table, *place) for place, card in in_hands.items()]
            undealt = [
                felt.seeds.face(table, pack.shuffle, n) for n in range(pack.drawn, pack.size)
            ]
            assert sorted(held + used + undealt) == sorted(PACK)


@tables
def test_chips_sum_to_zero_and_nobody_passes_their_credit(seats, seed):
    felt, play = start(seats, seed)
    books, limit = Counter(), felt.table.options.credit_limit
    for events in fresh_events(felt, play):
        for move in (event for event in events if isinstance(event, e.ChipsMoved)):
            books[move.payer] -= move.amount
            books[move.payee] += move.amount
            assert move.amount > 0
            assert limit is None or move.payer == "cashier" or books[move.payer] >= -limit
        table = felt.table
        assert sum(felt.balances()) - sum(table.debts.values()) + table.cashier == 0
        assert all(books[seat.account] == seat.balance for seat in table.seats.values())
    assert len(felt.all(e.SeatTaken)) == len(felt.all(e.SeatLeft))


def accepted(felt, seat, kind, /, **arguments):
    cause = cause_of("seat", seat, kind, **arguments)
    try:
        engine.decide(felt.table.fork(), cause, felt.now, felt.seeds.fork())
    except Refusal:
        return False
    return True


def check_answers(felt, seat, prompt):
    offers = {offer.type: offer for offer in prompt.actions} if prompt else {}
    right = {"prompt_id": prompt.id if prompt else 1}
    for kind in ("deal", "double", "redouble", "pass", "hit", "stand", "sell_bank", "keep_bank"):
        assert accepted(felt, seat, kind, **right) == (kind in offers)
        assert not accepted(felt, seat, kind, prompt_id=right["prompt_id"] + 1)
    for kind, field in (("stake", "amount"), ("bid", "amount"), ("cut", "position")):
        low, high = (offers[kind].min, offers[kind].max) if kind in offers else (10, 10)
        for value in {max(low - 1, 1), low, high, min(high + 1, 10**12)}:
            expected = kind in offers and low <= value <= high
            assert accepted(felt, seat, kind, **right, **{field: value}) == expected
    bidders = [bid.seat for bid in offers["accept_bid"].bids] if "accept_bid" in offers else []
    for other in felt.table.seats:
        assert accepted(felt, seat, "accept_bid", **right, seat=other) == (other in bidders)


@tables
def test_every_offered_action_is_accepted_and_every_other_refused(seats, seed):
    felt, play = start(seats, seed, moves=200)
    for move, _ in enumerate(play):
        bystander = list(felt.table.seats)[move % seats :][:1]
        for seat in {*felt.table.prompts, *bystander}:
            you = felt.view(seat).you
            check_answers(felt, seat, you.prompt)
            for kind in ("start", "sit_out", "sit_in", "leave"):
                assert accepted(felt, seat, kind) == (kind in [offer.type for offer in you.actions])


@tables
def test_no_table_gets_stuck(seats, seed):
    felt, play = start(seats, seed)
    for _ in play:
        table = felt.table
        could_play = len(table.in_play()) >= 2 and not table.paused and table.phase != "waiting"
        assert table.prompts or not (table.in_round or could_play)
        assert all(felt.offers(seat) for seat in table.prompts)
    assert felt.table.closed
    assert len(felt.all(e.ShuffleRevealed)) == len(felt.all(e.ShuffleCommitted))


@tables
def test_the_log_and_any_snapshot_give_the_same_table(seats, seed):
    felt, play = start(seats, seed, moves=200)
    table, folded = None, 0
    for _ in play:
        for commit in felt.commits[folded:]:
            table = fold(TABLE_ID, table, commit, commit.read_events())
        folded = len(felt.commits)
        table = decode_snapshot(msgspec.json.encode(Snapshot(table, ""))).table
        assert table == felt.table


class Twin:
    """The same table, but for the face of one face-down card."""

    def __init__(self, felt, seat, card, face):
        self.seat, self.place, self._face = seat, (card.shuffle, card.position), face
        self.table, self._seeds = felt.table.fork(), felt.seeds.fork()

    def commit(self, shuffle):
        return self._committed.get(shuffle) or self._seeds.commit(shuffle)

    def reveal(self, shuffle):
        return ""

    def face(self, table, shuffle, position):
        if (shuffle, position) == self.place:
            return self._face
        return self._seeds.face(table, shuffle, position)

    def keeps_up(self, felt):
        """Repeat the last command; False once the card is shown, or its holder's hit is refused."""
        commit = felt.commits[-1]
        cause, events = commit.read_cause(), commit.read_events()
        if self._shows(events):
            return False
        self._committed = {c.shuffle: c.commitment for c in felt.all(e.ShuffleCommitted)}
        self._seeds.known |= felt.seeds.known
        try:
            own = engine.decide(self.table, cause, commit.at, self)
        except Refusal:
            assert (cause.seat, cause.action.name()) == (self.seat, "hit")
            return False
        if self._shows(own):
            return False
        assert own == events
        return True

    def _shows(self, events):
        shown = (event for event in events if isinstance(event, e.CardShown))
        return any((event.shuffle, event.position) == self.place for event in shown)

    def view(self, seat, now):
        return table_view(self.table, "", Names(None, {}), self.table.seats.get(seat), self, now)


@tables
def test_a_face_down_card_changes_nothing_that_another_viewer_receives(seats, seed):
    felt, play = start(seats, seed, moves=300)
    twin, compared = None, 0
    for move, _ in enumerate(play):
        if twin and twin.keeps_up(felt):
            for viewer in (None, *felt.table.seats.keys() - {twin.seat}):
                assert twin.view(viewer, felt.now) == felt.view(viewer)
            assert twin.view(twin.seat, felt.now) != felt.view(twin.seat)
            compared += 1
            continue
        twin, table = None, felt.table
        hands = [(n, table.seats[n].hands[0]) for n in table.round_seats]
        if hidden := [(n, hand) for n, hand in hands if hand.cards and not hand.cards[0].face]:
            seat, hand = hidden[move % len(hidden)]
            others = [card for card in PACK if card != faces(table, hand, felt.seeds)[0]]
            twin = Twin(felt, seat, hand.cards[0], others[move % 51])
    assert compared > 20


@tables
def test_a_card_is_shown_early_only_to_settle_its_hand_or_for_the_bankers_turn(seats, seed):
    felt, play = start(seats, seed)
    for events in fresh_events(felt, play):
        if felt.table.in_round and not any(isinstance(event, e.RoundEnded) for event in events):
            allowed = {event.seat for event in events if isinstance(event, e.HandSettled)}
            allowed |= {felt.table.banker} if felt.table.phase == "banker_drawing" else set()
            assert {event.seat for event in events if isinstance(event, e.CardShown)} <= allowed
            assert not any(isinstance(event, e.ShuffleRevealed) for event in events)


def test_random_play_reaches_every_event_and_outcome():
    events = []
    for seats, seed in product(range(2, 11), range(3)):
        felt, play = start(seats, seed)
        list(play)
        events += felt.events
    # Only a table left alone for a day has its idle time extended.
    assert set(e.TYPE_NAMES) - {type(event) for event in events} == {e.IdleExtended}
    assert len({event.outcome for event in events if isinstance(event, e.HandSettled)}) >= 9
    assert any(isinstance(event, e.ShuffleCommitted) and event.size < 52 for event in events)
