"""The schemas of openapi.yaml: marshmallow's for requests, and the structs' for answers."""

import inspect
import re
from typing import Any, get_args

import msgspec
from apispec import APISpec
from apispec.ext.marshmallow import MarshmallowPlugin
from marshmallow import Schema

from service.api.fields import null_is_unset
from service.api.openapi.examples import example_of
from service.api.problems import Problem
from service.api.routes import ENDPOINTS
from service.api.schemas import ACTION_SCHEMAS, ACTIONS, OPTION_SCHEMAS, NewBuyInRange
from service.api.socket_messages import FROM_CLIENT, FROM_SERVER
from service.api.sse import EndMessage, HeartbeatMessage
from service.audit.proof.report import ProofReport
from service.log.envelope import LOG_VERSION
from service.rules.actions import AnyAction, BuyIn, Cause, SeatAction, SetKey
from service.rules.events import EVENT_TYPES
from service.rules.games import GAMES
from service.rules.options import later_options
from service.rules.terms import Card, Digest, Instant

Json = dict[str, Any]
_PREFIX = "#/components/schemas/"
_WITH_ASKED_OPTIONS = ("NewTable", "NewRoom", "NewRoomSeat")
_WITH_EXAMPLES = re.compile(r"(?!Cause).+Action|.+Data|New.+|Event|Problem|TableView|LedgerView")


class PrivateCard(msgspec.Struct):
    """Your own face-down card. It is added for you alone, and is not part of the hash."""

    card: Card


class Envelope(msgspec.Struct):
    """What every event has. `hash` is the SHA-256 of its RFC 8785 form without `hash` and
    `private`. `cause` is on the first event of each command, and null on the rest."""

    v: int
    table_id: str
    seq: int
    at: Instant
    round: int
    cause: Cause | None
    prev: Digest
    hash: Digest
    private: PrivateCard | msgspec.UnsetType = msgspec.UNSET


def ref(name: str) -> Json:
    return {"$ref": _PREFIX + name}


class Components:
    """Builds the `components.schemas` of openapi.yaml, and the parameters of queries."""

    def __init__(self) -> None:
        plugin = MarshmallowPlugin()
        APISpec("", "", "3.1.0", plugins=[plugin])
        self._converter: Any = plugin.converter

    def query_parameters(self, schema: Schema) -> list[Json]:
        return list(self._converter.schema2parameters(schema, location="query"))

    def schemas(self) -> Json:
        schemas = _tidy(self._requests() | _answers() | _events())
        for name, schema in schemas.items():
            if "options" in schema.get("properties", ()) and name not in _WITH_ASKED_OPTIONS:
                schema["properties"]["options"] = ref("TableOptions")
        offered = [each for each in get_args(SeatAction | BuyIn) if each is not SetKey]
        schemas["Offer"]["properties"]["type"]["enum"] = [each.name() for each in offered]
        for name, schema in schemas.items():
            if _WITH_EXAMPLES.fullmatch(name):
                schema["examples"] = [example_of(ref(name), schemas)]
        return dict(sorted(schemas.items()))

    def _requests(self) -> Json:
        bodies = [e.body for e in ENDPOINTS if isinstance(e.body, Schema)]
        bodies += [NewBuyInRange(), *FROM_CLIENT.values()]
        found = {}
        for schema in (*bodies, *ACTION_SCHEMAS.values(), *OPTION_SCHEMAS.values()):
            found[type(schema).__name__] = self._converter.schema2jsonschema(schema)
        for body in bodies:
            found[type(body).__name__]["description"] = body.__doc__
        actions = {name: type(schema).__name__ for name, schema in ACTION_SCHEMAS.items()}
        for name, component in actions.items():
            found[component]["description"] = ACTIONS[name].__doc__
        options = [type(schema).__name__ for schema in OPTION_SCHEMAS.values()]
        for game, component in zip(GAMES.values(), options, strict=True):
            asked, later = found[component], later_options(game.options)
            # In an answer a new option must be allowed, and only what is required lets a
            # generated client tell one game's options from another's.
            found[f"Full{component}"] = {
                "type": "object",
                "properties": asked["properties"],
                "required": [name for name in asked["properties"] if name not in later],
            }
        for name in _WITH_ASKED_OPTIONS:
            found[name]["properties"]["options"] = ref("NewTableOptions")
        found["NewTableOptions"] = _options_of_any_game(
            {game: found[component] for game, component in zip(GAMES, options, strict=True)}
        )
        # `player_id` is optional, since `make_move` fills in a seat's own before validating.
        found["BuyInAction"]["required"] = ["amount", "type"]
        found["TableOptions"] = {
            "description": "The options of the table's game, with the defaults filled in. One "
            "that version 1 of the rules lacks is here only if it is on, except that a room which "
            "could have `joint_cut` or `signed_moves` and has not lists it as false.",
            "anyOf": [ref(f"Full{component}") for component in options],
        }
        found["SocketAct"]["properties"]["action"] = ref("Action")
        found["SocketClientMessage"] = _one_of(
            {n: type(s).__name__ for n, s in FROM_CLIENT.items()}
        )
        for schema in (*bodies, *ACTION_SCHEMAS.values()):
            unset = [name for name, field in schema.fields.items() if null_is_unset(field)]
            _allow_null(found[type(schema).__name__], unset)
        _allow_null(found["BuyInAction"], ["player_id"])
        _allow_null(found["NewTableOptions"], list(found["NewTableOptions"]["properties"]))
        return found | {"Action": _one_of(actions)}


def _allow_null(schema: Json, names: list[str]) -> None:
    """Let these fields of a request be null, which stands for leaving them out.

    An object or an enum may be null too. Saying so would change its class in generated clients.
    """
    # A copy, since the schemas of answers share the options' properties.
    properties = schema["properties"] = dict(schema["properties"])
    for name in names:
        it = properties[name]
        if isinstance(it.get("type"), str) and "enum" not in it:
            properties[name] = it | {"type": [it["type"], "null"]}


def _options_of_any_game(games: dict[str, Json]) -> Json:
    """One object with every game's options.

    Given a choice of schemas that require nothing, a generated client takes the first, and drops
    the options that it lacks.
    """
    uses: dict[str, dict[str, Json]] = {}
    for game, schema in games.items():
        for name, option in schema["properties"].items():
            uses.setdefault(name, {})[game] = option
    return {
        "type": "object",
        "description": "The options to set, each of which must be one that the `game` has. The "
        "defaults here are a table's. A room also defaults to `signed_moves`, to "
        "`shuffle_every_round` in the private game, and to `joint_cut` in the casino game if its "
        "other options allow that.",
        "properties": {name: _option_of_any_game(by_game) for name, by_game in uses.items()},
        "additionalProperties": False,
    }


def _option_of_any_game(by_game: dict[str, Json]) -> Json:
    first, *others = options = list(by_game.values())
    if not others:
        return first | {"description": f"Only at `{next(iter(by_game))}`. {first['description']}"}
    if all(other == first for other in others):
        return first
    ranges = (f"{it['minimum']} to {it['maximum']} at `{game}`" for game, it in by_game.items())
    return first | {
        "minimum": min(option["minimum"] for option in options),
        "maximum": max(option["maximum"] for option in options),
        "description": f"{first.get('description', '')} From {', and '.join(ranges)}.".strip(),
    }


def _answers() -> Json:
    replies = [endpoint.reply for endpoint in ENDPOINTS if endpoint.reply]
    _, found = msgspec.json.schema_components(
        [
            *replies,
            Problem,
            Envelope,
            ProofReport,
            HeartbeatMessage,
            EndMessage,
            *FROM_SERVER.values(),
            *EVENT_TYPES.values(),
        ],
        ref_template=_PREFIX + "{name}",
    )
    for kind in EVENT_TYPES.values():
        found[f"{kind.__name__}Data"] = found.pop(kind.__name__)
    causes = {kind.name(): f"{kind.__name__}Cause" for kind in get_args(AnyAction)}
    for component in causes.values():
        found[component] = found.pop(component.removesuffix("Cause"))
    found["SocketServerMessage"] = _one_of({n: it.__name__ for n, it in FROM_SERVER.items()})
    found["CauseAction"] = _one_of(causes)
    found["Cause"]["properties"]["action"] = ref("CauseAction")
    found["Envelope"]["properties"]["v"]["description"] = f"The log's version, now {LOG_VERSION}."
    return found


def _events() -> Json:
    found: Json = {}
    for name, kind in EVENT_TYPES.items():
        own = {"type": {"enum": [name]}, "data": ref(f"{kind.__name__}Data")}
        found[f"{kind.__name__}Event"] = {
            "description": kind.__doc__,
            "allOf": [
                ref("Envelope"),
                {"type": "object", "required": list(own), "properties": own},
            ],
        }
    return found | {"Event": _one_of(dict(zip(EVENT_TYPES, found, strict=True)))}


def _one_of(components: dict[str, str]) -> Json:
    mapping = {name: _PREFIX + component for name, component in components.items()}
    return {
        "oneOf": [ref(component) for component in components.values()],
        "discriminator": {"propertyName": "type", "mapping": mapping},
    }


def _tidy(value: Any) -> Any:
    """Smooth over what the two generators write, for the sake of client generators."""
    if isinstance(value, list | tuple):
        return [_tidy(item) for item in value]
    if not isinstance(value, dict):
        return value
    # The keys under `properties` are names of fields, one of which is `default`.
    tidied: Json = {
        key: {name: _tidy(it) for name, it in item.items()} if key == "properties" else _tidy(item)
        for key, item in value.items()
    }
    if isinstance(tidied.get("title"), str):
        del tidied["title"]
    if isinstance(tidied.get("description"), str):
        tidied["description"] = inspect.cleandoc(tidied["description"])
    if "enum" in tidied:
        tidied.setdefault("type", "string")
    if "default" in tidied:
        # Generators take a field with a default for one that is always there.
        default = msgspec.json.encode(tidied.pop("default")).decode()
        tidied["description"] = f"{tidied.get('description', '')} Default: `{default}`.".strip()
    return tidied
