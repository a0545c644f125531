"""A seat that pledges a share and does not open it holds up everyone else."""

import pytest

from tests.support.joint_cut import entropy, joint_table, pledge_for, pledged
from tests.support.rooms import Player, put_room, work


class Room:
    """Ann, who always plays, and Sal, at one table with a joint cut."""

    def __init__(self, api, service, wind):
        put_room(api, options={"auto_cut": False}, buy_in={"default": 400}).ok()
        self._service, self._wind, self.sal = service, wind, Player.new(api, "sal")
        self.anns, self.sals = Player.new(api, "ann").sit(), self.sal.sit()

    def wait(self, seconds):
        self._wind(seconds)
        work(self._service)

    def play(self, sal):
        """Play a round in which Sal "opens", "stalls", "leaves" or "passes"."""
        you = self.sals.view("me")["you"]
        if {"type": "sit_in"} in you["actions"]:
            self.sals.act("me", "sit_in").ok()
        self.wait(3)
        number, seat = self.anns.view()["round"], you["seat"]
        self.anns.act("me", "stake", amount=10, pledge=pledge_for(self.anns.id, number, 1)).ok()
        if sal == "passes":
            self.sals.act("me", "pass").ok()
        else:
            pledge = pledge_for(self.sals.id, number, seat)
            self.sals.act("me", "stake", amount=10, pledge=pledge).ok()
        self.anns.act("me", "cut", entropy=entropy(number, 1)).ok()
        if sal == "opens":
            self.sals.act("me", "cut", entropy=entropy(number, seat)).ok()
        elif sal == "leaves":
            self.sals.act("me", "leave").ok()
        elif sal == "stalls":
            self.wait(30)
        while asked := self.anns.view()["waiting_on"]:
            table = self.anns if asked[0]["seat"] == 1 else self.sals
            table.act("me", "stand" if asked[0]["kind"] == "hand" else "pass").ok()
        self.wait(0)

    def seated(self):
        return [seat["player_id"] for seat in self.anns.view()["seats"]]


@pytest.fixture
def room(api, service, wind):
    return Room(api, service, wind)


@pytest.mark.parametrize("rounds", ["stalls stalls", "opens stalls passes stalls"])
def test_twice_running_removes_the_seat_and_it_is_not_matched_back(room, rounds):
    for sal in rounds.split():
        assert room.seated() == ["ann", "sal"]
        room.play(sal)
    assert room.seated() == ["ann"]
    assert room.anns.events(kind="leave_announced")[0]["data"]["reason"] == "removed"
    assert room.sal.wallet()[1] == 0
    assert room.sal.join(table_id=room.anns.id).problem == (403, "forbidden")
    assert room.sal.wallet()[1] == 0
    assert room.sal.sit().id != room.anns.id


def test_a_share_in_between_forgives_a_poor_connection(room):
    for sal in ("stalls", "opens", "stalls", "opens"):
        room.play(sal)
    assert room.seated() == ["ann", "sal"]


def test_leaving_and_coming_back_does_not_clear_the_count(room):
    room.play("leaves")
    room.sals = room.sal.sit()
    assert room.sals.id == room.anns.id
    room.play("leaves")
    assert room.sal.sit().id != room.anns.id


def test_a_table_remembers_only_the_latest_fifty():
    felt = joint_table(1, next_round_seconds=0)
    for number in range(2, 60):
        pledged(felt).play("1 leave").operator("take_seat", player_id=f"p{number}")
        if not felt.table.in_round:
            felt.play("1 start")
    assert list(felt.table.stalls) == [f"p{number}" for number in range(9, 59)]
