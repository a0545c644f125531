"""Downloading a day that is still being played."""

import pytest

from tests.support.folders import run, verified
from tests.support.processes import losing_writes
from tests.support.rooms import Player
from tests.support.services import api_of, new_service
from tests.system.day.house import close, open_house


@pytest.fixture
def house():
    with open_house() as house:
        house.set_clock("2027-01-05T12:00")
        house.ann = Player.new(house.api, "ann", 5_000)
        house.table = house.wallet_table()
        house.table.seat(player_id="ann", buy_in=2_000)
        yield house


def test_a_table_that_has_grown_is_fetched_again(house, tmp_path):
    still = house.wallet_table()
    assert "has not ended" in house.download(tmp_path).stdout
    code, report = verified(tmp_path)
    assert (code, report["logs"]["incomplete"]["count"], report["differences"]) == (3, 2, None)
    assert "so this is only part of it" in run("verify", tmp_path).stdout
    house.play(house.table, 6)
    close(house.table)
    house.download(tmp_path)
    assert house.logs_asked() == [house.table.id]
    # Nothing has credited the cash-out but the download's own reading of the wallet.
    assert verified(tmp_path)[1]["wallets"]["mismatches"]["count"] == 0
    close(still)
    house.set_clock("2027-01-06T00:01")
    house.download(tmp_path)
    code, report = verified(tmp_path)
    assert (code, report["wallets"]["entries"], report["differences"]["count"]) == (0, 3, 0)


def test_play_between_any_two_requests_is_no_mismatch(house, tmp_path):
    def come_or_go(request, answer):
        house.now += 1
        if house.table.view()["seats"]:
            house.table.order("remove_player", player_id="ann").ok()
        else:
            house.table.seat(player_id="ann", buy_in=100 + len(house.asked))
        if len(house.asked) % 3 == 0:
            house.sweep()

    house.meddle = come_or_go
    for _ in range(4):
        assert house.download(tmp_path).exit_code == 0
        code, report = verified(tmp_path)
        assert (code, report["wallets"]["mismatches"]["first"]) == (3, [])
        come_or_go(None, None)


def test_a_debit_may_be_on_its_way_but_not_for_ever(house, tmp_path):
    house.debit("ann", house.wallet_table().id)
    house.download(tmp_path)
    code, report = verified(tmp_path)
    assert (code, report["wallets"]["pending"]) == (3, 1)
    house.set_clock("2027-01-05T13:01")
    house.download(tmp_path)
    code, report = verified(tmp_path)
    assert (code, report["wallets"]["pending"], report["wallets"]["mismatches"]["count"]) == (
        1,
        0,
        1,
    )


def test_a_log_that_the_house_has_rewritten_is_kept_as_proof(house, tmp_path):
    with losing_writes(house.redis):
        house.table.order("pause").ok()
        house.download(tmp_path)
    first = (tmp_path / f"{house.table.id}.ndjson").read_bytes()
    house.service = new_service(house.redis.url)
    house.api = api_of(house.service)
    house.table.via(house.api).order("close").ok()
    house.download(tmp_path)
    assert [it.read_bytes() for it in tmp_path.glob("*.superseded")] == [first]
    code, report = verified(tmp_path, "--key", house.service.signer.key)
    assert (code, report["logs"]["unsound"]["first"][0]["fault"]["check"]) == (1, "fork")
