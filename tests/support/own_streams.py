"""Streams of the service inside the test's own process."""

from tests.support.streams import parse


def open_stream(table, who):
    """A stream's messages from now on. It runs only as they are read."""
    client, token = table.api.target.test_client(), table.tokens.get(who, who)
    reply = client.get(f"{table.path}/stream?view=true&after={table.view()['seq']}&token={token}")
    assert reply.status_code == 200
    return parse(line for chunk in reply.response for line in chunk.splitlines(keepends=True))
