import json
from pathlib import Path

import pytest

from service.log.moves import is_signed_by, parse_player_key
from tests.support.felt import cause_of

ROOT = Path(__file__).parents[3]
VECTORS = json.loads((ROOT / "tests/data/move-vectors.json").read_text())


def is_signed(action, **other):
    place = {name: VECTORS[name] for name in ("key", "table_id", "prompt_hash")} | other
    fields = {name: value for name, value in action.items() if name != "type"}
    return is_signed_by(**place, answer=cause_of("seat", 1, action["type"], **fields).action)


@pytest.mark.parametrize("action", VECTORS["signed"])
def test_a_signature_holds_at_its_own_table_and_prompt_alone(action):
    assert is_signed(action)
    assert not is_signed(action, table_id="tbl_00000000000000000001")
    assert not is_signed(action, prompt_hash="0" * 64)
    assert not is_signed(action | {"prompt_id": 11})


@pytest.mark.parametrize("flaw", VECTORS["refused"])
def test_a_signature_that_any_library_would_refuse_is_false(flaw):
    assert not is_signed(VECTORS["refused"][flaw])


@pytest.mark.parametrize("key", VECTORS["weak_keys"])
def test_a_weak_key_is_refused(key):
    with pytest.raises(ValueError, match="Anyone could sign"):
        parse_player_key(key)


def test_the_log_formats_page_has_the_vectors():
    page = (ROOT / "docs/log-format.md").read_text()
    for text in (VECTORS["key"], *(action["signature"] for action in VECTORS["signed"][:2])):
        assert text in page
