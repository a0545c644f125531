"""`vingtun verify` and `vingtun replay` on a round's proof, and on a log saved with receipts."""

import json

import pytest
from click.testing import CliRunner

from service.cli import main
from tests.support.logs import eventful, lines, receipt_for, signed
from tests.support.proofs import KEY, carried_shoe, cases, honest_logs, proof_of, two_keys
from tests.support.signing import ANN

TEXT = proof_of(carried_shoe(), 2)
LINK = f"https://cards.example/#proof={TEXT}"
LOG = lines(eventful())


def run(*arguments, stdin=None):
    return CliRunner().invoke(main, arguments, stdin, catch_exceptions=False)


def test_a_link_is_verified_as_the_argument_with_what_it_cannot_show():
    told = run("verify", LINK, "--key", KEY)
    assert (told.exit_code, told.stdout[:35]) == (0, "sound: Round 2 passed every check. ")
    for words in ("p1, net +20", "p2, net -10", "pinned: signed", "cannot show", "than the link"):
        assert words in told.stdout
    assert "proves nothing; use --key" in run("verify", TEXT).stdout


@pytest.mark.parametrize(
    "saved",
    [
        json.dumps({"proof": TEXT}).encode(),
        f"{LINK}\r\n".encode("utf-16"),
        f"[InternetShortcut]\r\nURL={LINK}\r\n".encode("utf-8-sig"),
        f"Voilà:\n\n<{LINK[:900]}\n  {LINK[900:]}>\n\nAnn".encode("cp1252"),
        f'<p><a href="{LINK}">{LINK[:60]}...</a></p>'.encode(),
    ],
    ids=["the answer", "PowerShell", "a shortcut", "a letter", "a page"],
)
def test_a_file_as_people_save_it_reads_like_the_link(tmp_path, saved):
    (path := tmp_path / "vtp1-round").write_bytes(saved)
    for command in ("verify", "replay"):
        assert run(command, str(path)).output == run(command, LINK).output


def test_each_verdict_has_its_exit_code_and_strict_counts_marks():
    texts = {case.verdict: case.text for case in cases()}
    for verdict, code in (("sound", 0), ("unsound", 1), ("unreadable", 2)):
        told = run("verify", "-", "--json", "--key", KEY, stdin=texts[verdict])
        assert (told.exit_code, json.loads(told.stdout)["verdict"]) == (code, verdict)
    voided = proof_of(honest_logs()["voided after a payment"], 1)
    assert [run("verify", it, "--strict").exit_code for it in (TEXT, voided)] == [0, 4]


@pytest.mark.parametrize("link", [LINK, LINK.removeprefix("https://cards.example"), TEXT])
def test_a_link_that_was_cut_is_called_that_in_a_file_and_as_the_argument(link):
    for cut in (link[:end] for end in (*range(2, 42), 1000, len(link) - 1)):
        for told in (run("verify", cut), run("verify", "-", stdin=cut), run("replay", cut)):
            assert (told.exit_code, "cut short" in told.output) == (2, True), cut


def test_a_missing_file_is_not_taken_for_a_link():
    assert "No such file" in run("verify", "proof.txt").output


def test_a_player_is_told_whether_the_round_protects_them():
    text = proof_of(two_keys(), 1)
    told = run("verify", text, "--player", "p1", "--player-key", ANN.key).stdout
    assert ("protected round for p1" in told, f"signed with {ANN.key}" in told) == (True, True)
    assert "'p9' is not named in this round" in run("verify", text, "--player", "p9").output


def test_a_proof_is_told_as_its_log_tells_that_round():
    log = "\n".join(map(json.dumps, carried_shoe()))
    whole = run("replay", "-", "--round", "2", stdin=log).stdout.splitlines()
    told = run("replay", LINK, "--round", "2")
    assert told.stdout.splitlines()[1:] == whole[1:]
    assert "vingtun verify --key" in told.stderr
    assert "This proof is of round 2." in run("replay", LINK, "--round", "1").output


def test_both_commands_read_a_log_saved_with_receipts():
    receipts = json.dumps({"v": 3, "receipts": [str(receipt_for(LOG[:9]))]}).encode()
    alone, saved = b"\n".join(signed(LOG)), b"\r\n".join([b"\xef\xbb\xbf" + receipts, *signed(LOG)])
    report = json.loads(run("verify", "-", "--key", KEY, "--json", stdin=saved).stdout)
    assert (report["verdict"], report["receipts_matched"]) == ("sound", 1)
    assert run("replay", "-", stdin=saved).output == run("replay", "-", stdin=alone).output


def test_an_honest_private_game_is_not_said_to_lack_protected_rounds():
    told = run("verify", "-", "--player", "p1", stdin=b"\n".join(LOG)).stdout
    assert "p1 played 4 rounds. The private game has no joint cut" in told.splitlines()[0]
    assert ("rotected" in told, "honest tables have them too" in told) == (False, True)
