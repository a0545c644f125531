"""Playing a house at many short tables, each round beside the same round played honestly."""

from collections import defaultdict

from service.audit.verify import verify
from service.rules.actions import Stake
from service.rules.refusals import Refusal
from tests.harness.houses.clients import Client
from tests.harness.houses.house import KEY, House
from tests.harness.houses.room import Room
from tests.harness.houses.score import Round, Score
from tests.harness.houses.strategy import VICTIM, VICTIM_ID
from tests.harness.houses.trials import Trial


def play(trial: Trial, joint_cut: bool, rounds: int, seed: int) -> Score:
    kind, score, tables = trial.house, Score(), 0
    while (left := rounds - score.edge.count) > 0:
        tables += 1
        try:
            room = _open_room(kind, joint_cut, f"house {seed} {tables}")
        except Refusal as refusal:
            score.attempts[refusal.detail] += 1
            break
        client = trial.client(f"victim {seed} {tables}", KEY.public)
        house = kind(room, client)
        played = _play_table(house, client, min(left, kind.rounds_per_table))
        if client.objection and not client.has_moved:
            score.attempts[client.objection] += 1
            break
        traces = _traces(house, client)
        for number, each in enumerate(played, 1):
            score.add(each, traces[number])
        score.attempts += house.attempts
    return score


def _open_room(kind: type[House], joint_cut: bool, secret: str) -> Room:
    room = Room(secret, kind.game, {**kind.options, "joint_cut": joint_cut}, kind.players)
    if joint_cut and not room.table.options.lanes:
        # The rules pass over an option that the game lacks, so see what they say to a pledge.
        _try_a_pledge(room.dry_run())
    return room


def _try_a_pledge(room: Room) -> None:
    while not (asked := [it for it in room.table.prompts.values() if it.kind == "stake"]):
        room.step()
    room.act(asked[0].seat, Stake(asked[0].id, room.table.options.min_stake, pledge="0" * 64))


def _play_table(house: House, client: Client, most: int) -> list[Round]:
    played = [_play_round(house, client)]
    while len(played) < most and _can_go_on(house, client):
        house.room.next_round()
        house.seat_everyone()
        played.append(_play_round(house, client))
    # A round that the client refused from its start is not one that it played.
    return played[: client.last_signed_round] if client.objection else played


def _can_go_on(house: House, client: Client) -> bool:
    return VICTIM in house.room.table.seats and not (house.has_stopped or client.objection)


def _play_round(house: House, client: Client) -> Round:
    """One round, and what it would have been had the house been honest from its start.

    The honest one has the first seed that the house drew, and every seat's true entropy.
    """
    honest = house.room.dry_run()
    honest.entropy[VICTIM] = client.entropy(honest.round)
    honest.play_out()
    house.play_round()
    room = house.room
    gain = room.lost - honest.lost
    if house.at_share and room.deal != honest.deal:
        # Whatever it did blindly before the share, it did the rest with the cards in view.
        by_design = room.lost > house.at_share.play_out()
    else:
        by_design = gain > 0 and room.deal == honest.deal
    return Round(room.staked or honest.staked, room.lost, gain, by_design)


def _traces(house: House, client: Client) -> dict[int, set[str]]:
    """What the victim can find afterwards, by round: marks, a fork, and moves not sent."""
    report = verify(house.signed_log(), client.receipts, [KEY.public], VICTIM_ID)
    marks, traces = report.marks, defaultdict[int, set[str]](set)
    if report.fault and report.fault.check != "fork":
        raise RuntimeError(f"No house here should fail this way. {report.summary}")
    if marks is None or marks.count > len(marks.first):
        raise RuntimeError("The report does not list every mark. Play shorter tables.")
    for mark in marks.first:
        # A shoe is retired between rounds, and it is the next that gains.
        traces[mark.round + (mark.kind == "pack_retired")].add(mark.kind)
    if report.fault:
        # The client may find out a round later, but its last receipt is from the rewritten one.
        traces[client.last_signed_round].add("fork")
    for number in client.unsent_rounds(house.room.commits):
        traces[number].add("not sent")
    return traces
