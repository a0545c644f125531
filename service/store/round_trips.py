"""Several commands in one round trip, for the paths that every move takes.

redis-py's pipeline encodes each argument in Python and dresses each reply, which costs more than
Redis takes to run a move. This sends nothing twice, and leaves replies as Redis gave them.
"""

from collections.abc import Callable, Sequence
from typing import Any

import hiredis
import redis

from service.store.connection import Client

# Takes a tuple of texts, bytes and numbers.
pack_command: Callable[[Any], bytes] = hiredis.pack_command


def round_trip(master: Client, packed: Sequence[bytes]) -> list[Any]:
    """The reply to each packed command, or the `ResponseError` with which Redis refused it."""
    pool, replies = master.connection_pool, []
    connection = pool.get_connection()
    try:
        connection.send_packed_command([b"".join(packed)])
        for _ in packed:
            try:
                replies.append(connection.read_response())
            except redis.ResponseError as error:
                replies.append(error)
    except BaseException:
        # Replies that are still to come would go to the connection's next user.
        connection.disconnect()
        raise
    finally:
        pool.release(connection)
    return replies
