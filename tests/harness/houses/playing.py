"""Playing a house at many short tables, each round beside the same round played honestly."""

from collections import defaultdict

from service.rules.actions import Stake
from service.rules.refusals import Refusal
from tests.harness.houses.house import House
from tests.harness.houses.room import Room
from tests.harness.houses.score import Round, Score
from tests.harness.houses.strategy import VICTIM
from tests.harness.houses.trials import Trial
from vingtun_client.types import LogReport


def play(trial: Trial, joint_cut: bool, rounds: int, seed: int) -> Score:
    kind, score, tables = trial.house, Score(), 0
    while (left := rounds - score.edge.count) > 0:
        tables += 1
        try:
            room = _open_room(kind, joint_cut, f"house {seed} {tables}")
        except Refusal as refusal:
            score.attempts[refusal.detail] += 1
            break
        house = kind(room, f"victim {seed} {tables}")
        played = _play_table(house, min(left, kind.rounds_per_table))
        report = house.victim.verify()
        traces = _traces(house, report)
        for number, each in enumerate(played, 1):
            score.add(each, traces[number])
        score.add_report(report)
        score.attempts += house.attempts
    return score


def _open_room(kind: type[House], joint_cut: bool, secret: str) -> Room:
    options = {**kind.options, "joint_cut": joint_cut, "signed_moves": True}
    room = Room(secret, kind.game, options, kind.players)
    if joint_cut and not room.table.options.lanes:
        # The rules pass over an option that the game lacks, so see what they say to a pledge.
        _try_a_pledge(room.dry_run())
    return room


def _try_a_pledge(room: Room) -> None:
    while not (asked := [it for it in room.table.prompts.values() if it.kind == "stake"]):
        room.step()
    room.act(asked[0].seat, Stake(asked[0].id, room.table.options.min_stake, pledge="0" * 64))


def _play_table(house: House, most: int) -> list[Round]:
    played = [_play_round(house)]
    while len(played) < most and _can_go_on(house):
        house.room.next_round()
        house.victim.round = house.room.round
        house.seat_everyone()
        played.append(_play_round(house))
    return played


def _can_go_on(house: House) -> bool:
    return VICTIM in house.room.table.seats and not (house.has_stopped or house.victim.objection)


def _play_round(house: House) -> Round:
    """One round, and what it would have been had the house been honest from its start.

    The honest one has the first seed that the house drew, and every seat's true entropy.
    """
    honest = house.room.dry_run()
    honest.entropy[VICTIM] = house.victim.entropy()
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


def _traces(house: House, report: LogReport) -> dict[int, set[str]]:
    """What the victim's client has told them, by round: its objection, and its report's marks."""
    marks, traces = report["marks"], defaultdict[int, set[str]](set)
    if report["verdict"] == "unreadable":
        raise RuntimeError(f"No house here should fail this way. {report['summary']}")
    if marks is None or marks["count"] > len(marks["first"]):
        raise RuntimeError("The report does not list every mark. Play shorter tables.")
    for mark in marks["first"]:
        # At a plain table, honest rounds have this too.
        if mark["kind"] == "no_own_entropy" and not house.room.table.options.lanes:
            continue
        # A shoe is retired between rounds too, and it is the next that gains.
        is_early = house.cheats_between_rounds or mark["kind"] == "pack_retired"
        traces[mark["round"] + is_early].add(mark["kind"])
    # The victim leaves at once, so these are about the table's last round.
    if house.victim.objection:
        traces[house.room.round].add(house.victim.objection.code)
    if fault := report["fault"]:
        traces[house.room.round].add("fork" if fault["check"] == "fork" else "unsound")
    return traces
