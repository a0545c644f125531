"""Cohort scheduling: the moves that are ready take each step one after another.

A whole move's code does not fit the processor's caches. A step's does, so it runs faster for every
move but the first. More steps than we have cost more in switching than they save.
"""

import time


def end_step() -> None:
    """Let every other request that is ready catch up. With none, this returns at once."""
    time.sleep(0)
