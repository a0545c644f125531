"""An archive that cannot be read is said to be so, and never gives wrong or partial data."""

import shutil

import pytest

from service.books.models.statements import PLAYER_ROLLUPS
from service.rules.instants import to_instant
from service.store import keys
from service.store.archive.blob_store import BlobStoreAway
from tests.support.services import api_of, new_service
from workers import projector
from workers.projector import Projector


def flip_a_late_bit(path, other):
    content = bytearray(path.read_bytes())
    content[-50] ^= 1
    path.write_bytes(content)


DAMAGE = {
    "missing": (lambda path, other: path.unlink(), "is missing"),
    "altered": (flip_a_late_bit, "is damaged"),
    "cut short": (lambda path, other: path.write_bytes(path.read_bytes()[:-1]), "is damaged"),
    "added to": (lambda path, other: path.write_bytes(path.read_bytes() + b"x"), "is damaged"),
    "swapped": (lambda path, other: shutil.copy(other, path), "is another log's"),
}


@pytest.mark.parametrize(("damage", "words"), DAMAGE.values(), ids=DAMAGE)
def test_readers_and_audits_name_a_bad_file(api, archived, folder, audit, damage, words):
    long, casino, _ = archived
    damage(*(folder / f"{table.id}.ndjson.gz" for table in (long, casino)))
    seq = long.view()["seq"]
    refused = [long.get(tail) for tail in ("/log", "/rounds", f"?at={seq}", "/events?limit=1000")]
    refused += [api.get("/v1/players/p1/statement"), api.get("/v1/events?types=table_closed")]
    refused += [api.get("/v1/ledger/entries", headers={"Accept": "text/csv"})]
    assert {(each.problem, words in each.text) for each in refused} == {
        ((503, "unavailable"), True)
    }
    assert [long.get("/ledger").status, casino.get("/log").status] == [200, 200]
    result = audit(table_id=long.id)
    assert (result["verdict"], words in result["tables"][0]["report"]["summary"]) == (
        "unsound",
        True,
    )


def test_an_audit_reads_the_file_though_the_process_has_it_cached(archived, folder, audit, wind):
    short = archived[2]
    assert short.get("/log").status == 200
    assert audit(table_id=short.id)["verdict"] == "sound"
    (folder / f"{short.id}.ndjson.gz").unlink()
    assert audit(table_id=short.id)["verdict"] == "unsound"
    assert audit(since=to_instant(wind(1)))["counts"] == {"sound": 0, "incomplete": 1, "unsound": 0}


def test_a_rebuild_keeps_the_rows_of_a_lost_archive_until_it_is_back(
    api, archived, folder, vingtun
):
    path, whole = folder / f"{archived[2].id}.ndjson.gz", api.get("/v1/ledger/entries").ok()
    backup = path.rename(folder / "backup")
    result = vingtun("rebuild")
    assert (result.exit_code, f"{path.name} is missing" in result.output) == (1, True)
    assert api.get("/v1/ledger/entries").problem == (503, "log_damaged")
    backup.rename(path)
    assert vingtun("rebuild").stdout == "Tables: 4 compared, 0 corrected.\n"
    assert api.get("/v1/ledger/entries").ok() == whole


def test_a_process_with_no_archive_store_says_so_and_blames_no_table(api, archived, redis, vingtun):
    refused = archived[0].via(api_of(new_service(redis.url))).get("/log")
    assert (refused.status, "no VINGTUN_ARCHIVE_URL" in refused.text) == (503, True)
    result = vingtun("rebuild", VINGTUN_ARCHIVE_URL="")
    assert (result.exit_code, "no VINGTUN_ARCHIVE_URL" in result.output) == (1, True)
    assert api.get("/v1/ledger/entries").status == 200


def test_an_audit_waits_for_an_archive_store_that_is_away(api, service, archived, folder):
    audit_id = api.post("/v1/audits", {"table_id": archived[0].id}).ok()["id"]
    away = folder.rename(folder.with_name("away"))
    with pytest.raises(BlobStoreAway):
        service.audits.run(audit_id)
    assert api.get(f"/v1/audits/{audit_id}").ok()["verdict"] is None
    away.rename(folder)
    service.audits.run(audit_id)
    assert api.get(f"/v1/audits/{audit_id}").ok()["verdict"] == "sound"


def test_a_projector_that_cannot_refill_a_table_closes_the_books(
    api, service, tables, archived, folder, redis
):
    redis.client.delete(*redis.client.keys("*:books:*"))
    (folder / f"{archived[0].id}.ndjson.gz").unlink()
    Projector(redis.client, service.settings.archive).step()
    assert api.get("/v1/ledger/entries").problem == (503, "log_damaged")
    assert tables[3].get("/ledger").status == 200


@pytest.mark.parametrize("leaves", ["nothing", "a bare mount point"])
def test_a_projector_comes_back_to_tables_whose_archive_store_was_away(
    api, service, tables, archived, folder, redis, monkeypatch, leaves
):
    monkeypatch.setattr(projector, "_RETRY_SECONDS", 0)
    whole = api.get("/v1/ledger/entries").ok(), api.get("/v1/tables").ok()
    redis.client.delete(*redis.client.keys("*:books:*"))
    away = folder.rename(folder.with_name("away"))
    if leaves == "a bare mount point":
        folder.mkdir()
    worker = Projector(redis.client, service.settings.archive)
    worker.step()
    assert api.get("/v1/ledger/entries").problem == (503, "unavailable")
    assert (tables[3].get("/ledger").status, api.get("/v1/tables").ok()["up_to_date"]) == (
        200,
        False,
    )
    away.rename(folder)
    worker.step()
    assert (api.get("/v1/ledger/entries").ok(), api.get("/v1/tables").ok()) == whole


def test_an_index_from_a_later_release_is_not_guessed_at(archived, redis):
    key = keys.archived(archived[0].id)
    redis.client.set(key, redis.client.get(key).replace(b'"v":1', b'"v":2'))
    refused = archived[0].get("/log")
    assert (refused.problem, "later release" in refused.text) == (
        (503, "needs_newer_release"),
        True,
    )


def test_a_wrong_rollup_is_found_and_corrected(api, archived, redis, audit, vingtun):
    short, statement = archived[2], api.get("/v1/players/p2/statement").ok()
    key = PLAYER_ROLLUPS.key(keys.partition_of(short.id), "test", "p2")
    [row] = [row for row in redis.client.zrange(key, 0, -1) if short.id.encode() in row]
    redis.client.zrem(key, row)
    [result] = audit(table_id=short.id)["tables"]
    assert result["differences"] == ["The statements: 1 row differs from the log."]
    assert vingtun("rebuild").exit_code == 0
    assert api.get("/v1/players/p2/statement").ok() == statement


def test_a_stream_ends_as_unavailable(archived, folder):
    (folder / f"{archived[0].id}.ndjson.gz").unlink()
    assert archived[0].get("/stream").text.endswith('{"reason":"unavailable"}\n\n')
