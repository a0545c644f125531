"""Redis's memory as `maxmemory` counts it. MEMORY USAGE leaves out room that is held in reserve."""

from service.store.connection import Client


def used_memory(client: Client) -> int:
    """`used_memory`, less the buffers of connections and of the file, which come and go."""
    info = client.info("memory")
    return int(info["used_memory"] - info["mem_clients_normal"] - info["mem_aof_buffer"])


def freed_by_deleting(client: Client, pattern: str) -> int:
    # Valkey would otherwise free a large key later.
    client.config_set("lazyfree-lazy-user-del", "no")
    names = client.keys(pattern)
    # A command's first use takes memory for its statistics.
    client.delete("no such key")
    before = used_memory(client)
    for name in names:
        client.delete(name)
    return before - used_memory(client)
