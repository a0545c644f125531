"""Playing one round again by the rules, at a table of which only that round is known."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import takewhile

from msgspec import structs

from service.audit.logged_cards import LoggedCards
from service.audit.proof.excerpt import Excerpt
from service.audit.replaying import compare, play_command
from service.log.entries import Entry
from service.log.faults import Unsound
from service.rules import engine
from service.rules import events as e
from service.rules.actions import Answer, Cause, Cut, RemovePlayer, RetirePack, TimeOut, VoidRound
from service.rules.evolve import begin, evolve
from service.rules.instants import to_instant
from service.rules.state import UNLIMITED, Pack, Prompt, Seat, Table
from service.rules.terms import DEALER

_OF_A_SEAT = (
    e.SeatTaken | e.SeatLeft | e.SeatSatIn | e.SeatSatOut | e.LeaveAnnounced | e.KeySet
) | e.TokenReissued


class _BlindTable(Table, kw_only=True):
    """A table whose balances are unknown, and are taken to be whatever explains the next event."""

    logged: Mapping[int, e.Event]

    def cover(self, seat: Seat) -> int:
        if self.options.credit_limit is None:
            return UNLIMITED
        match self.logged.get(self.seq + 1):
            case e.HandSettled(owed=owed, paid=paid):
                return UNLIMITED if paid == owed else abs(paid)
            case e.StakesDoubled(stakes=stakes) if seat.number != self.banker:
                doubled = [it.amount for it in stakes if it.seat == seat.number]
                return max([seat.hands[0].stake or 0, *doubled])
            case e.PromptOpened(seat=asked, kind="redouble" | "insurance"):
                can_add = seat.number in (asked, self.banker)
            case e.PromptOpened(kind="hand", offers=tuple(offers)):
                can_add = "double_down" in offers or "split" in offers
            case e.StakeRedoubled() | e.PromptOpened(kind="hand"):
                can_add = True
            case e.HandStood(by_default=True):
                can_add = False
            case _:
                can_add = self.phase not in ("redoubling", "insuring")
        return UNLIMITED if can_add else 0

    def is_past_chip_limit(self) -> bool:
        return self.logged.get(self.seq + 1) == e.CloseOrdered("chip_limit")


def is_aside(event: e.Event, round_seats: Sequence[int]) -> bool:
    """Whether an event has no bearing on the round, and rests on what a proof does not show."""
    if isinstance(event, e.ChipsMoved):
        ends = {"buy_in": event.payer, "cash_out": event.payee}
        return ends.get(event.reason) == "cashier"
    if isinstance(event, _OF_A_SEAT):
        return event.seat not in round_seats
    return isinstance(event, e.InviteOpened | e.InviteEnded | e.IdleExtended)


def first_fault(new: Table, excerpt: Excerpt, seated: Mapping[int, str]) -> Unsound | None:
    """The first event of the round that the rules do not give. `new` is the table at event 1."""
    cards = LoggedCards()
    for entry in (*excerpt.round, *excerpt.seeds.values()):
        cards.note(entry)
    table = _before_the_round(new, excerpt, seated)
    for command in _commands(excerpt.round):
        if fault := _play(table, command, cards, last=command[-1] is excerpt.round[-1]):
            return fault
    return None


def _commands(entries: Sequence[Entry]) -> Iterator[Sequence[Entry]]:
    starts = [n for n, entry in enumerate(entries) if entry.cause or not n]
    for start, end in zip(starts, [*starts[1:], len(entries)], strict=True):
        yield entries[start:end]


def _play(table: Table, command: Sequence[Entry], cards: LoggedCards, last: bool) -> Unsound | None:
    first, cause = command[0], command[0].cause
    if cause is None:
        # The house opens its rounds in the course of a command, whose start the proof leaves out.
        return compare(engine.play_on(table, cards), command, last)
    asides = list(takewhile(lambda it: is_aside(it.event, table.round_seats), command))
    if asides and not isinstance(cause.action, Answer | TimeOut):
        begin(table, cause, first.at)
        table.seq += len(asides)
        table.idle_extended |= isinstance(first.event, e.IdleExtended)
        due = [entry.event for entry in asides]
        if table.is_past_chip_limit():
            due.append(e.CloseOrdered("chip_limit"))
            evolve(table, due[-1])
        return compare([*due, *engine.play_on(table, cards)], command, last)
    if isinstance(cause.action, RemovePlayer) and isinstance(first.event, e.LeaveAnnounced):
        seat = table.seats[first.event.seat]
        if seat.player_id == unnamed(seat.number):
            seat.player_id = cause.action.player_id
    if isinstance(cause.action, RetirePack) and not table.unrevealed():
        # The proof leaves out a carried shoe that the round never came to.
        first = structs.replace(first, cause=Cause(cause.by, cause.seat, VoidRound()))
    return play_command(table, [first, *command[1:]], cards, last)


def unnamed(seat: int) -> str:
    """What stands for the player of a seat that the round does not name. No id has a space."""
    return f"Seat {seat}"


def _before_the_round(new: Table, excerpt: Excerpt, seated: Mapping[int, str]) -> Table:
    first, opened = excerpt.round[0], excerpt.opened
    seats = list(opened.seats)
    if not seats or not set(seats) <= set(range(1, new.options.max_seats + 1)):
        raise Unsound(first.seq, "rules", "A round takes one or more of the table's seats.")
    logged = {entry.seq: entry.event for entry in excerpt.round}
    table = _BlindTable(**structs.asdict(new), logged=logged)
    table.seq, table.at, table.round = first.seq - 1, first.at, opened.round - 1
    # Any request before the round could have been the last.
    table.idle_deadline, table.idle_extended = first.at, True
    bots = {it.cause.seat for it in excerpt.round if it.cause and it.cause.by == "bot"}
    for number, player_id in seated.items():
        table.seats[number] = Seat(number, player_id, 0, 0, "basic" if number in bots else None)
    for entry in excerpt.keys:
        assert isinstance(entry.event, e.KeySet)
        table.seats[entry.event.seat].key = entry.event.key
    _set_pack(table, excerpt)
    if table.game == "permanent_bank":
        table.phase, table.last_cutter = "opening_round", _first_cutter(excerpt.round) - 1
    else:
        _ask_to_deal(table, excerpt)
    return table


def _set_pack(table: Table, excerpt: Excerpt) -> None:
    made = (it.event for it in excerpt.round if isinstance(it.event, e.ShuffleCommitted))
    table.shuffles = max(next((it.shuffle for it in made), 1) - 1, 0)
    for committed, cut, entry, left_out, drawn in excerpt.carried:
        if table.options.lanes or table.options.shuffle_every_round or table.pack:
            detail = f"Shuffle {cut.shuffle} should have been retired before this round."
            raise Unsound(excerpt.round[0].seq, "cards", detail)
        if not (cut.shuffle > 0 and 0 < cut.position < committed.size >= drawn > 0):
            raise Unsound(entry.seq, "cards", "The cut, or a card before the round, is not in it.")
        if cut != _as_asked(cut, entry.cause, committed.size):
            raise Unsound(entry.seq, "rules", "This is not the cut that its seat asked for.")
        table.shuffles = cut.shuffle
        table.pack = Pack(cut.shuffle, committed.commitment, committed.size, left_out, drawn=drawn)
        table.pack.cut, table.pack.entropy = cut.position, cut.entropy


def _as_asked(cut: e.PackCut, cause: Cause | None, size: int) -> e.PackCut:
    match cause:
        case Cause(seat=int(seat), action=Cut(position=position, entropy=entropy)):
            return e.PackCut(
                seat, shuffle=cut.shuffle, position=position or size // 2, entropy=entropy
            )
    return e.PackCut(cut.seat, True, shuffle=cut.shuffle, position=size // 2, entropy="")


def _first_cutter(entries: Sequence[Entry]) -> int:
    """The seat that is to cut alone. Whose turn that was depends on earlier rounds."""
    not_alone = {DEALER}
    for entry in entries:
        match entry.event:
            case e.StakePlaced(seat=seat, pledge=str()):
                not_alone.add(seat)
            case e.PromptOpened(seat=seat, kind="cut") | e.PackCut(seat=seat):
                if seat not in not_alone:
                    return seat
    return DEALER


def _ask_to_deal(table: Table, excerpt: Excerpt) -> None:
    first, banker = excerpt.round[0], excerpt.opened.seat
    match first.cause, excerpt.prompt and excerpt.prompt.event:
        case Cause(action=TimeOut(prompt_ids=(prompt_id,))), _ if table.options.decision_seconds:
            seat = banker
        case _, e.PromptOpened(prompt_id, seat, "deal"):
            pass
        case _:
            seat = DEALER
    if not (seat == banker and banker in table.seats and len(table.seats) > 1):
        raise Unsound(first.seq, "rules", "A banker opens a round for others, at a `deal` prompt.")
    table.phase, table.banker, table.bank_seat = "between_rounds", banker, banker
    table.prompts[banker] = Prompt(prompt_id, banker, "deal", first.at, to_instant(first.at))
