"""What happens at a table with no request: deadlines, bots' turns and a room's chores."""

from random import SystemRandom

import msgspec

from service.bots.strategies import choose
from service.rules import timers
from service.rules.actions import AnyAnswer, Cause, CloseIdle, TimeOut, Unseat
from service.rules.refusals import Refusal
from service.rules.state import Prompt, Table
from service.tables.cache import Loaded
from service.tables.hosting import PAUSE_MILLIS, Chore, next_chore
from service.tables.presence import idle_lone_seat
from service.tables.viewer import Viewer

# A decoder is built once, while `msgspec.convert` would inspect the union at each call.
_read_answer = msgspec.json.Decoder(AnyAnswer).decode
_luck = SystemRandom()


class NothingDue(Refusal):
    """There is nothing to do, usually because a player or another process did it first."""

    def __init__(self) -> None:
        super().__init__("nothing_due", "Nothing is due.")


def next_turn(table: Table, room: str | None = None, lone_until: int | None = None) -> int | None:
    """When the timekeeper must next look at the table.

    `lone_until` is when a room's lone seat is overdue. A commit does not know that, so the
    timekeeper looks soon after it, and finds out.
    """
    deadline = timers.next_deadline(table)
    if deadline is None:
        return None
    if room and (chore := next_chore(table)):
        deadline = min(deadline, chore.due)
    if room and idle_lone_seat(table):
        deadline = min(deadline, lone_until or table.at + PAUSE_MILLIS)
    return min([deadline, *(_bot_ready(table, prompt) for prompt in _bot_prompts(table))])


def turn_due(loaded: Loaded, now: int, cash_out: Chore | None = None) -> Cause:
    """The cause that is due now. A bot goes first, so that it never runs out of time.

    `cash_out` is the removal of a room's lone seat, if it has one.
    """
    table = loaded.table
    for prompt in _bot_prompts(table):
        seat = table.seats[prompt.seat]
        if seat.bot and _bot_ready(table, prompt) <= now:
            choice = choose(seat.bot, Viewer(loaded, seat).view(), _luck)
            return Cause("bot", seat.number, _read_answer(msgspec.json.encode(choice)))
    if action := timers.overdue(table, now):
        return Cause("clock", None, action)
    for chore in (cash_out, next_chore(table)) if loaded.names.room else ():
        if chore and chore.due <= now:
            return Cause("operator", None, chore.action)
    raise NothingDue


def waiting_since(table: Table, cause: Cause) -> int | None:
    """When the wait for a person began, if this is the clock giving up on them."""
    match cause.action:
        case TimeOut(prompt_ids=expired):
            return min(it.opened_at for it in table.prompts.values() if it.id in expired)
        case Unseat(seats=going):
            return min(table.seats[seat].out_since or 0 for seat in going)
        case CloseIdle():
            return table.idle_deadline - table.options.idle_close_seconds * 1000
    return None


def _bot_prompts(table: Table) -> list[Prompt]:
    return [prompt for prompt in table.prompts.values() if table.seats[prompt.seat].bot]


def _bot_ready(table: Table, prompt: Prompt) -> int:
    """When a bot moves: at a pace that people can follow, and that gives away no card."""
    pause = 2500 if prompt.kind == "deal" else 700 + prompt.id * 137 % 700
    seconds = table.options.decision_seconds
    return prompt.opened_at + (min(pause, seconds * 500) if seconds else pause)
