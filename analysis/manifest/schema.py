"""The manifest's JSON Schema, derived from the contract, and the places where a manifest departs from it."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from copy import deepcopy
from functools import lru_cache
from typing import Any, NamedTuple

from ..contract import Contract
from .manifest import Manifest

REQUIRED_KEYS = ("name", "version", "description")
"""The loader needs none of them; the catalog's validation needs all."""
MAX_VIOLATIONS = 100

_JSON_TYPES = {str: "string", int: "integer", float: "number", bool: "boolean", list: "array", dict: "object"}


class Violation(NamedTuple):
    route: tuple[Any, ...]
    keyword: str
    """The JSON Schema keyword that fails, such as `type`."""
    value: Any
    expected: Any
    """That keyword's value in the schema."""


@lru_cache(maxsize=4)
def manifest_schema(contract: Contract) -> dict[str, Any]:
    keys = {name: {"description": key.doc, **deepcopy(key.schema)} for name, key in contract.manifest_keys.items()}
    keys["kind"]["enum"] = list(contract.kinds)
    keys["capabilities"]["items"]["enum"] = list(contract.capabilities)
    keys["config_schema"]["additionalProperties"]["properties"]["type"]["enum"] = [*contract.setting_types, None]
    # Later releases add hooks, so these are offered and not enforced.
    keys["provides_hooks"]["items"]["examples"] = list(contract.hooks)
    keys["provides_middleware"]["items"]["examples"] = list(contract.middleware)
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "Hermes Agent plugin manifest",
        "type": "object",
        "required": list(REQUIRED_KEYS),
        "properties": keys,
    }


def violations(manifest: Manifest, contract: Contract) -> list[Violation]:
    """What is wrong with the values that the manifest has."""
    if (violations, contract) not in manifest.memo:
        found = (fault for key, value in manifest.data.items() for fault in value_violations(key, value, contract))
        manifest.memo[violations, contract] = [fault for fault, _ in zip(found, range(MAX_VIOLATIONS), strict=False)]
    return manifest.memo[violations, contract]


def value_violations(key: str, value: Any, contract: Contract) -> Iterator[Violation]:
    schema = manifest_schema(contract)["properties"].get(key, {})
    # Hermes makes text of a version that YAML reads as a date.
    if plainly_valid(value, schema) or (key, json_type(value)) == ("version", "date"):
        return
    from jsonschema import Draft7Validator

    for error in Draft7Validator(schema).iter_errors(value):
        yield Violation((key, *error.absolute_path), str(error.validator), error.instance, error.validator_value)


def json_type(value: Any) -> str:
    return "null" if value is None else _JSON_TYPES.get(type(value), type(value).__name__)


def plainly_valid(value: Any, schema: Mapping[str, Any]) -> bool:
    """True only for a valid value. It spares a correct manifest the 30 ms that importing jsonschema takes."""
    for keyword, expected in schema.items():
        match keyword, value:
            case "type", _:
                passes = json_type(value) in ([expected] if isinstance(expected, str) else expected)
            case "enum", _:
                passes = isinstance(value, str) and value in expected
            case "pattern", str():
                passes = re.search(expected, value)
            case "minimum", int() | float():
                passes = value >= expected
            case "items", list():
                passes = all(plainly_valid(item, expected) for item in value)
            case "required", dict():
                passes = all(name in value for name in expected)
            case "properties", dict():
                passes = all(plainly_valid(item, expected.get(name, {})) for name, item in value.items())
            case "additionalProperties", dict():
                passes = all(plainly_valid(item, expected) for item in value.values())
            case _:
                passes = keyword in ("description", "examples", "pattern", "minimum", "items", "required", "properties")
        if not passes:
            return False
    return True
