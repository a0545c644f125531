"""The published shuffles, which every implementation of the shuffle must reproduce."""

import json
from pathlib import Path

VECTORS = json.loads((Path(__file__).parents[1] / "data/shuffle-vectors.json").read_text())
