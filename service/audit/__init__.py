"""Working from a log alone, with no Redis and no secret."""
