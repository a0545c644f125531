"""How a table's life, seats, chips and prompts change it."""

from msgspec.structs import replace

from service.rules import events as e
from service.rules.evolve.changes import change
from service.rules.instants import to_millis
from service.rules.state import Prompt, Seat, Table
from service.rules.terms import CASHIER, HOUSE, PLAYER


@change
def _phase_entered(table: Table, event: e.PhaseEntered) -> None:
    table.phase = event.phase
    table.last_prompted = table.next_round_at = None
    table.bids.clear()


@change
def _table_paused(table: Table, event: e.TablePaused) -> None:
    table.paused = True


@change
def _table_resumed(table: Table, event: e.TableResumed) -> None:
    table.paused = False


@change
def _close_ordered(table: Table, event: e.CloseOrdered) -> None:
    table.closing = event.reason


@change
def _idle_extended(table: Table, event: e.IdleExtended) -> None:
    table.idle_deadline = to_millis(event.deadline)
    table.idle_extended = True


@change
def _table_closed(table: Table, event: e.TableClosed) -> None:
    table.phase, table.next_round_at = "closed", None
    table.bids.clear()


@change
def _invite_opened(table: Table, event: e.InviteOpened) -> None:
    table.invite_seq = table.seq


@change
def _invite_ended(table: Table, event: e.InviteEnded) -> None:
    table.invite_seq = None


@change
def _seat_taken(table: Table, event: e.SeatTaken) -> None:
    debt = 0
    if event.player_id in table.debts:
        table.debts = table.debts.copy()
        debt = table.debts.pop(event.player_id)
    table.seats[event.seat] = Seat(event.seat, event.player_id, table.seq, -debt, event.bot)
    table.sittings += 1


@change
def _token_reissued(table: Table, event: e.TokenReissued) -> None:
    table.reissued_seq = {**table.reissued_seq, event.player_id: table.seq}


@change
def _key_set(table: Table, event: e.KeySet) -> None:
    table.seats[event.seat].key = event.key


@change
def _seat_sat_out(table: Table, event: e.SeatSatOut) -> None:
    table.seats[event.seat].sitting_out = True


@change
def _seat_sat_in(table: Table, event: e.SeatSatIn) -> None:
    table.seats[event.seat].sitting_out = False


@change
def _leave_announced(table: Table, event: e.LeaveAnnounced) -> None:
    table.seats[event.seat].leaving = event.reason


@change
def _seat_left(table: Table, event: e.SeatLeft) -> None:
    del table.seats[event.seat]
    if event.owes or table.forgotten:
        table.debts = {**table.debts, event.player_id: event.owes}
    if table.banker == event.seat:
        table.banker = None


@change
def _chips_moved(table: Table, event: e.ChipsMoved) -> None:
    for account, gain in ((event.payer, -event.amount), (event.payee, event.amount)):
        if account == CASHIER:
            table.cashier += gain
        elif account == HOUSE:
            table.house += gain
        elif seat := table.seat_of(account.removeprefix(PLAYER)):
            seat.balance += gain
            if event.reason == "buy_in" and table.pack and table.options.lanes and seat.hands:
                seat.late_chips += gain
    if event.reason in ("hand", "insurance"):
        table.round_payments += (event,)


@change
def _prompt_opened(table: Table, event: e.PromptOpened) -> None:
    table.prompts[event.seat] = Prompt(
        event.prompt_id, event.seat, event.kind, table.at, event.deadline, hand=event.hand or 0
    )
    table.last_prompted = event.seat


@change
def _prompt_withdrawn(table: Table, event: e.PromptWithdrawn) -> None:
    del table.prompts[event.seat]


@change
def _deadline_extended(table: Table, event: e.DeadlineExtended) -> None:
    prompt = table.prompts[event.seat]
    table.prompts[event.seat] = replace(prompt, deadline=event.deadline, extended=True)
