"""How many times a join waits for Redis. It is a count, so no timing is involved."""

import pytest
from redis.connection import AbstractConnection

from tests.support.rooms import Player, put_room

# A player token is checked before the join and again after it.
TOKEN_CHECKS = 2


@pytest.fixture
def round_trips(api, monkeypatch, wind):
    """Counts a request's round trips. The room has a table of two, and every script is loaded."""
    put_room(api).ok()
    for player_id in ("ann", "bob"):
        Player.new(api, player_id).sit()
    # The pool would otherwise ask for the server's role once a second.
    monkeypatch.setattr("service.store.pools._ROLE_SECONDS", float("inf"))
    send = AbstractConnection.send_packed_command

    def count(request):
        sent = []

        def counted(connection, command, *args, **options):
            sent.append(command)
            return send(connection, command, *args, **options)

        with monkeypatch.context() as patch:
            patch.setattr(AbstractConnection, "send_packed_command", counted)
            assert request().status == 201
        return len(sent)

    return count


@pytest.mark.parametrize("wish", [{}, {"idempotency_key": "k"}, {"name": "Cy", "buy_in": 200}])
def test_a_join_to_a_wallet_room_takes_five(api, round_trips, wish):
    cy = Player.new(api, "cy", name="Cy")
    assert round_trips(lambda: cy.join(**wish)) == TOKEN_CHECKS + 5


def test_an_operators_join_takes_five_and_one_check_of_the_key(api, round_trips):
    Player.new(api, "cy", name="Cy")
    assert round_trips(lambda: api.post("/v1/rooms/main/seats", {"player_id": "cy"})) == 1 + 5
