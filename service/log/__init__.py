"""The public log: how events are wrapped, chained by hash, and packed for storage."""
