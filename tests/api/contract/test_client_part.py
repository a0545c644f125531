"""The examples' client's part, in both languages, at an honest house and at one that lies."""

import base64
import hashlib
import json
import os
import runpy
import subprocess
from types import SimpleNamespace

import pytest

from service.rules.cards import sorted_pack
from service.rules.permanent_bank.joint_cut import mix_of
from service.rules.shuffle import shuffled
from service.tables import cache
from tests.api.contract.lies import AFTER_THE_SHARE, LIES
from tests.support.joint_cut import entropy, pledge_for
from tests.support.processes import running
from tests.support.programs import program
from tests.support.services import api_of, new_service
from tests.support.spec import ROOT

PYTHON = runpy.run_path(ROOT / "docs/examples/fair_deal.py")
Unfair = PYTHON["Unfair"]
# Makes one call for each line. The build in test_generated_clients.py checks the types.
NODE = """
import fs from "node:fs"; import readline from "node:readline"; import ts from "typescript";
const source = fs.readFileSync("fair_deal.ts", "utf8");
const code = ts.transpile(source, {target: "es2022"});
const part = await import("data:text/javascript," + encodeURIComponent(code));
for await (const line of readline.createInterface({input: process.stdin})) {
  const [name, ...args] = JSON.parse(line), reply = {saved: [], first: args[0]};
  await part[name](...args, (record) => reply.saved.push(structuredClone(record))).then(
    (result) => (reply.result = result),
    (error) => (reply[error instanceof part.Unfair ? "unfair" : "crash"] = error.message));
  console.log(JSON.stringify(reply));
}
"""


@pytest.fixture(scope="module", params=["python", "typescript"])
def part(request):
    """Calls a function of the client's part by its name."""
    if request.param == "python":
        yield lambda name, *args: PYTHON[name](*args)
        return

    def call(name, *args):
        print(json.dumps([name, *(it for it in args if not callable(it))]), file=node.stdin)
        reply = json.loads(node.stdout.readline())
        assert "crash" not in reply
        if name != "begin":
            args[0].update(reply["first"])
        for record in reply["saved"]:
            args[-1](record)
        if "unfair" in reply:
            raise Unfair(reply["unfair"])
        return reply.get("result")

    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
    command = (program("node"), "--input-type=module", "-e", NODE)
    with running(command, cwd=ROOT / "docs/examples", **pipes) as node:
        yield call


@pytest.fixture(scope="module")
def house(_redis_server):
    return api_of(new_service(_redis_server.url))


class Player:
    """Seat 1 uses the client's part, and hears the house through `lie`. Seat 2 pledges too."""

    def __init__(self, part, house, lie=None, **options):
        options |= {"joint_cut": True, "decision_seconds": 600, "next_round_seconds": 0}
        self.table = house.table(2, "permanent_bank", **options)
        self.part, self.lie, self.stored = part, lie, None
        self.record = part("begin", self.table.id, "p1", house.get("/v1/signing-keys").ok()["keys"])
        self.events = []
        self.send({"type": "start"})

    def look(self):
        view = self.table.view(1)
        self.events += self.table.get(f"/events?after={len(self.events)}", 1).ok()["events"]
        events = json.loads(json.dumps(self.events))
        if self.lie:
            self.lie(events, view)
        self.part("check", self.record, view, events[len(self.record["events"]) :])
        return view

    def prepare(self, **choice):
        action = self.part("prepare", self.record, choice, self._store)
        assert action in json.loads(self.stored)["sent"]
        return action

    def send(self, choice):
        self.table.post("/actions", self.prepare(**choice), 1).ok()

    def play_until(self, done, likes=("stake", "cut", "stand", "pass")):
        while not done(view := self.look()):
            if prompt := view["you"]["prompt"]:
                offered = [offer["type"] for offer in prompt["actions"]]
                kind = next(kind for kind in likes if kind in offered)
                amount = {"amount": 10} if kind == "stake" else {}
                self.send({"type": kind, "prompt_id": prompt["id"], **amount})
            else:
                self._neighbour_moves(view["round"], view["waiting_on"][0])
        return view

    def sent(self, kind):
        return [action for action in self.record["sent"] if action["type"] == kind]

    def _neighbour_moves(self, number, turn):
        action = {
            "stake": {
                "type": "stake",
                "amount": 10,
                "pledge": pledge_for(self.table.id, number, 2),
            },
            "cut": {"type": "cut", "entropy": entropy(number, 2)},
            "hand": {"type": "stand"},
        }.get(turn["kind"], {"type": "pass"})
        self.table.post("/actions", action | {"prompt_id": turn["prompt_id"]}, 2).ok()

    def _store(self, record):
        self.stored = json.dumps(record)


def asked(kind):
    return lambda view: (view["you"]["prompt"] or {}).get("kind") == kind


def rigged(part, house, monkeypatch, wanted):
    """A player whose shoes have `wanted` ranks: the dealer's at 1 and 9, theirs at 2 and 10."""

    def seed_for(size):
        number, table_id = player.record["events"][-1]["round"], player.table.id
        mix = mix_of({1: player.record["entropy"], 2: entropy(number, 2)})
        while True:
            seed = os.urandom(size)
            shoe = shuffled(sorted_pack(6, []), seed, table_id, number, mix, 156)
            if wanted([card[0] for card in shoe]):
                return seed

    monkeypatch.setattr(cache, "secrets", SimpleNamespace(token_bytes=seed_for))
    player = Player(part, house)
    return player


def test_an_honest_house_is_never_refused(part, house, monkeypatch):
    """A split, a void among the shares, and a share that is withheld."""
    player = rigged(part, house, monkeypatch, lambda it: it[2] == it[10] and it[1].isdigit())
    table = player.table
    player.play_until(lambda view: view["round"] == 2, ("stake", "cut", "split", "stand"))
    player.play_until(lambda view: len(player.sent("cut")) == 2)
    table.order("void_round").ok()
    player.play_until(asked("cut"))
    table.act(2, "leave").ok()
    player.play_until(lambda view: view["round"] == 4)
    player.send({"type": "leave"})
    assert player.look()["you"] is None
    assert player.record["events"] == table.events()
    assert {"hand_split", "round_voided", "share_withheld"} < {it["type"] for it in table.events()}
    assert len({action["entropy"] for action in player.sent("cut")}) == 3


def test_a_top_up_is_matched_though_the_log_adds_its_player_and_debit(part, house):
    for player_id in ("p1", "p2"):
        gift = {"amount": 200, "reference": os.urandom(8).hex()}
        house.post(f"/v1/players/{player_id}/wallet/adjustments", gift).ok()
    player = Player(part, house, wallet=True, starting_chips=100)
    player.send({"type": "buy_in", "amount": 30})
    player.send({"type": "buy_in", "amount": 20, "player_id": "p1", "reference": "mine"})
    assert player.look()["seats"][0]["balance"] == 150
    player.prepare(type="buy_in", amount=5)
    player.table.post("/actions", {"type": "buy_in", "amount": 50}, 1).ok()
    with pytest.raises(Unfair, match="did not send"):
        player.look()


@pytest.mark.parametrize("name", LIES)
def test_a_lie_is_refused_before_another_stake(part, house, name):
    lie, complaint = LIES[name]
    player = Player(part, house, lie)
    with pytest.raises(Unfair, match=complaint):
        player.play_until(lambda view: view["round"] > 1)
    # A frontend that pays no heed still gets neither a share nor a stake.
    for event in player.table.events(kind="prompt_opened"):
        if event["seq"] not in [action.get("prompt_id") for action in player.record["sent"]]:
            for kind in ("cut", "stake"):
                with pytest.raises(Unfair):
                    player.prepare(type=kind, prompt_id=event["seq"])
    assert len(player.sent("cut")) == (name in AFTER_THE_SHARE)


@pytest.mark.parametrize(
    ("kind", "choice", "second"),
    [
        ("stake", {"type": "stake", "amount": 10}, {"type": "stake", "amount": 20}),
        ("cut", {"type": "cut"}, {"type": "cut", "entropy": "0" * 32}),
        ("hand", {"type": "double_down"}, {"type": "stand"}),
    ],
)
def test_a_refused_answer_is_only_repeated_even_after_a_restart(part, house, kind, choice, second):
    player = Player(part, house)
    prompt_id = player.play_until(asked(kind))["you"]["prompt"]["id"]
    refused = player.prepare(prompt_id=prompt_id, **choice)
    player.record = json.loads(player.stored)
    player.look()
    with pytest.raises(Unfair, match="already has another answer"):
        player.prepare(prompt_id=prompt_id, **second)
    assert player.prepare(prompt_id=prompt_id, **choice) == refused
    player.table.post("/actions", refused, 1).ok()
    player.look()


@pytest.mark.parametrize(("kind", "offer"), [("hand", "double_down"), ("insurance", "insure")])
def test_a_hidden_offer_is_refused(part, house, monkeypatch, kind, offer):
    def hide(events, view):
        if asked(kind)(view):
            prompt = view["you"]["prompt"]
            prompt["actions"] = [it for it in prompt["actions"] if it["type"] != offer]

    player = rigged(part, house, monkeypatch, lambda it: it[1] == "A" and (it[2] + it[9]).isdigit())
    player.play_until(asked(kind))
    player.lie = hide
    with pytest.raises(Unfair, match="offers are not the log's"):
        player.look()


def test_a_key_that_anyone_could_sign_for_is_not_pinned(part):
    typed = b"\x01" + (1).to_bytes(32, "little")
    key_id = hashlib.sha256(b"vingtun\n" + typed).hexdigest()[:8]
    with pytest.raises(Unfair, match="not a sound one"):
        part("begin", "tbl", "p1", [f"vingtun+{key_id}+{base64.b64encode(typed).decode()}"])
