"""An honest day passes at its edges, and a house that lies about its wallets or tables does not."""

import json
import shutil

import pytest
from werkzeug import Response

from tests.support.folders import problems, run, verified
from tests.system.day.house import SINCE, UNTIL


@pytest.fixture(scope="module")
def saved(played, tmp_path_factory):
    folder = tmp_path_factory.mktemp("saved") / "day"
    assert played.download(folder).exit_code == 0
    return folder


@pytest.fixture
def folder(saved, tmp_path):
    return shutil.copytree(saved, tmp_path / "day")


def mismatches(report):
    return " ".join(it["detail"] for it in report["wallets"]["mismatches"]["first"])


def test_an_honest_day_passes_with_every_case_at_its_edges(house, folder):
    key = house.api.get("/v1/signing-keys").ok()["keys"][0]
    code, report = verified(folder, "--key", key)
    assert (code, report["verdict"], report["logs"]["signature"]) == (0, "sound", "pinned")
    # The five that were open, and the one whose last cash-out was credited after midnight.
    assert report["logs"]["sound"] == 6
    none = {"count": 0, "first": []}
    assert report["wallets"] == {"entries": 14, "wallets": 7, "pending": 0, "mismatches": none}
    assert report["differences"] == none
    edges = map(json.loads, (folder / "wallet_edges.ndjson").read_text().splitlines())
    assert {it["player_id"] for it in edges} == {"cat", "dan", "eve", "fay"}
    told = run("verify", folder).stdout
    assert "14, of 7 wallets: no mismatch" in told
    assert "adjustments 3, which gave 32 and took 10" in told


@pytest.mark.parametrize(
    ("since", "until"), [("2027-01-04", SINCE), (SINCE, UNTIL), ("2027-01-03", "2027-01-07")]
)
def test_the_figures_are_the_daily_reports(house, tmp_path, since, until):
    assert house.download(tmp_path, since, until).exit_code == 0
    code, report = verified(tmp_path)
    daily = house.api.get(f"/v1/reports/daily?since={since}&until={until}").ok()
    assert code == 0
    assert report["days"] == daily["days"] != []
    assert report["totals"] == [it for it in daily["totals"] if it["players"]]
    assert any(line["bots"]["rounds"] for line in report["days"]) == (until > SINCE)


def test_a_day_with_no_play_is_sound_and_says_so(house, tmp_path):
    house.download(tmp_path, "2026-06-01", "2026-06-02")
    assert run("verify", tmp_path).stdout.startswith("sound: No table was open in the period")


def lying(house, tmp_path, route, change):
    """The report on a download from a house that changes one route's answers."""

    def meddle(request, answer):
        if request.path == route:
            change(body := answer.json)
            return Response(json.dumps(body), mimetype="application/json")
        return None

    house.meddle = meddle
    assert house.download(tmp_path).exit_code == 0
    return verified(tmp_path)


def changed(entry_id, by=0, **fields):
    """With the later balances to suit, as a careful forger would have them."""

    def change(page):
        [entry] = [it for it in page["entries"] if it["id"] == entry_id]
        for later in page["entries"][page["entries"].index(entry) :]:
            later["balance"] += by * (later["player_id"] == entry["player_id"])
        entry.update({"amount": entry["amount"] + by} | fields)

    return change


def dropped(*ids):
    return lambda page: page.update(entries=[it for it in page["entries"] if it["id"] not in ids])


def invented(like, amount, **fields):
    """As the next entry of a wallet whose last is `like`."""

    def change(page):
        [last] = [it for it in page["entries"] if it["id"] == like]
        player_id, seq = like.split(":")
        new = {"id": f"{player_id}:{int(seq) + 1}", "amount": amount}
        page["entries"].append(last | new | {"balance": last["balance"] + amount} | fields)

    return change


LIES = {
    "a larger cash-out": (changed("ida:3", 5), "the table's log has no such end"),
    "a larger credit for yesterday": (changed("bob:3", 5), "the table's log has no such end"),
    "a smaller debit": (changed("ann:8", 5), "has no such debit in the wallet"),
    "a smaller debit for tomorrow": (changed("gus:2", 5), "and its buy-in was of 300"),
    "a larger refund": (changed("eve:3", 5), "is a refund of 55"),
    "a balance": (changed("ann:6", balance=9), "takes a balance of"),
    "another table": (changed("ida:2", table_id="tbl_" + "e" * 20), "has no such debit"),
    "another wallet": (changed("ida:3", player_id="zed"), "not one that a wallet can have"),
    "another day": (changed("ann:8", at="2027-01-06T00:00:00.000Z"), "outside the period"),
    "another order": (changed("ann:6", at="2027-01-05T09:00:00.000Z"), "is dated before"),
    "no last cash-out": (dropped("ida:3"), "the wallet has 0 such credits"),
    "no last debit": (dropped("ann:8"), "has no such debit in the wallet"),
    "no sitting at all": (dropped("ida:2", "ida:3"), "has no such debit in the wallet"),
    "no refund": (dropped("hal:3"), "neither reached its table nor was refunded"),
    "no adjustment": (dropped("ann:6"), "ann:5 is followed by ann:7"),
    "a second cash-out": (invented("ida:3", 100), "has 2 entries of the kind cash_out"),
    "a new cash-out": (invented("ida:3", 9, reference="deb_x"), "has no such end"),
    "a new debit": (invented("ida:3", -9, reason="buy_in", reference="deb_x"), "neither reached"),
    "a new refund": (invented("ida:3", 9, reason="refund", reference="deb_x"), "is a refund of 9"),
    "a refund too": (invented("ida:3", 100, reason="refund"), "and was refunded too"),
}


@pytest.mark.parametrize(("lie", "words"), LIES.values(), ids=LIES)
def test_a_changed_missing_or_invented_entry_fails(house, tmp_path, lie, words):
    code, report = lying(house, tmp_path, "/v1/wallets/entries", lie)
    assert (code, report["verdict"]) == (1, "unsound")
    assert words in mismatches(report)


def test_an_invented_adjustment_differs_from_the_daily_report(house, tmp_path):
    lie = invented("ida:3", 9, reason="adjustment", reference="gift", table_id=None)
    code, report = lying(house, tmp_path, "/v1/wallets/entries", lie)
    assert code == 1
    assert report["differences"]["first"] == [
        "2027-01-05: `adjustments.count` is 3 in the daily report, and 4 in the folder.",
        "2027-01-05: `adjustments.given` is 32 in the daily report, and 41 in the folder.",
    ]


def test_a_table_left_off_the_list_differs_from_the_daily_report(house, tmp_path):
    def hide(page):
        page["tables"] = [it for it in page["tables"] if it["game"] != "rotating_bank"]

    code, report = lying(house, tmp_path, "/v1/tables", hide)
    assert code == 1
    assert "rotating_bank, no room: `rounds` is 3" in " ".join(report["differences"]["first"])


def test_a_missing_log_is_not_blamed_on_the_wallets(house, folder):
    (folder / (name := f"{house.main.id}.ndjson")).unlink()
    code, report = verified(folder)
    assert (code, list(problems(report)), mismatches(report)) == (2, [name], "")


def _without_last_lines(path, count):
    path.write_text("".join(path.read_text().splitlines(keepends=True)[:-count]))


SPOILS = {
    "extra log": ("extra.ndjson", lambda path, log: shutil.copy(log, path), "not part of"),
    "half a file": ("x.ndjson.part", lambda path, log: path.touch(), "did not finish"),
    "no manifest": ("download.json", lambda path, log: path.unlink(), "is missing"),
    "bad manifest": ("download.json", lambda path, log: path.write_text("{"), "is damaged"),
    "no entries": ("wallet_entries.ndjson", lambda path, log: path.unlink(), "is missing"),
    "no report": ("daily_report.json", lambda path, log: path.unlink(), "is missing"),
    "bad report": ("daily_report.json", lambda path, log: path.write_text("1"), "has changed"),
    "shorter log": (None, lambda path, log: _without_last_lines(path, 2), "not the log that"),
}


@pytest.mark.parametrize(("name", "spoil", "words"), SPOILS.values(), ids=SPOILS)
def test_a_folder_that_is_not_as_it_was_saved_is_never_sound(house, folder, name, spoil, words):
    log = folder / f"{house.main.id}.ndjson"
    spoil(path := folder / name if name else log, log)
    code, report = verified(folder)
    assert (code, report["verdict"]) == (2, "unreadable")
    assert words in problems(report)[path.name]


def test_an_edited_entry_shows_even_where_nothing_contradicts_it(folder):
    path = folder / "wallet_entries.ndjson"
    path.write_text(path.read_text().replace("bonus25", "bonus26"))
    code, report = verified(folder)
    assert (code, problems(report)) == (2, {path.name: "It has changed since it was downloaded."})


def test_a_folder_saved_on_windows_reads_the_same(folder):
    before = verified(folder)
    for path in folder.iterdir():
        path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    assert verified(folder) == before
