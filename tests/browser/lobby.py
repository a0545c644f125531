"""The home page, as a test's visitor uses it."""

import re
from uuid import uuid4

from service.auth.api_keys import create_key, create_public_key
from service.auth.apps import Apps
from tests.support.api import Api, Table
from tests.support.rooms import Player

CASINO, PRIVATE = "The casino game", "The private game"
UNOPENED = "It opens when you first play"


class Site:
    """An app, with a public key whose guests get 500 chips."""

    def __init__(self, target, redis):
        apps, app = Apps(redis.client), uuid4().hex
        self.api = Api(target, create_key(apps, app, "operator", sandbox=True))
        self.key = create_public_key(apps, app, True, 500)
        self.home = f"{target}/#key={self.key}"

    def guest(self, name):
        made = self.api.post("/v1/guests", {"name": name}, self.key).ok()
        return Player(self.api, made["player_id"], made["token"])

    def link_of(self, player):
        return f"{self.home}&wallet={player.token}"

    def as_guest(self, visit, player):
        visitor = visit(self.link_of(player))
        visitor.press("Use the link's wallet")
        visitor.reads("#wallet", "chip")
        return visitor

    def table_of(self, visitor):
        return Table(self.api, re.search("tbl_[0-9a-f]+", visitor.page.url)[0], "", {})


def choose(visitor, name, game, how="Play"):
    visitor.page.get_by_label("Your name").fill(name)
    room = visitor.page.get_by_role("article", name=game)
    room.get_by_role("button", name=how, exact=True).click()


def play(visitor, name, game):
    choose(visitor, name, game)
    visitor.reads("#title", game)
