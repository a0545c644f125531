"""A seeded run of both games through kills, cuts and a full Redis, and the checks that follow."""
