"""One sitting, with all that an outside wallet needs to settle it."""

from collections.abc import Iterable
from typing import Literal

from msgspec import Struct

from service.log.commits import Commit, read_event
from service.rules.events import ChipsMoved, SeatLeft, SeatTaken
from service.rules.state import Seat

Payer = Literal["references", "wallet", "nobody"]


class SittingBuyIn(Struct):
    """A buy-in, by the `seq` of its `chips_moved`. `paid_by` is as for a sitting."""

    seq: int
    amount: int
    reference: str | None
    paid_by: Payer


class Sitting(Struct):
    """One player's time in one seat. `via` says who seated them. `paid_by` says where their chips
    came from: `references` if you sent one with every buy-in; `wallet` if from Vingtun's wallet,
    which has the cash-out too; `nobody` if they were free, or there were none; `mixed` if you sent
    a reference with only some. An outside wallet credits only `references`."""

    seat: int
    player_id: str
    via: Literal["operator", "invite", "bot"]
    bot: str | None
    taken_seq: int
    left_seq: int
    buy_ins: list[SittingBuyIn]
    bought_in: int
    cashed_out: int
    owes: int
    paid_by: Literal[Payer, "mixed"]


def sitting_of(
    seat: Seat,
    left_seq: int,
    left: SeatLeft,
    commits: Iterable[Commit],
    *,
    wallet: bool,
    in_room: bool,
) -> Sitting:
    """`commits` run from the seat's `seat_taken` to its `seat_left`."""

    def payer(move: ChipsMoved, with_seat: bool) -> Payer:
        if wallet:
            return "wallet"
        # The chips that a room gives with a seat have a reference too, of the room's own making.
        return "references" if move.reference and not (in_room and with_seat) else "nobody"

    (_, _, taken), *moves = (
        (seq, commit.first_seq <= seat.taken_seq, read_event(body))
        for commit in commits
        for seq, body in enumerate(commit.bodies, commit.first_seq)
        # A buy-in is among the first two events of its command.
        if seq == seat.taken_seq or (body.type == "chips_moved" and seq <= commit.first_seq + 1)
    )
    assert isinstance(taken, SeatTaken)
    buy_ins = [
        SittingBuyIn(seq, it.amount, it.reference, payer(it, with_seat))
        for seq, with_seat, it in moves
        if isinstance(it, ChipsMoved) and (it.reason, it.payee) == ("buy_in", seat.account)
    ]
    payers: set[Payer] = {it.paid_by for it in buy_ins} or {"nobody"}
    return Sitting(
        seat=seat.number,
        player_id=seat.player_id,
        via=taken.via,
        bot=seat.bot,
        taken_seq=seat.taken_seq,
        left_seq=left_seq,
        buy_ins=buy_ins,
        bought_in=sum(it.amount for it in buy_ins),
        cashed_out=left.cashed_out,
        owes=left.owes,
        paid_by=payers.pop() if len(payers) == 1 else "mixed",
    )
