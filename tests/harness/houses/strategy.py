"""Basic strategy, as the victim plays it and as the house expects them to."""

import hashlib
from collections.abc import Collection
from random import Random
from typing import Any

import msgspec

from service.bots.strategies import choose
from service.rules.actions import AnyAnswer, Cut
from service.rules.games import read_options
from service.rules.permanent_bank.joint_cut import pledge_of
from service.rules.seeds import Cards
from service.rules.state import Table
from service.rules.views import Names, PromptView, TableView, table_view

VICTIM, VICTIM_ID = 1, "victim"

_NO_NAMES = Names(None, {})
# Basic strategy needs luck only to cut, which is not left to it here.
_UNUSED_LUCK = Random(0)
_ANSWERS = msgspec.json.Decoder(AnyAnswer)


def derived(*parts: object) -> bytes:
    """32 bytes that are as good as random, and the same in every run."""
    return hashlib.sha256(repr(parts).encode()).digest()


def view_of(table: Table, seat: int, cards: Cards) -> TableView:
    return table_view(table, "", _NO_NAMES, table.seats.get(seat), cards, table.at)


def prompt_in(view: TableView) -> PromptView:
    assert view.you is not None
    assert view.you.prompt is not None
    return view.you.prompt


def with_offers(view: TableView, offered: Collection[str]) -> TableView:
    """The same view, less the offers that are not named."""
    assert view.you is not None
    prompt, replace = prompt_in(view), msgspec.structs.replace
    kept = [offer for offer in prompt.actions if offer.type in offered]
    return replace(view, you=replace(view.you, prompt=replace(prompt, actions=kept)))


def offers_in(view: TableView) -> list[str]:
    return [offer.type for offer in prompt_in(view).actions]


def answer_of(**fields: object) -> AnyAnswer:
    answer: AnyAnswer = _ANSWERS.decode(msgspec.json.encode(fields))
    return answer


def basic_answer(view: TableView, entropy: str) -> AnyAnswer:
    """The answer to the viewer's prompt, with `entropy` in any pledge or cut."""
    assert view.you is not None
    prompt = prompt_in(view)
    if prompt.kind == "cut":
        return Cut(prompt.id, entropy=entropy)
    choice = choose("basic", view, _UNUSED_LUCK)
    if prompt.kind == "stake" and view.options.lanes:
        choice["pledge"] = pledge_of(view.id, view.round, view.you.seat, entropy)
    return answer_of(**choice)


def basic_choice(shown: Any, without: str | None = None) -> dict[str, Any]:
    """The move for a view that came as JSON. Pledges and entropy are the client's business."""
    view = msgspec.convert(shown, TableView)
    view.options = read_options(view.game, view.options)
    if prompt_in(view).kind == "cut":
        return {"type": "cut"}
    return choose("basic", with_offers(view, {*offers_in(view)} - {without}), _UNUSED_LUCK)
