from collections import Counter

import pytest

from service.audit.pack_order import FULL_PACK, pack_order
from tests.support.shuffle_vectors import VECTORS


@pytest.mark.parametrize("vector", VECTORS, ids=lambda vector: str(vector["shuffle"]))
def test_the_verifiers_own_shuffle_gives_the_published_order(vector):
    cards = Counter(vector["cards"].split())
    decks = max(cards.values())
    order = pack_order(
        bytes.fromhex(vector["seed"]),
        table_id=vector["table_id"],
        shuffle=vector["shuffle"],
        entropy=vector["entropy"],
        cut=vector["position"],
        decks=decks,
        without=(Counter(FULL_PACK * decks) - cards).elements(),
        stack=(),
    )
    assert order == vector["order"].split()
