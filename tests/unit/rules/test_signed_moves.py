import pytest

from service.audit.verify import verify
from service.log.commits import fold
from service.rules import events as e
from service.rules.games import GAMES
from service.rules.refusals import Refusal
from tests.support.casino import casino, casino_dealt
from tests.support.felt import TABLE_ID, Felt, cause_of, dealt
from tests.support.logs import lines
from tests.support.random_play import random_play, random_table
from tests.support.signing import ANN, FORGER


@pytest.fixture
def felt():
    felt = casino("T T 9 9", signed_moves=True)
    felt.act(1, "set_key", key=ANN.key)
    return felt


def refusal_of(move, *arguments, **named):
    with pytest.raises(Refusal) as caught:
        move(*arguments, **named)
    errors = caught.value.facts.get("errors")
    return errors[0].field if errors else caught.value.code


@pytest.mark.parametrize("game", GAMES)
def test_it_takes_version_3_of_the_rules_and_only_when_it_is_on(game):
    versions = [Felt(game=game, signed_moves=on).table.rules_version for on in (True, False)]
    assert versions == [3, 1]


def test_a_key_leaves_the_prompt_as_it_was_and_is_shown_to_its_seat():
    felt = casino(signed_moves=True)
    before = felt.view(1).you
    felt.now += 5000
    assert felt.act(1, "set_key", key=ANN.key) == [e.KeySet(1, "p1", ANN.key)]
    after = felt.view(1).you
    assert (before.key, after.key, after.prompt) == (None, ANN.key, before.prompt)
    assert after.prompt.hash == felt.lines[after.prompt.id - 1].hash
    assert "set_key" not in [offer.type for offer in after.actions]


def test_only_the_seats_own_signature_answers_its_prompt(felt):
    assert refusal_of(felt.act, 1, "stake", amount=10) == "signature"
    assert refusal_of(FORGER.answer, felt, 1, "stake", amount=10) == "signature"
    ANN.answer(felt, 1, "stake", amount=10)
    assert felt.asked() == {1: "hand"}


def test_a_seat_with_no_key_plays_unsigned_and_only_so(felt):
    felt.act(1, "set_key", key=None)
    assert refusal_of(ANN.answer, felt, 1, "stake", amount=10) == "signature"
    assert felt.play("1 stake 10").asked() == {1: "hand"}


def test_a_stale_or_illegal_move_is_called_that_before_its_signature_is_missed(felt):
    assert refusal_of(felt.act, 1, "stake", amount=10, prompt_id=1) == "stale_prompt"
    assert refusal_of(felt.act, 1, "hit") == "illegal_action"


def test_defaults_and_other_actions_need_no_signature(felt):
    ANN.answer(felt, 1, "stake", amount=10)
    felt.time_out(late=5000)
    assert felt.view(1).you.prompt.hash == felt.lines[felt.table.prompts[1].id - 1].hash
    felt.play("1 sit_out").time_out()
    assert felt.results() == [(1, "push", 0)]


def test_a_key_lasts_through_a_new_token_and_ends_with_the_sitting(felt):
    felt.operator("reissue_token", player_id="p1")
    assert felt.view(1).you.key == ANN.key
    felt.play("1 leave").operator("take_seat", player_id="p1")
    assert felt.view(1).you.key is None


def test_only_a_person_at_a_signed_table_sets_a_key_and_never_a_weak_one(felt):
    felt.operator("take_seat", player_id="robot", bot="basic")
    assert refusal_of(felt.act, 2, "set_key", key=ANN.key) == "illegal_action"
    assert refusal_of(felt.run, cause_of("operator", None, "set_key", key=None)) == "forbidden"
    assert refusal_of(casino().act, 1, "set_key", key=ANN.key) == "illegal_action"
    assert refusal_of(felt.act, 1, "set_key", key="AQ" + "A" * 41 + "=") == "key"


def test_a_hand_is_soft_while_an_ace_counts_11_and_only_to_those_who_see_it():
    felt = casino_dealt("A T 6 9 | T")
    assert (felt.view().seats[0].hands[0].soft, felt.view().dealer.soft) == (True, None)
    assert felt.play("1 hit").view().seats[0].hands[0].soft is False
    felt = dealt("T 8", "A 5")
    assert [felt.view(seat).seats[1].hands[0].soft for seat in (1, 2)] == [None, True]


@pytest.mark.parametrize("game", GAMES)
@pytest.mark.parametrize("seed", range(3))
def test_random_signed_play_folds_to_the_same_table_and_verifies(game, seed):
    felt = random_table(seed, 4, game, signed_moves=True)
    table, folded = None, 0
    for _ in random_play(felt, seed, 200):
        for commit in felt.commits[folded:]:
            table = fold(TABLE_ID, table, commit, commit.read_events())
        folded = len(felt.commits)
        assert table == felt.table
    assert b'"signature"' in b"".join(lines(felt))
    assert verify(lines(felt), player_id="p1", player_keys=[ANN.key]).verdict == "sound"
