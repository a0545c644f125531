"""Holding answers to the committed openapi.yaml."""

import re
from functools import cache
from pathlib import Path

import jsonschema_rs
import yaml

ROOT = Path(__file__).parents[2]
SPEC = yaml.load((ROOT / "openapi.yaml").read_text(), yaml.CSafeLoader)
OPERATIONS = {
    operation["operationId"]: (method.upper(), path, operation)
    for path, item in SPEC["paths"].items()
    for method, operation in item.items()
}
_PATHS = [(re.compile(re.sub(r"\{\w+\}", "[^/]+", path)), it) for path, it in SPEC["paths"].items()]


@cache
def _validator(component):
    schema = {"$ref": f"#/components/schemas/{component}", "components": SPEC["components"]}
    return jsonschema_rs.Draft202012Validator(schema)


def check_schema(value, component):
    _validator(component).validate(value)


def check_answer(method, path, status, media_type, body):
    """`body` is the parsed JSON, if it was JSON."""
    operations = (item.get(method.lower()) for pattern, item in _PATHS if pattern.fullmatch(path))
    operation = next(operations, None)
    if operation is None:
        return
    assert str(status) in operation["responses"], f"{method} {path}: {status} {body}"
    response = operation["responses"][str(status)]
    if "content" in response and (schema := response["content"][media_type]["schema"]).get("$ref"):
        check_schema(body, schema["$ref"].rpartition("/")[2])
    if status >= 400:
        assert f"`{body['code']}`" in response["description"]
