"""Holding answers to the committed openapi.yaml."""

import re
from functools import cache
from pathlib import Path

import jsonschema
import yaml

ROOT = Path(__file__).parents[2]
SPEC = yaml.load((ROOT / "openapi.yaml").read_text(), yaml.CSafeLoader)


def _one_of(validator, choices, instance, schema):
    """Go straight to the branch that the discriminator names, instead of trying forty."""
    mapping = schema.get("discriminator", {}).get("mapping", {})
    if isinstance(instance, dict) and instance.get("type") in mapping:
        choices = [{"$ref": mapping[instance["type"]]}]
    return jsonschema.Draft202012Validator.VALIDATORS["oneOf"](validator, choices, instance, schema)


_Validator = jsonschema.validators.extend(jsonschema.Draft202012Validator, {"oneOf": _one_of})


@cache
def _validator(component):
    return _Validator({"$ref": f"#/components/schemas/{component}", **SPEC})


def check_schema(value, component):
    _validator(component).validate(value)


def check_answer(method, path, status, media_type, body):
    """`body` is the parsed JSON, if it was JSON."""
    operations = (
        item.get(method.lower())
        for template, item in SPEC["paths"].items()
        if re.fullmatch(re.sub(r"\{\w+\}", "[^/]+", template), path)
    )
    operation = next(operations, None)
    if operation is None:
        return
    assert str(status) in operation["responses"], f"{method} {path}: {status} {body}"
    response = operation["responses"][str(status)]
    if "content" in response and (schema := response["content"][media_type]["schema"]).get("$ref"):
        check_schema(body, schema["$ref"].rpartition("/")[2])
    if status >= 400:
        assert f"`{body['code']}`" in response["description"]
