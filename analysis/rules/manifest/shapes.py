"""Plain words and repairs for values that the manifest's JSON Schema refuses."""

from __future__ import annotations

from ...contract import Contract
from ...findings import Fix
from ...manifest import Manifest, edits
from ...manifest.schema import Violation, json_type
from ...manifest.splices import written
from .base import route_name

_WORDS = {
    "array": "a list",
    "boolean": "true or false",
    "integer": "a whole number",
    "null": "empty",
    "number": "a number",
    "object": "a mapping",
    "string": "text",
}


def complaint(fault: Violation) -> str:
    """The start of a message."""
    subject = f"'{route_name(fault.route)}'"
    match fault.keyword:
        case "type":
            found = json_type(fault.value)
            return f"{subject} must be {_WORDS[_wanted(fault)]} but is {_WORDS.get(found, f'a {found}')}"
        case "required":
            return f"{subject} has no '{fault.expected[0]}'"
        case "minimum":
            return f"{subject} must be at least {fault.expected}"
        case "enum":
            return f"{subject} can only be '{fault.expected[0]}'"
        case _:
            return f"{subject} must be a whole number"


def repairs(manifest: Manifest, fault: Violation) -> list[Fix]:
    route, value, wanted = fault.route, fault.value, _wanted(fault) if fault.keyword == "type" else None
    if value is None and wanted == "array":
        return edits.offer("Write an empty list", edits.set_value(manifest, route, []), safe=True)
    if value is None and type(route[-1]) is int:
        return edits.offer("Remove the empty item", edits.remove(manifest, route))
    if wanted == "array" and isinstance(value, str):
        # `-name` with no space after the dash is no item, but text.
        words = [word.lstrip("-") for word in value.replace(",", " ").split() if word.strip("-")]
        names = [value] if route[0] == "python_dependencies" else words
        return edits.offer("Make it a list", edits.set_value(manifest, route, names))
    if wanted == "string" and json_type(value) not in ("array", "object", "null"):
        return edits.offer("Put it in quotes", edits.set_value(manifest, route, manifest.value(*route).text), safe=True)
    if wanted == "boolean" and (word := str(value).lower()) in ("true", "yes", "1", "false", "no", "0"):
        truth = word in ("true", "yes", "1")
        return edits.offer(f"Write {str(truth).lower()}", edits.set_value(manifest, route, truth))
    if wanted == "object" and route[0] == "config_schema" and len(route) == 2 and isinstance(value, str | int | float):
        is_type = isinstance(value, str) and value in Contract.builtin().setting_types
        setting = {"type" if is_type else "default": value}
        return edits.offer(f"Write it as {written(setting)}", edits.set_value(manifest, route, setting))
    if wanted == "string" and isinstance(value, dict) and isinstance(name := value.get("name"), str):
        return edits.offer("Keep only the name", edits.set_value(manifest, route, name))
    return []


def _wanted(fault: Violation) -> str:
    return fault.expected if isinstance(fault.expected, str) else fault.expected[0]
