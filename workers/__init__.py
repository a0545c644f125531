"""The background processes: thin loops around service code."""
