"""Players, wallets and rooms, as a test's client uses them."""

from typing import NamedTuple

from service.store.events.follow_ups import GRACE_MILLIS
from tests.support.api import Api, Table
from tests.support.casino import shoe
from tests.support.services import project
from workers.sweeper import Sweeper
from workers.timekeeper import Timekeeper

CASINO = {"game": "permanent_bank", "options": {"wallet": True, "auto_cut": True}}
PAST_GRACE = GRACE_MILLIS / 1000 + 1


def put_room(api, name="main", options=None, **settings):
    body = {**CASINO, **settings, "options": {**CASINO["options"], **(options or {})}}
    return api.call("PUT", f"/v1/rooms/{name}", body=body)


def put_stacked_room(api, ranks, **options):
    """Each of its tables deals these ranks first. See `shoe`."""
    return put_room(api, options={"stacked_packs": [shoe(ranks)], **options}).ok()


class Player(NamedTuple):
    api: Api
    id: str
    token: str

    @classmethod
    def new(cls, api, player_id, chips=1000, **body):
        player = cls(api, player_id, api.post(f"/v1/players/{player_id}/token", body).ok()["token"])
        if chips:
            player.adjust(chips, "opening").ok()
        return player

    def adjust(self, amount, reference, **more):
        body = {"amount": amount, "reference": reference}
        return self.api.post(f"/v1/players/{self.id}/wallet/adjustments", body, **more)

    def get(self, tail=""):
        return self.api.get(f"/v1/players/me{tail}", self.token).ok()

    def wallet(self):
        wallet = self.get("/wallet")
        return wallet["balance"], wallet["at_tables"]

    def entries(self):
        """Reasons and amounts. Unlike the wallet, reading them brings back nothing that is due."""
        return [(it["reason"], it["amount"]) for it in self.get("/wallet/entries")["entries"]]

    def join(self, room="main", idempotency_key=None, **wish):
        path = f"/v1/rooms/{room}/seats"
        return self.api.post(path, wish, self.token, idempotency_key=idempotency_key)

    def sit(self, room="main", **wish):
        """The table of a join, at which this player's token is that of seat `me`."""
        seat = self.join(room, **wish).ok()
        tokens = {"me": seat["token"], seat["seat"]: seat["token"]}
        return Table(self.api, seat["table_id"], "", tokens)


def work(service):
    """Does what the timekeeper's process would have done by now."""
    Timekeeper(service).step()
    Sweeper(service).step()


def play_round(player, service):
    """The player stakes 10 alone at a new table and stands, and the sweeper learns of it."""
    table = player.sit(new_table=True).play("1 start, 1 stake 10, 1 stand")
    Sweeper(service).step()
    return table


def occupancy(api, name="main"):
    [room] = [it for it in api.get("/v1/rooms").ok()["rooms"] if it["name"] == name]
    return room["tables"], room["players"]


def audited(api, service, **scope):
    project(service.client)
    audit_id = api.post("/v1/audits", scope).ok()["id"]
    service.audits.run(audit_id)
    return api.get(f"/v1/audits/{audit_id}").ok()


class Killed(BaseException):
    """Stands for the death of a process: nothing in the service catches it."""


def die_at(monkeypatch, target, method):
    """Makes the next call of a method the last thing that its request does."""
    original = getattr(target, method)

    def die(*args, **kwargs):
        monkeypatch.setattr(target, method, original)
        raise Killed

    monkeypatch.setattr(target, method, die)


def before(monkeypatch, target, method, meanwhile):
    """Runs `meanwhile` just before the next call of a method."""
    original = getattr(target, method)

    def late(*args, **kwargs):
        monkeypatch.setattr(target, method, original)
        meanwhile()
        return original(*args, **kwargs)

    monkeypatch.setattr(target, method, late)
