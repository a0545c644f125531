import pytest

from service.audit.pack_order import FULL_PACK, pack_order
from tests.rules.test_shuffle import VECTORS

OF_ONE_PACK = [vector for vector in VECTORS if len(vector["cards"].split()) <= len(FULL_PACK)]


@pytest.mark.parametrize("vector", OF_ONE_PACK, ids=lambda vector: str(vector["shuffle"]))
def test_the_verifiers_own_shuffle_gives_the_published_order(vector):
    order = pack_order(
        bytes.fromhex(vector["seed"]),
        table_id=vector["table_id"],
        shuffle=vector["shuffle"],
        entropy=vector["entropy"],
        cut=vector["position"],
        without=set(FULL_PACK) - set(vector["cards"].split()),
        stack=(),
    )
    assert order == vector["order"].split()
