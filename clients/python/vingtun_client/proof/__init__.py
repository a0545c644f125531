"""Checks on what the house has signed, with no I/O. docs/log-format.md specifies the formats."""
