import pytest

from service.audit.verify import verify
from tests.support.casino import all_stake, casino, casino_dealt
from tests.support.felt import Felt, played
from tests.support.joint_cut import joint_table, opened, pledged, stood
from tests.support.logs import closed, eventful, eventful_joint_cut, lines, random_felt


def marks(felt, player=None, cut_at=None):
    report = verify(lines(felt)[:cut_at], player_id=player)
    assert report.fault is None
    return [(mark.round, mark.seat, mark.kind) for mark in report.marks.first]


def rounds(felt, player):
    report = verify(lines(felt), player_id=player)
    return report.rounds_played, report.rounds_protected


def test_an_auto_cut_and_a_stand_on_21_were_never_the_players_to_decide():
    felt = closed(casino_dealt("T T 5 9 | 6").play("1 hit"))
    assert b'"by_default":true' in b"".join(lines(felt))
    assert marks(felt) == []
    assert marks(felt, "p1") == [(1, 1, "no_own_entropy")]


@pytest.mark.parametrize("absence", [lambda it: it.time_out(), lambda it: it.act(1, "leave")])
def test_a_default_is_a_mark_whatever_its_reason_and_at_a_plain_table_touches_all(absence):
    felt = casino_dealt("T T T 5 9 9", seats=2)
    absence(felt)
    felt.play("2 stand")
    assert marks(felt) == [(1, 1, "default")]
    assert marks(felt, "p2") == [(1, 2, "no_own_entropy"), (1, 1, "default")]


def test_a_default_stake_is_a_mark_only_where_a_card_could_be_known():
    plain, joint = casino(), joint_table(1)
    plain.time_out(), joint.time_out()
    assert (marks(plain), marks(joint)) == ([(1, 1, "default")], [])


def test_the_operators_acts_are_marks_and_a_reissue_only_inside_a_round():
    felt = casino_dealt("T T 9 9 | T T 9 9").play("1 stand")
    felt.operator("reissue_token", player_id="p1")
    felt.operator("retire_pack")
    felt.time_out()
    felt.operator("reissue_token", player_id="p1")
    felt.operator("void_round")
    assert marks(felt) == [(1, None, "pack_retired"), (2, 1, "token_reissued"), (2, None, "voided")]


def test_a_round_is_unfinished_from_its_first_card():
    felt = casino("T T 9 9")
    assert marks(felt) == []
    assert marks(all_stake(felt)) == [(1, None, "unfinished")]
    assert marks(felt.play("1 stand")) == []


def test_a_joint_cut_is_unfinished_from_its_commitment_until_its_seed():
    felt = pledged(joint_table())
    assert marks(felt, "p1") == [(1, None, "unfinished")]
    stood(opened(felt))
    revealed = next(line.seq for line in felt.lines if line.body.type == "shuffle_revealed")
    assert marks(felt, "p1", cut_at=revealed - 1) == [(1, None, "unfinished")]
    assert verify(lines(felt)[: revealed - 1], player_id="p1").rounds_protected == 0
    assert (marks(felt, "p1"), rounds(felt, "p1")) == ([], (1, 1))


def test_a_withheld_share_touches_everyone_who_staked():
    felt, withheld = eventful_joint_cut(), [(1, 2, "share_withheld")]
    assert [marks(felt, who) for who in (None, "p1", "p2", "p3")] == [withheld] * 4
    assert [rounds(felt, who) for who in ("p1", "p2", "p3")] == [(3, 2), (1, 0), (2, 1)]


def test_at_a_joint_cut_other_seats_defaults_and_tokens_touch_nobody_else():
    felt = opened(pledged(joint_table(seed=1, insurance=False)))
    felt.operator("reissue_token", player_id="p2")
    felt.play("1 stand").time_out()
    assert marks(felt, "p2") == marks(felt) == [(1, 2, "token_reissued"), (1, 2, "default")]
    assert (marks(felt, "p1"), rounds(felt, "p1"), rounds(felt, "p2")) == ([], (1, 1), (1, 0))


def test_a_seat_that_passed_is_not_touched_and_one_that_did_not_pledge_is_not_protected():
    felt = opened(pledged(joint_table(3), 1).play("2 stake 10, 3 pass"))
    felt.operator("void_round")
    assert marks(felt, "p1") == [(1, None, "voided")]
    assert marks(felt, "p2") == [(1, 2, "no_own_entropy"), (1, None, "voided")]
    assert (marks(felt, "p3"), rounds(felt, "p3")) == ([], (0, 0))


def test_a_bots_entropy_is_the_servers():
    felt = Felt(game="permanent_bank")
    felt.operator("take_seat", player_id="bot", bot="basic")
    felt.operator("take_seat", player_id="p2")
    all_stake(felt.play("2 start")).act(1, "cut", entropy="chosen")
    assert (1, 1, "no_own_entropy") in marks(felt, "bot")


def test_marks_follow_the_player_and_not_the_seat():
    felt = casino_dealt("T T 9 9 | T T 9 9").play("1 stand, 1 leave")
    felt.operator("take_seat", player_id="next")
    felt.time_out()
    all_stake(felt).time_out()
    assert marks(felt, "p1") == [(1, 1, "no_own_entropy")]
    assert marks(felt, "next") == [(2, 1, "no_own_entropy"), (2, 1, "default")]


def test_the_private_game_protects_no_round_and_its_banker_plays_too():
    felt = closed(played("T 8", "T 9"))
    assert [rounds(felt, who) for who in ("p1", "p2", "nobody")] == [(1, 0), (1, 0), (None, None)]
    assert marks(eventful()) == [(4, 2, "default"), (4, None, "voided")]


def test_all_are_counted_and_the_first_100_listed():
    tally = verify(lines(random_felt(1, 7, 2500))).marks
    assert tally.count > len(tally.first) == 100
