import pytest
from click.testing import CliRunner

from service.audit.verify import verify
from service.cli.verify import verify as command
from tests.support.casino import casino
from tests.support.felt import TABLE_ID, dealt, played
from tests.support.joint_cut import entropy, joint_table, opened, pledge, pledged, stood
from tests.support.logs import eventful_signed, events, fault_in, find, lines
from tests.support.signing import ANN, ANNS_PHONE, FORGER


def marks(felt, player=None, *pens):
    report = verify(lines(felt), player_id=player, player_keys=[pen.key for pen in pens])
    assert report.fault is None
    return [(mark.round, mark.seat, mark.kind) for mark in report.marks.first]


def play_round(felt, pen):
    felt.act(1, "set_key", key=pen.key)
    pen.answer(felt, 1, "stake", amount=10, pledge=pledge(felt, 1))
    pen.answer(felt, 1, "cut", entropy=entropy(felt.table.round, 1))
    while felt.table.in_round:
        pen.answer(felt, 1, "stand" if felt.asked()[1] == "hand" else "pass")
    felt.time_out()


def test_a_move_with_no_signature_or_a_false_one_is_unsound():
    log = events(eventful_signed())
    stake = find(log, "stake_placed", seat=1)
    action = stake["cause"]["action"]
    del action["signature"]
    assert (fault_in(log).check, fault_in(log).seq) == ("rules", stake["seq"])
    prompt_hash = log[action["prompt_id"] - 1]["hash"]
    for forged in (
        FORGER.signed(TABLE_ID, prompt_hash, action),
        ANN.signed(TABLE_ID, stake["hash"], action),
        ANN.signed(TABLE_ID, prompt_hash, action | {"amount": 20}) | {"amount": 10},
    ):
        stake["cause"]["action"] = forged
        assert (fault_in(log).check, fault_in(log).seq) == ("conduct", stake["seq"])


def test_a_change_of_key_is_a_mark_once_the_seat_has_staked_and_once_in_a_round():
    felt = joint_table(2, signed_moves=True)
    felt.act(1, "set_key", key=ANN.key)
    ANN.answer(felt, 1, "stake", amount=10, pledge=pledge(felt, 1))
    felt.act(1, "set_key", key=ANN.key)
    felt.act(2, "set_key", key=None)
    assert marks(felt) == []
    for key in (ANNS_PHONE.key, None):
        felt.act(1, "set_key", key=key)
    stood(opened(pledged(felt, 2))).act(1, "set_key", key=ANN.key)
    assert marks(felt) == marks(felt, "p1") == [(1, 1, "key_changed")]
    assert marks(felt, "p2") == []


def test_a_banker_with_cards_is_marked_though_it_never_stakes():
    felt = dealt("T 8", "9 9", signed_moves=True)
    felt.act(1, "set_key", key=ANN.key)
    assert (1, 1, "key_changed") in marks(felt)


def test_only_the_rounds_under_the_given_keys_are_protected_and_the_others_are_listed():
    felt = joint_table(1, signed_moves=True)
    for pen in (ANN, FORGER, ANNS_PHONE, ANN):
        play_round(felt, pen)
    assert marks(felt, "p1") == []
    assert marks(felt, "p1", ANN) == [(2, 1, "other_key"), (3, 1, "other_key")]
    report = verify(lines(felt), player_id="p1", player_keys=[ANN.key, ANNS_PHONE.key])
    assert (report.rounds_played, report.rounds_protected, report.marked.rounds) == (4, 3, 1)
    assert report.player_keys.first == [ANN.key, FORGER.key, ANNS_PHONE.key]


def test_an_unsigned_answer_is_under_no_key_of_the_players():
    felt = casino(signed_moves=True).play("1 pass")
    assert marks(felt, "p1", ANN) == [(1, 1, "other_key")]


def test_a_bid_between_rounds_under_another_key_is_listed():
    felt = played("T 8", "A K", signed_moves=True)
    felt.operator("take_seat", player_id="ann")
    felt.play("2 sell_bank").act(3, "set_key", key=FORGER.key)
    FORGER.answer(felt, 3, "bid", amount=500)
    assert marks(felt, "ann", ANN) == [(1, 3, "other_key")]


@pytest.mark.parametrize(
    ("arguments", "code", "said"),
    [
        (["--player", "p1", "--player-key", ANN.key], 0, "round 2, seat 1: other_key"),
        (["--player", "p2", "--player-key", ANN.key, "--strict"], 4, "0 protected"),
        (["--player", "p1"], 0, f"{ANN.key}, {ANNS_PHONE.key}"),
        (["--player-key", ANN.key], 2, "needs --player"),
        (["--player", "p1", "--player-key", ANN.key[:-1]], 2, "44 characters"),
    ],
)
def test_the_command_takes_player_keys(arguments, code, said):
    result = CliRunner().invoke(command, ["-", *arguments], b"\n".join(lines(eventful_signed())))
    assert (result.exit_code, said in result.output) == (code, True), result.output
