import re

import openapi_spec_validator

from service.api.schemas import ACTIONS, load_action
from tests.support.spec import ROOT, SPEC, check_schema

SCHEMAS = SPEC["components"]["schemas"]


def test_the_committed_spec_is_not_stale(api):
    served = api.get("/openapi.yaml", "").text
    assert served == (ROOT / "openapi.yaml").read_text(), "Run `make openapi`."


def test_the_spec_is_valid_openapi_3_1():
    assert list(openapi_spec_validator.OpenAPIV31SpecValidator(SPEC).iter_errors()) == []


def test_every_action_and_event_has_an_example_that_fits_its_schema():
    actions = SCHEMAS["Action"]["discriminator"]["mapping"].values()
    events = SCHEMAS["Event"]["discriminator"]["mapping"].values()
    names = [ref.rpartition("/")[2].replace("Event", "Data") for ref in (*actions, *events)]
    for name in (
        *names,
        "NewTable",
        "NewSeat",
        "NewWebhook",
        "Event",
        "Problem",
        "TableView",
        "LedgerView",
    ):
        check_schema(SCHEMAS[name]["examples"][0], name)
    examples = [SCHEMAS[name]["examples"][0] for name in names[: len(actions)]]
    assert [type(load_action(example)) for example in examples] == list(ACTIONS.values())


def test_the_webhooks_body_is_documented_as_a_callback():
    (callback,) = SPEC["paths"]["/v1/webhooks"]["post"]["callbacks"]["event"].values()
    schema = callback["post"]["requestBody"]["content"]["application/json"]["schema"]
    assert schema == {"$ref": "#/components/schemas/Event"}


def test_no_two_parameters_of_a_route_get_one_name_in_generated_code():
    for item in SPEC["paths"].values():
        for operation in item.values():
            names = [re.sub("[_-]", "", each["name"].lower()) for each in operation["parameters"]]
            assert len(set(names)) == len(names), operation["operationId"]
