"""The way into the rules: decide what a cause leads to, or apply what it led to before."""

from collections.abc import Iterable
from typing import assert_never

import msgspec

from service.rules import actions as a
from service.rules import closing, player_keys, prompts, rounds, seating, timers
from service.rules import events as e
from service.rules.evolve import begin, evolve, finish
from service.rules.games import find_game, read_options
from service.rules.play import Game, Play
from service.rules.refusals import Refusal, illegal
from service.rules.seeds import Cards
from service.rules.state import Seat, Table
from service.rules.terms import MAX_AMOUNT


def create(action: a.CreateTable) -> e.TableCreated:
    options = read_options(action.game, action.options)
    options.check(action.sandbox)
    logged = msgspec.to_builtins(options)
    return e.TableCreated(action.game, options.rules_version, action.sandbox, logged)


def new_table(table_id: str, created: e.TableCreated, at: int) -> Table:
    find_game(created.game, created.rules_version)
    options = read_options(created.game, created.options)
    idle_deadline = at + options.idle_close_seconds * 1000
    game, version = created.game, created.rules_version
    return Table(table_id, game, created.sandbox, options, at, at, idle_deadline, version)


def decide(table: Table, cause: a.Cause, at: int, cards: Cards) -> list[e.Event]:
    """The events that a cause leads to, up to the next decision, applied to `table` in place.

    After a `Refusal` the table is not to be used, so pass a fork of one that must be kept.
    """
    if table.closed:
        raise Refusal("table_closed", "The table is closed. It can only be read.")
    game = _game(table)
    begin(table, cause, at)
    play = Play(table, cards)
    _obey(play, game, cause)
    return _up_to_a_decision(play, game)


def play_on(table: Table, cards: Cards) -> list[e.Event]:
    """The rest of a command that `table` is part of the way through, applied to it in place."""
    return _up_to_a_decision(Play(table, cards), _game(table))


def apply(table: Table, cause: a.Cause, at: int, events: Iterable[e.Event]) -> None:
    """Bring `table` to where `decide` left it, from the record alone."""
    begin(table, cause, at)
    for event in events:
        evolve(table, event)
    finish(table)


def prompt_offers(table: Table, seat: int, cards: Cards) -> list[a.Offer]:
    """The answers to a seat's open prompt. They may depend on its face-down card."""
    prompt = table.prompts[seat]
    return _game(table).questions[prompt.kind].offers(Play(table, cards), prompt)


def unprompted_offers(table: Table, seat: Seat) -> list[a.Offer]:
    if seat.leaving:
        return [] if seat.leaving == "asked" else [a.Offer("leave")]
    offers = [a.Offer("sit_in" if seat.sitting_out else "sit_out"), a.Offer("leave")]
    if table.options.wallet:
        offers.append(a.Offer("buy_in", min=1, max=MAX_AMOUNT, step=1))
    if can_start(table) and table.seat_status(seat) == "in_play":
        return [a.Offer("start"), *offers]
    return offers


def can_start(table: Table) -> bool:
    return _why_no_start(table) is None


def _game(table: Table) -> Game:
    return find_game(table.game, table.rules_version)


def _up_to_a_decision(play: Play, game: Game) -> list[e.Event]:
    while _step(play, game):
        pass
    finish(play.table)
    return play.events


def _step(play: Play, game: Game) -> bool:
    """Take play one step on. False once the table is closed, or must wait."""
    table, seq = play.table, play.table.seq
    seating.release_leavers(play)
    if table.closing and not table.in_round:
        closing.close(play, table.closing)
        return False
    game.review(play)
    if not table.prompts:
        game.steps[table.phase](play)
        if not table.prompts:
            return table.seq > seq
    abandoned = [prompt for prompt in table.prompts.values() if prompts.is_abandoned(table, prompt)]
    for prompt in abandoned:
        prompts.play_default(play, game, prompt)
    return bool(abandoned)


def _obey(play: Play, game: Game, cause: a.Cause) -> None:
    action, seat = cause.action, play.table.seats.get(cause.seat or 0)
    if seat is None and cause.seat is not None:
        raise illegal(f"Seat {cause.seat} is empty.")
    if seat and cause.by == ("bot" if seat.bot else "seat") and isinstance(action, a.SeatAction):
        _obey_seat(play, game, seat, action)
    elif seat and cause.by == "seat" and isinstance(action, a.BuyIn) and play.table.options.wallet:
        _top_up(play, seat, action)
    elif cause.by == "operator" and isinstance(action, a.OperatorAction | a.Admission):
        _obey_operator(play, game, action)
    elif cause.by == "invite" and isinstance(action, a.TakeSeat) and play.table.invite_seq:
        seating.take_seat(play, action, "invite")
    elif cause.by == "clock" and isinstance(action, a.ClockAction):
        timers.keep_time(play, game, action)
    else:
        raise Refusal("forbidden", f"The {cause.by} may not send {action.name()}.")


def _obey_seat(play: Play, game: Game, seat: Seat, action: a.SeatAction) -> None:
    if isinstance(action, a.Answer):
        prompts.answer(play, game, seat.number, action)
        return
    if isinstance(action, a.SetKey):
        player_keys.set_key(play, seat, action.key)
        return
    if isinstance(action, a.Start):
        _check_start(play.table)
    prompts.chosen_offer(unprompted_offers(play.table, seat), action.name())
    match action:
        case a.Start():
            play.enter(game.first_phase)
        case a.SitOut():
            play.emit(e.SeatSatOut(seat.number, "asked"))
        case a.SitIn():
            play.emit(e.SeatSatIn(seat.number))
        case a.Leave():
            play.emit(e.LeaveAnnounced(seat.number, "asked"))
        case _:
            assert_never(action)


def _top_up(play: Play, seat: Seat, action: a.BuyIn) -> None:
    if action.player_id != seat.player_id:
        raise Refusal("forbidden", "A seat may buy in only for itself.")
    prompts.chosen_offer(unprompted_offers(play.table, seat), action.name())
    seating.buy_in(play, action)


def _obey_operator(play: Play, game: Game, action: a.OperatorAction | a.Admission) -> None:
    match action:
        case a.Start():
            _check_start(play.table)
            play.enter(game.first_phase)
        case a.TakeSeat():
            seating.take_seat(play, action, "operator")
        case a.BuyIn():
            seating.buy_in(play, action)
        case a.RemovePlayer():
            seating.remove_player(play, action.player_id)
        case a.ReissueToken():
            seating.reissue_token(play, action.player_id)
        case a.OpenInvite():
            seating.open_invite(play)
        case a.EndInvite():
            play.emit(e.InviteEnded())
        case a.Pause():
            closing.pause(play)
        case a.Resume():
            closing.resume(play)
        case a.Close():
            closing.order_close(play)
        case a.VoidRound():
            rounds.void_round(play)
        case a.RetirePack():
            rounds.discard_pack(play)
        case _:
            assert_never(action)


def _why_no_start(table: Table) -> str | None:
    if table.phase != "waiting":
        return "Play has already started."
    return rounds.why_no_round(table, _game(table).fewest_seats)


def _check_start(table: Table) -> None:
    if reason := _why_no_start(table):
        raise illegal(reason)
