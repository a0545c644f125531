"""One round in words: who decided what and when, and why each hand won or lost."""

from collections.abc import Iterable, Iterator, Mapping

from service.audit.narration import THE_DEALER, Narrator
from service.audit.plain_text import plain
from service.audit.round_detail import (
    Record,
    RoundDetail,
    RoundHand,
    RoundInsurance,
    one_round,
    round_detail,
)
from service.rules import events as e
from service.rules.instants import to_instant
from service.rules.terms import DEALER

_MAKERS = {
    "seat": "",
    "bot": " A bot decided.",
    "clock": " Time ran out, so the clock decided.",
    "table": " The table decided, without waiting.",
}
_ENDINGS = {
    "finished": "The hands at the end:",
    "voided": "The round was voided, so no hand counts:",
    "playing": "The round has not ended. The hands so far:",
}


def tell_round(
    records: Iterable[Record],
    seated: Mapping[int, str],
    names: Mapping[str, str],
    seat: int | None = None,
) -> list[str]:
    """The lines of the story, from the inputs of `round_detail` and display names by player_id.

    `seat` is told its own face-down card as it is dealt, provided that the records go on to show
    it, so the story never holds a secret.
    """
    told = list(one_round(records))
    detail = round_detail(told, seated)
    who = {hand.seat: names.get(hand.player_id, hand.player_id) for hand in detail.hands}
    who |= {DEALER: THE_DEALER}
    lines = [
        *_heading(detail, who, seat),
        *_happenings(told, detail, Narrator(names, seated), who, seat),
        _ENDINGS[detail.status],
        *(_hand(hand, who[hand.seat], detail.banker) for hand in detail.hands),
        *(_insurance(it, who.get(it.seat, it.player_id)) for it in detail.insurances),
    ]
    return [plain(line) for line in lines]


def _heading(detail: RoundDetail, who: Mapping[int, str], seat: int | None) -> Iterator[str]:
    span = f"events {detail.first_seq} to {detail.last_seq}"
    yield f"Round {detail.round}, opened at {detail.opened_at} ({span})."
    players = ", ".join(f"{who[it.seat]} (seat {it.seat})" for it in detail.players)
    bank = (
        "The house" if detail.banker == DEALER else f"{who[detail.banker]} (seat {detail.banker})"
    )
    yield f"{bank} banks against {players or 'nobody'}."
    if seat in who:
        yield f"Told as seat {seat} saw it."
    elif seat is not None:
        yield f"Seat {seat} was not in this round, and saw what any watcher did."


def _happenings(
    records: list[Record],
    detail: RoundDetail,
    narrator: Narrator,
    who: Mapping[int, str],
    seat: int | None,
) -> Iterator[str]:
    makers = {decision.seq: _MAKERS[decision.maker] for decision in detail.decisions}
    shown = (record.event for record in records if isinstance(record.event, e.CardShown))
    own = {(it.shuffle, it.position): it.card for it in shown if it.seat == seat}
    for record in records:
        event, sentence = record.event, narrator.tell(record.event)
        if isinstance(event, e.CardDealt) and (card := own.get((event.shuffle, event.position))):
            sentence = f"{who.get(event.seat)} gets {card} face down."
        elif isinstance(event, e.PackCut) and event.entropy:
            sentence = f"{sentence} The entropy is {event.entropy}."
        if sentence:
            time = to_instant(record.at)[11:-1]
            yield f"  {time} {record.seq:6}  {sentence}{makers.get(record.seq, '')}"


def _hand(hand: RoundHand, name: str, banker: int) -> str:
    parts = [" ".join(card or "??" for card in hand.cards) or "no cards"]
    if hand.total is not None:
        parts.append(f"total {hand.total}")
    if hand.stake is not None:
        parts.append(f"stake {hand.stake}")
    if hand.net is not None:
        parts.append(f"net {hand.net:+}")
    return f"  {name}{', the banker' * (hand.seat == banker != DEALER)}: {', '.join(parts)}."


def _insurance(insurance: RoundInsurance, name: str) -> str:
    net = "" if insurance.net is None else f", net {insurance.net:+}"
    return f"  {name}: insurance {insurance.stake}{net}."
