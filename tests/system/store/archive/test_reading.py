"""An archived table answers as it did before."""

import pytest

from service.api.app import create_app
from service.books import posting_index as postings
from service.books.posting_index import Span
from service.books.segments import SEGMENT_EVENTS
from service.store import keys
from service.store.events.streams import Streams
from tests.support.books import read_models
from tests.system.store.archive.history import book_reads, record, table_reads
from workers.projector import Projector


@pytest.fixture(scope="module")
def recorded(_redis_server):
    """The first table has two chapters."""
    return record(_redis_server, SEGMENT_EVENTS + 100)


def answers(service, recorded, reads):
    """Each path's bytes, and those of its further pages."""
    client, found = create_app(service).test_client(), {}
    for path, who, accept in reads:
        headers, page = {"Authorization": f"Bearer {who or recorded.key}", "Accept": accept}, path
        while page:
            reply = client.get(page, headers=headers)
            assert reply.status_code == 200, reply.text
            found[page, who, accept] = reply.data
            more = reply.is_json and reply.json.get("has_more", True)
            page = more and (cursor := reply.json.get("next_cursor")) and f"{path}&cursor={cursor}"
    return found


def every_read(tables, recorded):
    long, casino, short, _ = tables
    reads = table_reads(long, None) + table_reads(casino, casino.watch_token)
    reads += table_reads(short, short.tokens[2]) + book_reads(tables, recorded.began, recorded.now)
    reads += [(long.path + "/log", None), (long.path + "/stream?after=2400&view=true", None)]
    reads += [("/v1/events?limit=1000", None)]
    texts = [
        ("/v1/ledger/entries", None, "text/csv"),
        (long.path + "/rounds/2", None, "text/plain"),
    ]
    return [(path, who, "*/*") for path, who in reads] + texts


def test_every_read_gives_the_same_bytes(tables, recorded, service, another_service, monkeypatch):
    reads = every_read(tables, recorded)
    before = answers(service, recorded, reads)
    assert any("&cursor=" in path for path, _, _ in before)
    # Indexes are read in several pages, with some tables archived and then with all.
    monkeypatch.setattr(postings, "_PAGE", 2)
    run = service.archiver.run(0)
    assert next(run).archived
    books = [read for read in reads if "p1/statement" in read[0] or read[2] == "text/csv"]
    assert answers(service, recorded, books).items() <= before.items()
    assert [outcome.archived for outcome in run] == [True, True]
    assert answers(another_service(), recorded, reads) == before


def test_redis_keeps_nothing_for_each_round_and_all_of_it_can_be_made_again(
    tables, service, redis, vingtun
):
    long, client = tables[0], redis.client
    commits = Streams(client).page(long.id, 490, 30)
    assert vingtun("archive", "--older-than", "0").exit_code == 0
    kinds = {key.decode().split(":")[-2] for key in client.keys(f"*:{long.id}")}
    assert kinds == {"archived", "beside", "table", "milestones", "table_rollups", "absentees"}
    assert not [field for field in client.hkeys(keys.metadata(long.id)) if b"seed" in field]
    kept = read_models(client)
    assert not [key for key, rows in kept.items() if "postings" in key and long.id in str(rows)]
    again = Streams(client, service.archiver._archive).page(long.id, 490, 30)
    assert [it.lines(long.id) for it in again] == [it.lines(long.id) for it in commits]

    client.delete(*kept)
    assert long.view()["status"] == "closed"
    assert long.get(f"?at={SEGMENT_EVENTS + 5}").ok()["seq"] == SEGMENT_EVENTS + 5
    assert (vingtun("rebuild").exit_code, read_models(client)) == (0, kept)

    client.delete(*client.keys("*:books:*"))
    Projector(client, service.settings.archive).step()
    assert read_models(client) == kept


def test_books_that_are_read_while_tables_move_miss_and_repeat_nothing(
    tables, service, monkeypatch
):
    monkeypatch.setattr(postings, "_PAGE", 3)
    index = service.statements._postings
    readers = [
        lambda: index.of_app("test", Span()),
        lambda: index.of_player("test", "p1", Span()),
        lambda: index.of_table(tables[0].id, Span()),
    ]
    whole, begun = [list(read()) for read in readers], [read() for read in readers]
    firsts = [[next(each), next(each)] for each in begun]
    assert len(list(service.archiver.run(0))) == 3
    assert [first + list(rest) for first, rest in zip(firsts, begun, strict=True)] == whole
