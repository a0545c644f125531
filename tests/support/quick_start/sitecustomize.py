"""Python runs this in each process that a test starts, of which there are hundreds."""

import gc
import importlib.metadata
from functools import cache

# Importing makes many objects and little garbage, which the collector would look for all the same.
gc.set_threshold(50_000, 20, 50)
# gevent looks for plugins twice for each module that it patches, each time in every package that
# is installed. With the tools of development, that is a fifth of a worker's start.
importlib.metadata.entry_points = cache(importlib.metadata.entry_points)
