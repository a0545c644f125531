"""What must hold after every command of seeded random play, in both games, with any seats."""

from collections import Counter
from functools import cache
from itertools import product
from typing import NamedTuple, get_args

import msgspec
import pytest

from service.audit.verify import verify
from service.books.snapshots import Snapshot, decode_snapshot
from service.log.commits import fold
from service.rules import engine
from service.rules import events as e
from service.rules.cards import PACK
from service.rules.games import GAMES
from service.rules.refusals import Refusal
from service.rules.seeds import Seeds
from service.rules.state import Table
from service.rules.terms import DEALER, Outcome
from service.rules.views import Names, table_view
from service.tables.timekeeping import next_turn
from tests.support.felt import TABLE_ID, Felt, cause_of
from tests.support.joint_cut import share_of
from tests.support.random_play import random_play, random_table

PRIVATE = list(product(["rotating_bank"], range(2, 11), range(3)))
CASINO = list(product(["permanent_bank"], range(1, 8), range(2)))
# The seed of each of these tables picks its options of later versions.
LATER_OPTIONS = {
    10: {"max_rounds": 8},
    11: {"unseat_after_seconds": 2, "credit_limit": 0},
    12: {"round_down": True, "min_stake": 1, "max_stake": 25, "credit_limit": 0},
    13: {"joint_cut": True, "decks": 4, "decision_seconds": 30, "auto_cut": False},
    14: {
        "joint_cut": True,
        "decks": 6,
        "decision_seconds": 9,
        "auto_cut": False,
        "credit_limit": 0,
    },
    15: {"signed_moves": True},
}
LATER = [
    *product(["rotating_bank"], [3], [10, 11]),
    *product(["permanent_bank"], [4], range(10, 15)),
]
# Its answers need signatures, so only the tests that send none of their own use it.
SIGNED = ("rotating_bank", 3, 15)


tables = pytest.mark.parametrize(("game", "seats", "seed"), PRIVATE + CASINO + LATER)
PLAIN_ANSWERS = (
    "deal", "double", "redouble", "pass", "hit", "stand", "sell_bank", "keep_bank",
    "double_down", "split", "surrender", "insure",
)  # fmt: skip


def start(game, seats, seed, moves=500):
    felt = random_table(seats * 100 + seed, seats, game, **LATER_OPTIONS.get(seed, {}))
    return felt, random_play(felt, seats * 100 + seed, moves)


class Moment(NamedTuple):
    """One command's events, with the table and the seeds as it left them."""

    events: list[e.Event]
    table: Table
    seeds: Seeds


@pytest.fixture(scope="module")
def played():
    """Gives a finished game and each of its moments. It is played once, for all who only look."""

    @cache
    def play_out(game, seats, seed):
        felt, play = start(game, seats, seed)
        moments, seen = [], 0
        for _ in play:
            moments.append(Moment(felt.events[seen:], felt.table, felt.seeds))
            seen = len(felt.events)
        return felt, moments

    yield play_out
    play_out.cache_clear()


@tables
def test_each_card_is_in_exactly_one_place(played, game, seats, seed):
    _, moments = played(game, seats, seed)
    in_hands, used, gone = {}, [], set()
    for events, table, seeds in moments:
        for event in events:
            match event:
                case e.ShuffleCommitted():
                    used, gone = [], set()
                case e.CardBurned() | e.CardTurned():
                    used.append(event.card)
                    gone.add((event.shuffle, getattr(event, "position", 0)))
                case e.CardDealt() | e.CardShown():
                    in_hands[event.shuffle, event.position] = event.card
                    gone.add((event.shuffle, event.position))
                case e.RoundEnded():
                    assert None not in in_hands.values()
                    used += in_hands.values()
                    in_hands = {}
        if (pack := table.pack) and pack.cut:
            held = [card or seeds.face(table, *place) for place, card in in_hands.items()]
            left = [n for n in range(pack.size) if (pack.shuffle, n) not in gone]
            assert len(left) == pack.size - pack.drawn
            assert table.options.lanes or left == list(range(pack.drawn, pack.size))
            undealt = [seeds.face(table, pack.shuffle, n) for n in left]
            assert sorted(held + used + undealt) == sorted(PACK * (table.options.full_pack // 52))


@tables
def test_chips_sum_to_zero_and_nobody_passes_their_credit(played, game, seats, seed):
    felt, moments = played(game, seats, seed)
    books, limit = Counter(), felt.table.options.credit_limit
    for events, table, _ in moments:
        for move in (event for event in events if isinstance(event, e.ChipsMoved)):
            books[move.payer] -= move.amount
            books[move.payee] += move.amount
            assert move.amount > 0
            assert (
                limit is None or move.payer in ("cashier", "house") or books[move.payer] >= -limit
            )
        balances = sum(seat.balance for seat in table.seats.values())
        assert balances - sum(table.debts.values()) + table.cashier + table.house == 0
        assert all(books[seat.account] == seat.balance for seat in table.seats.values())
    assert len(felt.all(e.SeatTaken)) == len(felt.all(e.SeatLeft))


@pytest.mark.parametrize(("game", "seats", "seed"), LATER)
def test_a_log_of_version_2_is_sound(played, game, seats, seed):
    felt, _ = played(game, seats, seed)
    assert felt.table.rules_version == 2
    assert verify(line.json for line in felt.lines).verdict == "sound"


@pytest.mark.parametrize(("game", "seats", "seed"), CASINO + LATER[2:])
def test_nobody_stakes_more_against_the_house_than_they_can_pay(played, game, seats, seed):
    felt, moments = played(game, seats, seed)
    for _, table, _ in moments:
        for seat in (table.seats[number] for number in table.round_seats):
            bets = [*seat.hands, *filter(None, [seat.insurance])]
            assert sum(bet.stake or 0 for bet in bets if bet.net is None) <= table.cover(seat)
    assert {hand.owed - hand.paid for hand in felt.all(e.HandSettled)} == {0}


def accepted(felt, seat, kind, /, **arguments):
    try:
        cause = cause_of("seat", seat, kind, **arguments)
        engine.decide(felt.table.fork(), cause, felt.now, felt.seeds.fork())
    except (Refusal, msgspec.ValidationError):
        return False
    return True


def check_answers(felt, seat, prompt):
    offers = {offer.type: offer for offer in prompt.actions} if prompt else {}
    right = {"prompt_id": prompt.id if prompt else 1}
    if prompt and (share := share_of(felt, seat)):
        assert offers.pop("cut").min is None
        assert accepted(felt, seat, "cut", **right, entropy=share["entropy"])
    for kind in PLAIN_ANSWERS:
        assert accepted(felt, seat, kind, **right) == (kind in offers)
        assert not accepted(felt, seat, kind, prompt_id=right["prompt_id"] + 1)
    for kind, field in (("stake", "amount"), ("bid", "amount"), ("cut", "position")):
        low, high = (offers[kind].min, offers[kind].max) if kind in offers else (10, 10)
        step = (offers[kind].step if kind in offers else None) or 1
        for value in {max(low - step, 1), low, low + 1, high, min(high + step, 10**12)}:
            expected = kind in offers and value in range(low, high + 1, step)
            assert accepted(felt, seat, kind, **right, **{field: value}) == expected
    bidders = [bid.seat for bid in offers["accept_bid"].bids] if "accept_bid" in offers else []
    for other in felt.table.seats:
        assert accepted(felt, seat, "accept_bid", **right, seat=other) == (other in bidders)


@tables
def test_every_offered_action_is_accepted_and_every_other_refused(game, seats, seed):
    felt, play = start(game, seats, seed, moves=200)
    for move, _ in enumerate(play):
        bystander = list(felt.table.seats)[move % seats :][:1]
        for seat in {*felt.table.prompts, *bystander}:
            you = felt.view(seat).you
            check_answers(felt, seat, you.prompt)
            for kind in ("start", "sit_out", "sit_in", "leave"):
                assert accepted(felt, seat, kind) == (kind in [offer.type for offer in you.actions])


@tables
def test_no_table_gets_stuck(played, game, seats, seed):
    felt, moments = played(game, seats, seed)
    for _, table, seeds in moments:
        enough = len(table.in_play()) >= GAMES[game].fewest_seats
        could_play = enough and not table.paused and table.phase != "waiting"
        assert table.prompts or not (table.in_round or (could_play and not table.next_round_at))
        for seat in table.prompts:
            view = table_view(table, "", Names(None, {}), table.seats[seat], seeds, felt.now)
            assert view.you.prompt.actions
    assert felt.table.closed
    assert len(felt.all(e.ShuffleRevealed)) == len(felt.all(e.ShuffleCommitted))


@tables
def test_the_log_and_any_snapshot_give_the_same_table(game, seats, seed):
    felt, play = start(game, seats, seed, moves=200)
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


def twins_compared(felt, play):
    twin, compared = None, 0
    for move, _ in enumerate(play):
        if twin and twin.keeps_up(felt):
            for viewer in (None, *felt.table.seats.keys() - {twin.seat}):
                assert twin.view(viewer, felt.now) == felt.view(viewer)
            if twin.seat != DEALER:
                assert twin.view(twin.seat, felt.now) != felt.view(twin.seat)
            assert next_turn(twin.table) == next_turn(felt.table)
            compared += 1
            continue
        twin, table = None, felt.table
        hands = [(n, hand) for n in (*table.round_seats, DEALER) for hand in table.hands_at(n)]
        if hidden := [(n, card) for n, hand in hands for card in hand.cards if not card.face]:
            seat, card = hidden[move % len(hidden)]
            true = felt.seeds.face(table, card.shuffle, card.position)
            twin = Twin(felt, seat, card, [face for face in PACK if face != true][move % 51])
    return compared


@pytest.mark.parametrize(("game", "seats", "seed"), PRIVATE)
def test_a_face_down_card_changes_nothing_that_another_viewer_receives(game, seats, seed):
    assert twins_compared(*start(game, seats, seed, moves=300)) > 20


@pytest.mark.parametrize("seats", range(1, 8))
def test_the_hole_card_changes_nothing_that_anyone_receives(seats):
    felt = Felt(seats, seats, "permanent_bank", max_seats=seats, decks=1, surrender="late")
    assert twins_compared(felt, random_play(felt, seats, 900)) > 20


@tables
def test_a_card_is_shown_early_only_to_settle_its_hand_or_for_the_bankers_turn(
    played, game, seats, seed
):
    for events, table, _ in played(game, seats, seed)[1]:
        if table.in_round and not any(isinstance(event, e.RoundEnded) for event in events):
            allowed = {event.seat for event in events if isinstance(event, e.HandSettled)}
            allowed |= {table.bank_seat} if table.phase == "banker_drawing" else set()
            assert {event.seat for event in events if isinstance(event, e.CardShown)} <= allowed
            assert not any(isinstance(event, e.ShuffleRevealed) for event in events)


def test_random_play_reaches_every_event_and_outcome(played):
    tables = [*PRIVATE, *CASINO, *LATER, SIGNED]
    events = [event for table in tables for event in played(*table)[0].events]
    # Only a table left alone for a day has its idle time extended.
    assert set(e.TYPE_NAMES) - {type(event) for event in events} == {e.IdleExtended}
    outcomes = {event.outcome for event in events if isinstance(event, e.HandSettled)}
    assert set(get_args(Outcome)) - outcomes <= {"three_sevens"}
    assert any(isinstance(event, e.ShuffleCommitted) and event.size < 52 for event in events)
