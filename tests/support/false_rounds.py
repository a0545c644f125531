"""Logs whose first round is false, though each card and payment in it is right."""

from tests.support.casino import casino, shoe
from tests.support.felt import dealt, played
from tests.support.logs import closed, events, find


def _stands():
    return events(closed(casino(stacked_packs=[shoe("T T 9 7")]).play("1 stake 10, 1 stand")))


def _renumbered(log):
    return [event | {"seq": seq} for seq, event in enumerate(log, 1)]


def called_off_with_no_void():
    felt = dealt("T 7", "A K")
    felt.operator("void_round")
    log = events(closed(felt))
    find(log, "round_voided").update(type="phase_entered", data={"phase": "first_card"})
    return log


def the_bank_passes_in_mid_round():
    log = events(closed(played("T 7", "T 9")))
    passed = find(log, "bank_passed")["data"]
    find(log, "phase_entered", phase="second_card").update(type="bank_passed", data=passed)
    return log


def asked_again_after_an_answer_was_dropped():
    log = _stands()
    stood = find(log, "hand_stood")
    first = log[stood["cause"]["action"]["prompt_id"] - 1]
    seq, place = first["seq"], {"seat": 1, "prompt_id": first["seq"]}
    withdrawn = first | {"type": "prompt_withdrawn", "data": place, "cause": None}
    again = first | {"data": first["data"] | {"prompt_id": seq + 2}, "cause": None}
    stood["cause"]["action"]["prompt_id"] = seq + 2
    return _renumbered([*log[:seq], withdrawn, again, *log[seq:]])


def stacked_outside_a_sandbox():
    log = _stands()
    log[0]["data"]["sandbox"] = log[0]["cause"]["action"]["sandbox"] = False
    return log


FALSE_LOGS = (
    called_off_with_no_void,
    the_bank_passes_in_mid_round,
    asked_again_after_an_answer_was_dropped,
    stacked_outside_a_sandbox,
)
