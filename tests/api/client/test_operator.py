"""Running an app through the Python client."""

import pytest

from tests.support.rooms import Player
from tests.support.services import project
from vingtun_client import VingtunError


def test_a_player_is_found_refunded_blocked_and_erased(api, service, wire):
    for number in range(23):
        Player.new(api, f"id:{number}", 0, name=f"Sam {number}")
    operator = wire.device().operator(api.key)
    assert len(list(operator.players("sam"))) == 23
    [sam] = (it["player_id"] for it in operator.players("sam 22"))

    with pytest.raises(VingtunError, match="No player has this id"):
        operator.adjust("Sam", amount=50, reference="refund")
    refunds = [operator.adjust(sam, amount=50, reference="refund", note="Sorry") for _ in range(2)]
    assert [(it["balance"], it["applied"]) for it in refunds] == [(50, True), (50, False)]
    assert [it["note"] for it in operator.wallet_entries(reason="adjustment")] == ["Sorry"]

    operator.adjust(sam, amount=-50, reference="out")
    operator.erase(sam)
    assert list(operator.players("22")) == []
    audit = operator.request("POST", "/v1/audits", {})
    assert [it["id"] for it in operator.audits()] == [audit["id"]]
    with pytest.raises(ValueError, match="No player"):
        operator.player("..")

    wire.device().player(Player.new(api, "ann").token).set_limits(daily_loss_limit=5)
    limits = operator.set_limits("ann", blocked_until="2100-01-01")
    project(service.client)
    assert (operator.player("ann")["limits"], limits["daily_loss_limit"]) == (limits, 5)
