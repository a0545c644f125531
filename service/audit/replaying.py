"""Playing the table again from its causes, and comparing every event with the log's."""

from collections.abc import Sequence
from typing import Any

import msgspec

from service.audit.logged_cards import LoggedCards
from service.log.entries import Entry
from service.log.envelope import canonical
from service.log.faults import Unsound
from service.rules import engine
from service.rules import events as e
from service.rules.actions import Cause, CreateTable
from service.rules.refusals import Refusal
from service.rules.state import Table

# The rules show a card as soon as it makes a natural or a bust, so one that stays down makes
# neither. A two never makes a natural, and if an ace busts a hand then so would any card.
_STAND_INS = ("2C", "AC")
# The rules get these fields from the log. Where it lacks the event, their values are stand-ins.
_FIELDS_FROM_LOG = ("card", "commitment", "seed")


class Replayer:
    """Plays a log's commands through the rules, and reports the first event that differs."""

    def __init__(self, cards: LoggedCards) -> None:
        self._cards = cards
        self._table: Table | None = None

    def first_fault(self, command: Sequence[Entry], *, last: bool) -> Unsound | None:
        """Play one command. The `last` of a log may stop short of its end."""
        if self._table is None:
            try:
                self._table = created_table(command[0])
            except Unsound as unsound:
                return unsound
            return compare([command[0].event], command, last=False)
        if not self._cards.hides_a_card_at(command[-1].seq):
            return play_command(self._table, command, self._cards, last)
        faults = []
        for self._cards.stand_in in _STAND_INS:
            table = self._table.fork()
            fault = play_command(table, command, self._cards, last)
            if fault is None:
                self._table = table
                return None
            faults.append(fault)
        return max(faults, key=lambda fault: fault.seq)


def created_table(first: Entry) -> Table:
    """The table that a log's first event makes. Raises `Unsound` if no table begins so."""
    match first.cause:
        case Cause("operator", None, CreateTable() as action):
            try:
                created = engine.create(action)
            except (Refusal, msgspec.ValidationError) as error:
                raise Unsound(1, "rules", f"No table can have these options: {error}") from None
        case _:
            raise Unsound(1, "rules", "A log begins with the operator's `create_table`.")
    # As JSON, since in Python a tuple is not a list, and true is 1.
    if canonical(action.options) != canonical(created.options):
        detail = "The cause should list each option of the game, and a later one only if on."
        raise Unsound(1, "rules", detail)
    if type(first.event) is not e.TableCreated or canonical(first.event) != canonical(created):
        raise Unsound(1, "rules", _difference(created, first.event))
    return engine.new_table(first.table_id, created, first.at)


def play_command(
    table: Table, command: Sequence[Entry], cards: LoggedCards, last: bool
) -> Unsound | None:
    first = command[0]
    assert first.cause is not None
    try:
        due = engine.decide(table, first.cause, first.at, cards)
    except Refusal as refusal:
        asker = f"seat {first.cause.seat}" if first.cause.seat else f"the {first.cause.by}"
        refused = f"`{first.cause.action.name()}` from {asker}"
        return Unsound(first.seq, "rules", f'The rules refuse {refused} here: "{refusal}"')
    return compare(due, command, last)


def compare(due: list[e.Event], command: Sequence[Entry], last: bool) -> Unsound | None:
    if due == [entry.event for entry in command]:
        return None
    for event, entry in zip(due, command, strict=False):
        if event != entry.event:
            return Unsound(entry.seq, "rules", _difference(event, entry.event))
    start = command[0].seq
    if len(command) > len(due):
        extra = command[len(due)]
        detail = f"The cause of event {start} leads to nothing more, but the log adds"
        return Unsound(extra.seq, "rules", f"{detail} {_named(extra.event)}.")
    if len(command) < len(due) and not last:
        detail = f"The cause of event {start} leads on to {_outline(due[len(command)])}"
        return Unsound(start + len(command), "rules", f"{detail}, but a new cause begins here.")
    return None


def _difference(due: e.Event, logged: e.Event) -> str:
    if type(due) is not type(logged):
        return f"The rules give {_outline(due)} here, but the log has {_named(logged)}."
    proper, found = _fields(due), _fields(logged)
    wrong = [name for name in proper if canonical(proper[name]) != canonical(found[name])]
    wrong = [name for name in wrong if name not in _FIELDS_FROM_LOG] or wrong
    expected, seen = (_listed({name: side[name] for name in wrong}) for side in (proper, found))
    source = "the rules and the shuffle give" if wrong == ["card"] else "the rules give"
    return f"In this {_named(due)}, {source} {expected}, but the log has {seen}."


def _outline(event: e.Event) -> str:
    fields = {name: value for name, value in _fields(event).items() if name not in _FIELDS_FROM_LOG}
    return f"{_named(event)} ({_listed(fields)})" if fields else _named(event)


def _named(event: e.Event) -> str:
    return f"`{e.TYPE_NAMES[type(event)]}`"


def _fields(event: e.Event) -> dict[str, Any]:
    return {f.encode_name: getattr(event, f.name) for f in msgspec.structs.fields(event)}


def _listed(fields: dict[str, Any]) -> str:
    return ", ".join(f"{name} {canonical(value).decode()}" for name, value in fields.items())
