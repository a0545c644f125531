from service.audit.verify import verify
from tests.support.joint_cut import entropy, pledge_for
from tests.support.services import project
from workers.timekeeper import Timekeeper


def joint_table(api, seats):
    return api.table(seats, "permanent_bank", joint_cut=True, decision_seconds=30)


def pledge(table, seat):
    return table.act(seat, "stake", amount=10, pledge=pledge_for(table.id, 1, seat)).ok()


def finish(table, service, wind):
    """Seat 1 takes no card, and any bots play on."""
    while (view := table.view(1))["phase"] != "between_rounds":
        if prompt := view["you"]["prompt"]:
            table.act(1, "stand" if prompt["kind"] == "hand" else "pass").ok()
        else:
            wind(2)
            Timekeeper(service).step()


def test_a_pledge_is_opened_and_its_round_protected_beside_a_bot(api, service, wind):
    table = joint_table(api, 1)
    table.seat(bot="random")
    pledge(table.play("1 start"), 1)
    wind(2)
    Timekeeper(service).step()
    assert table.view(1)["you"]["prompt"]["actions"] == [{"type": "cut"}]
    wrong = table.act(1, "cut", entropy="0" * 32)
    assert (wrong.status, wrong.json["errors"][0]["field"]) == (422, "entropy")
    table.act(1, "cut", entropy=entropy(1, 1)).ok()
    finish(table, service, wind)
    report = verify(table.get("/log").text.encode().splitlines(), player_id="p1")
    assert (report.fault, report.rounds_protected, report.marks.count) == (None, 1, 0)


def test_a_lapsed_stake_is_in_no_round_or_statement_but_is_in_the_audit(api, service, wind):
    table = joint_table(api, 2).play("1 start")
    pledge(table, 1), pledge(table, 2)
    table.act(1, "cut", entropy=entropy(1, 1)).ok()
    wind(30)
    Timekeeper(service).step()
    finish(table, service, wind)
    project(service.client)

    [summary], detail = table.get("/rounds").ok()["rounds"], table.get("/rounds/1").ok()
    assert (
        [it["seat"] for it in summary["results"]] == [it["seat"] for it in detail["players"]] == [1]
    )
    decisions = [(it["seat"], it["action"], it["maker"]) for it in detail["decisions"]]
    assert decisions[2:4] == [(1, "cut", "seat"), (2, "pass", "clock")]
    story = table.get("/rounds/1", headers={"Accept": "text/plain"}).text
    assert "Player 2 is left out and keeps the stake" in story
    assert "The dealer mixes the shares, and cuts at 156." in story

    ordered = api.post("/v1/audits", {"table_id": table.id}).ok()
    service.audits.run(ordered["id"])
    audit = api.get(f"/v1/audits/{ordered['id']}").ok()
    assert (ordered["marks"], audit["marks"], audit["verdict"]) == (None, 1, "incomplete")
    marks = audit["tables"][0]["report"]["marks"]["first"]
    assert marks == [{"round": 1, "seat": 2, "kind": "share_withheld"}]
