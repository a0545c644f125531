"""A table as one viewer sees it. The docstrings go into openapi.yaml."""

from typing import Any, NamedTuple

from msgspec import Struct

from service.rules import engine
from service.rules.actions import Offer, SeatAmount
from service.rules.cards import is_soft, total
from service.rules.instants import to_instant
from service.rules.seeds import Cards, faces
from service.rules.state import Hand, Insurance, Pack, Prompt, Seat, Table
from service.rules.terms import (
    Card,
    Digest,
    GameName,
    Instant,
    Outcome,
    Phase,
    PlayerKey,
    PromptKind,
    SeatStatus,
    Status,
)


class HandView(Struct):
    """A card that the viewer may not see is null, and then so are `total` and `soft`. A hand is
    `soft` if an ace in it counts 11."""

    cards: list[Card | None]
    total: int | None
    soft: bool | None
    stake: int | None
    outcome: Outcome | None
    net: int | None


class SeatView(Struct):
    """`status` is whether the next round would take the seat; `in_round`, whether this did."""

    seat: int
    player_id: str
    name: str | None
    bot: str | None
    status: SeatStatus
    in_round: bool
    balance: int
    hands: list[HandView]
    insurance: Insurance | None


class PackView(Struct):
    """The pack in use. `remaining` cards can be dealt before the next shuffle."""

    shuffle: int
    commitment: Digest
    burned: Card | None
    remaining: int


class WaitingOn(Struct):
    """A seat that has something to decide. A `hand` prompt says which of its `hands` it is for."""

    seat: int
    prompt_id: int
    kind: PromptKind
    deadline: Instant | None
    hand: int | None


class PromptView(Struct):
    """Your decision. Send one of `actions`, with this `id` as `prompt_id`. For a `hand` prompt,
    `hand` is an index into your seat's `hands`. With `signed_moves`, `hash` is that of the prompt's
    `prompt_opened`, which a signature covers."""

    id: int
    kind: PromptKind
    deadline: Instant | None
    actions: list[Offer]
    hand: int | None
    hash: Digest | None


class You(Struct):
    """Your seat. `actions` need no prompt. While it has a `key`, that must sign its answers."""

    seat: int
    actions: list[Offer]
    prompt: PromptView | None
    key: PlayerKey | None


class TableView(Struct):
    """A table as you may see it. Count down from `now`.

    Keep `receipt`. It is `SEQ:HASH:SIGNATURE`, the house's signed word for the log up to `seq`.

    Against a permanent bank `banker` is null, `dealer` is the house's hand from the first round on,
    and `next_round_at` is the end of the intermission, while there is one. With `max_rounds`,
    `rounds_left` includes the round in hand. `room` is null at a table that was made by hand.
    """

    id: str
    name: str | None
    room: str | None
    game: GameName
    options: Any
    sandbox: bool
    status: Status
    phase: Phase
    round: int
    rounds_left: int | None
    banker: int | None
    seq: int
    hash: Digest
    receipt: str
    now: Instant
    invite_open: bool
    pack: PackView | None
    next_round_at: Instant | None
    dealer: HandView | None
    seats: list[SeatView]
    bids: tuple[SeatAmount, ...]
    waiting_on: list[WaitingOn]
    you: You | None


class Names(NamedTuple):
    """The names that a log leaves out: display names, which can be erased, and the room's."""

    table: str | None
    players: dict[str, str | None]
    room: str | None = None


def table_view(
    table: Table,
    digest: str,
    names: Names,
    viewer: Seat | None,
    cards: Cards,
    now: int,
    receipt: str = "",
) -> TableView:
    """`cards` is asked about the viewer's own hands and no others. Bots need no `receipt`."""
    return TableView(
        id=table.id,
        name=names.table,
        room=names.room,
        game=table.game,
        options=table.options,
        sandbox=table.sandbox,
        status=table.status,
        phase=table.phase,
        round=table.round,
        rounds_left=table.rounds_left,
        banker=table.banker,
        seq=table.seq,
        hash=digest,
        receipt=receipt,
        now=to_instant(now),
        invite_open=table.invite_seq is not None and not table.closing,
        pack=_pack_view(table.pack) if table.pack else None,
        next_round_at=to_instant(table.next_round_at) if table.next_round_at else None,
        dealer=_hand_view(table, table.dealer, None) if table.dealer else None,
        seats=[
            _seat_view(table, seat, names, cards if seat is viewer else None)
            for _, seat in sorted(table.seats.items())
        ],
        bids=table.standing_bids(),
        waiting_on=[
            WaitingOn(p.seat, p.id, p.kind, p.deadline, _hand_of(p)) for p in table.prompts.values()
        ],
        you=_you(table, viewer, cards) if viewer else None,
    )


def _pack_view(pack: Pack) -> PackView:
    return PackView(pack.shuffle, pack.commitment, pack.burned, pack.size - pack.drawn)


def _seat_view(table: Table, seat: Seat, names: Names, own_cards: Cards | None) -> SeatView:
    return SeatView(
        seat.number,
        seat.player_id,
        names.players.get(seat.player_id),
        seat.bot,
        table.seat_status(seat),
        seat.number in table.round_seats,
        seat.balance,
        [_hand_view(table, hand, own_cards) for hand in seat.hands],
        seat.insurance,
    )


def _hand_view(table: Table, hand: Hand, own_cards: Cards | None) -> HandView:
    seen: list[Any] = faces(table, hand, own_cards) if own_cards else [c.face for c in hand.cards]
    count, soft = (total(seen), is_soft(seen)) if seen and None not in seen else (None, None)
    return HandView(seen, count, soft, hand.stake, hand.outcome, hand.net)


def _hand_of(prompt: Prompt) -> int | None:
    return prompt.hand if prompt.kind == "hand" else None


def _you(table: Table, seat: Seat, cards: Cards) -> You:
    view = None
    if prompt := table.prompts.get(seat.number):
        offers = engine.prompt_offers(table, seat.number, cards)
        hand = _hand_of(prompt)
        view = PromptView(prompt.id, prompt.kind, prompt.deadline, offers, hand, prompt.hash)
    return You(seat.number, engine.unprompted_offers(table, seat), view, seat.key)
