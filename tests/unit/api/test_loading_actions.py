"""The quick way of loading an action takes exactly what its schema takes."""

from random import Random

import msgspec
import pytest

from service.api.fields import load
from service.api.schemas import ACTION_SCHEMAS, ACTIONS, load_action
from service.rules.refusals import Refusal

NUMBERS = [-1, 0, 1, 10, 11, 415, 416, 10**12, 10**12 + 1, 2**53, 2**70, 1.5, True]
TEXTS = ["", "1", "a", "a\n", "\n", "a b", "é", "a" * 64, "a" * 64 + "\n", "a" * 65]
VALUES = [*NUMBERS, *TEXTS, None, [], {}, [1]]


def outcome(loader, *arguments):
    try:
        return loader(*arguments)
    except Refusal as refusal:
        return refusal.code, refusal.facts


def by_the_schema(body):
    return msgspec.convert(load(ACTION_SCHEMAS[body["type"]], body), ACTIONS[body["type"]])


@pytest.mark.parametrize("name", ACTIONS)
def test_an_action_is_taken_or_refused_as_its_schema_would(name):
    luck, taken = Random(name), 0
    fields = [it for it in ACTION_SCHEMAS[name].fields if it != "type"]
    usual = {
        it: 1 if it in ("prompt_id", "amount", "seat", "position") else "a" * 64 for it in fields
    }
    for field in [*fields, "unknown"]:
        for value in VALUES:
            others = {key: it for key, it in usual.items() if luck.random() < 0.9}
            for body in ({**others, "type": name}, {**usual, field: value, "type": name}):
                expected = outcome(by_the_schema, body)
                assert outcome(load_action, body) == expected
                taken += isinstance(expected, ACTIONS[name])
    assert taken
