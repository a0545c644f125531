"""Every example of a request in openapi.yaml is one that the service takes."""

from functools import partial
from urllib.parse import urlencode

import jsonschema

from service.auth.api_keys import create_public_key
from tests.support.services import api_of, new_service, project
from tests.support.spec import OPERATIONS, SPEC


def examples_of(schema):
    if "$ref" in schema:
        return examples_of(SPEC["components"]["schemas"][schema["$ref"].rpartition("/")[2]])
    if "oneOf" in schema:
        return [example for choice in schema["oneOf"] for example in examples_of(choice)]
    return schema["examples"]


def bodies(operation):
    if "requestBody" not in operation:
        return [None]
    return examples_of(operation["requestBody"]["content"]["application/json"]["schema"])


def filled_in(operation, place):
    """The parameters as the reference page offers them."""
    values = {
        each["name"]: each.get("example", each["schema"].get("default"))
        for each in operation["parameters"]
        if each["in"] == place
    }
    return {name: str(value).lower() for name, value in values.items() if value is not None}


def test_no_example_is_refused_as_invalid(redis):
    # With private addresses allowed no name is looked up, and nothing runs here to deliver.
    service = new_service(redis.url, VINGTUN_WEBHOOK_ALLOW_PRIVATE="on")
    api, public_key = (
        api_of(service, sandbox=False),
        create_public_key(service.apps, "test", False, guest_chips=100),
    )
    [example] = SPEC["components"]["schemas"]["NewTable"]["examples"]
    table = api.table(2, example["game"], **example["options"])
    for name, (method, template, operation) in OPERATIONS.items():
        # It takes only a handshake, which needs a real server.
        if name == "open_socket":
            continue
        api.call("PUT", "/v1/rooms/lobby", body={"game": "permanent_bank"}).ok()
        project(redis.client)
        # A seat that has left may send nothing more.
        for body in sorted(bodies(operation), key=lambda it: it == {"type": "leave"}):
            send = partial(send_example, api, method, template, operation, body)
            answer = send(public_key if name == "create_guest" else None)
            # The example of a table's id names no table, which could hide a fault in the rest.
            if "{table_id}" in template and name != "stream_events":
                answer = send(None, table_id=table.id)
                if answer.status == 403:
                    answer = send(table.tokens[1], table_id=table.id)
            assert body is None or answer.status in (200, 201, 202, 204, 409), (name, answer.text)


def send_example(api, method, template, operation, body, who, **real):
    path = template.format(**filled_in(operation, "path") | real)
    query, headers = urlencode(filled_in(operation, "query")), filled_in(operation, "header")
    answer = api.call(method, f"{path}?{query}", who, body, headers=headers)
    assert answer.status not in (400, 422), (method, path, answer.text)
    return answer


def test_an_example_in_a_path_fits_its_schema():
    for _, _, operation in OPERATIONS.values():
        for each in operation["parameters"]:
            if each["in"] == "path":
                jsonschema.validate(each["example"], each["schema"])
