"""Waking the workers for work that came with no commit, and so is in no feed."""

from service.store import keys
from service.store.connection import Client


def nudge_workers(client: Client) -> None:
    """Call this after the work is stored. If the nudge is lost, they find the work later."""
    client.xadd(keys.NUDGES, {"": ""}, maxlen=1, approximate=False)
