"""Finding out that Redis may have lost writes, as in a failover or a restore.

Each partition records which server holds it, and counts the times that it may have lost writes.
A table's metadata has the count as of its last command. While the two differ, its players may have
seen cards that are back in the pack, and `append.lua` takes no command until the pack is retired.
"""

import logging
from importlib.resources import files

from service import clock
from service.store import keys
from service.store.connection import Client, address_of, master_of
from service.store.risks import ServerReport, report_of

log = logging.getLogger(__name__)

_CHECK = files(__package__).joinpath("check_for_loss.lua").read_bytes()


class Losses:
    """Each partition's record of its server, and its count of possible losses."""

    def __init__(self, client: Client) -> None:
        self._client = client
        self._check = client.register_script(_CHECK)

    def check(self, partition: int, missing_since: int = 0) -> None:
        """Check the server that holds a partition. See `check_server`."""
        master = master_of(self._client, keys.server_record(partition))
        self.check_server(master, report_of(master), missing_since)

    def check_server(self, master: Client, report: ServerReport, missing_since: int = 0) -> None:
        """Count a loss in each of a master's partitions that shows one, and record the master.

        `missing_since` is the time of a commit that the caller has seen, and Redis no longer has.
        """
        facts = (address_of(self._client, master), int(report.unsynced), report.replicas or 0)
        pipe = master.pipeline(transaction=False)
        for partition in keys.PARTITIONS:
            names = (keys.server_record(partition), keys.canary(partition))
            if master_of(self._client, names[0]) is master:
                self._check(names, (*facts, missing_since, clock.now()), pipe)
        if any(pipe.execute()):
            log.warning(
                "Redis may have lost its latest writes, in a failover, a restore or a restart. "
                "Each table's pack is retired before its next card."
            )

    def had_replica(self) -> bool:
        """Whether a lone server has reported a replica since it was last promoted or restored."""
        return bool(self._client.hexists(keys.server_record(0), "had_replica"))
