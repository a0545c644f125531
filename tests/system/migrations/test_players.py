"""Listing the players of a store that has no list yet."""

from service.books.reading import ReadModels
from service.books.segments import Segments
from service.migrations.players import list_players
from service.migrations.progress import Progress
from service.store.archive.logs import Archive
from service.store.events.streams import Streams


def test_a_player_is_found_by_the_last_name_that_they_were_seated_under(api, service, wind):
    for table, number in zip(reversed([api.table() for _ in range(20)]), range(20), strict=True):
        wind(1)
        table.seat(player_id="sam", name=f"Sam {number}")
    client = service.client
    archive = Archive(client, None)
    models = ReadModels(client, Segments(client, archive))
    for _ in range(2):
        list_players(client, Streams(client, archive), models, set(), Progress(print, "", 40))
        assert [it["name"] for it in api.get("/v1/players?q=sam").ok()["players"]] == ["Sam 19"]
    assert client.keys("*migrating*") == []
