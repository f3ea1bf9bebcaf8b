"""Judge a tool's parameters as JSON Schema, keyword by keyword, so that an unknown part spoils only itself."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator
from functools import cache, lru_cache
from typing import Any, NamedTuple

from ...callables.schemas import NotJson, is_known, per_display, plain
from ...values import Value

Route = tuple[Any, ...]

TYPES = ("string", "integer", "number", "boolean", "array", "object", "null")
_ONE_SCHEMA = frozenset(("items", "additionalProperties", "not", "if", "then", "else", "contains", "propertyNames"))
_LIST_OF_SCHEMAS = frozenset(("anyOf", "oneOf", "allOf", "prefixItems"))
_MAP_OF_SCHEMAS = frozenset(("properties", "patternProperties", "$defs", "definitions", "dependentSchemas"))

# Importing jsonschema costs more than the rest of a check, so it is asked only about what fails these plain tests.
_PLAINLY_VALID: dict[str, Callable[[Any], bool]] = {
    "type": lambda data: data in TYPES or (_are_names(data) and bool(data) and set(data) <= set(TYPES)),
    "required": lambda data: _are_names(data),
    **dict.fromkeys(("description", "title", "format", "pattern"), lambda data: type(data) is str),
    **dict.fromkeys(("default", "const", "nullable", "example"), lambda _: True),
    **dict.fromkeys(("enum", "examples"), lambda data: type(data) is list),
    **dict.fromkeys(("uniqueItems", "deprecated", "readOnly"), lambda data: type(data) is bool),
    **dict.fromkeys(
        ("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"), lambda data: type(data) in (int, float)
    ),
    **dict.fromkeys(
        ("minLength", "maxLength", "minItems", "maxItems", "minProperties", "maxProperties"),
        lambda data: type(data) is int and data >= 0,
    ),
    "$ref": lambda data: type(data) is str,
}
KEYWORDS = frozenset((*_PLAINLY_VALID, *_ONE_SCHEMA, *_LIST_OF_SCHEMAS, *_MAP_OF_SCHEMAS))


class Fault(NamedTuple):
    route: Route
    reason: str
    data: Any


class Review(NamedTuple):
    data: Any
    """The whole schema as plain data."""
    invalid: list[Fault]
    unknown_required: list[Fault]
    """Each name in `required` that is no property. Its data is the properties."""


@per_display
def review(schema: Value) -> Review:
    """Routes start at the tool's schema."""
    data = plain(schema)
    found = Review(data, [], [])
    found.invalid.extend(_unserialisable(data, ()))
    if isinstance(data, dict) and isinstance(data.get("parameters"), dict):
        _schema(data["parameters"], ("parameters",), found)
    return found


def _unserialisable(data: Any, route: Route) -> Iterator[Fault]:
    if isinstance(data, NotJson):
        yield Fault(route, f"{data.description} cannot be sent as JSON", data)
    for key, item in data.items() if type(data) is dict else enumerate(data) if type(data) is list else ():
        if type(item) is not str:
            yield from _unserialisable(item, (*route, key))


def _schema(data: Any, route: Route, found: Review) -> None:
    if not isinstance(data, dict):
        # Hermes reads a bare "string" as {"type": "string"}.
        if not (data is ... or isinstance(data, bool | NotJson) or data in TYPES):
            found.invalid.append(Fault(route, f"{_shown(data)} stands where a schema belongs", data))
        return
    for keyword, value in data.items():
        if (test := _PLAINLY_VALID.get(keyword)) and test(value):
            continue
        here = (*route, keyword)
        if keyword in _ONE_SCHEMA:
            _schema(value, here, found)
        elif keyword in _MAP_OF_SCHEMAS and isinstance(value, dict):
            for name, inner in value.items():
                _schema(inner, (*here, name), found)
        elif keyword in _LIST_OF_SCHEMAS and isinstance(value, list) and value:
            for index, inner in enumerate(value):
                _schema(inner, (*here, index), found)
        elif is_known(value) and not any(_unserialisable(value, ())):
            found.invalid.extend(Fault(here, reason, value) for reason in _objections(json.dumps({keyword: value})))
    found.unknown_required.extend(_unknown_required(data, route))


def _unknown_required(data: dict[Any, Any], route: Route) -> Iterator[Fault]:
    required, properties = data.get("required"), data.get("properties")
    # A branch of `anyOf` may require what the schema around it describes.
    if type(required) is not list or type(properties) is not dict or ... in properties or ... in data:
        return
    if data.get("type") == "object" or len(route) == 1:
        for index, name in enumerate(required):
            if type(name) is str and name not in properties:
                yield Fault((*route, "required", index), name, properties)


def _are_names(data: Any) -> bool:
    return type(data) is list and all(type(name) is str for name in data) and len(set(data)) == len(data)


def _shown(data: Any) -> str:
    return "a list" if isinstance(data, list) else repr(data)[:60]


@lru_cache(maxsize=1024)
def _objections(text: str) -> tuple[str, ...]:
    from jsonschema.exceptions import best_match

    schema = json.loads(text)
    error = best_match(_metaschema().iter_errors(schema))
    if error is None:
        return ()
    if isinstance(schema.get("type"), str):
        return (f"{_shown(schema['type'])} is not a JSON type",)
    return (error.message[:200],)


@cache
def _metaschema() -> Any:
    from jsonschema import Draft202012Validator

    return Draft202012Validator(Draft202012Validator.META_SCHEMA)
