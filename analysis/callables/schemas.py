"""A schema as plain data, and the way back from a place in that data to the code."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable
from functools import wraps
from typing import Any, NamedTuple, TypeVar

import libcst as cst

from ..python.line import Site
from ..values import Class, Const, Container, External, Function, Mapping, Sequence, Value

Fact = TypeVar("Fact")

MAX_VALUES = 20_000
"""Past so many values, and past `MAX_NESTING` levels, the rest of a schema counts as unknown."""
MAX_NESTING = 50

_JSON = (str, int, float, bool, type(None))
_PYTHON_TYPES = ("str", "int", "float", "bool", "list", "dict", "object")


class NotJson(NamedTuple):
    """A value that `json.dumps` refuses."""

    description: str


def per_display(work_out: Callable[[Value], Fact]) -> Callable[[Value], Fact]:
    """Remember a fact about a dict or list of constants until its text is edited or the plugin changes it."""

    @wraps(work_out)
    def remembered(value: Value) -> Fact:
        literal = value.literal if isinstance(value, Container) else None
        if literal is None or literal.changed:
            return work_out(value)
        if (work_out, value) not in literal.memo:
            literal.memo[work_out, value] = work_out(value)
        return literal.memo[work_out, value]

    return remembered


@per_display
def plain(value: Value) -> Any:
    """JSON data, which must not be changed. `...` is an unknown value, or as a key or item, any number of them."""
    budget = MAX_VALUES
    shared = value.literal if isinstance(value, Container) else None

    def convert(value: Value, depth: int) -> Any:
        nonlocal budget
        budget -= 1
        if budget < 0 or depth > MAX_NESTING:
            return ...
        if isinstance(value, Container) and value.literal and value.literal is not shared and not value.literal.changed:
            return plain(value)
        if isinstance(value, Const):
            return value.value if isinstance(value.value, _JSON) else NotJson(f"a {type(value.value).__name__} object")
        if isinstance(value, Mapping):
            known = [entry for entry in value.entries.values() if isinstance(entry.key, Const) and not entry.maybe]
            data: dict[Any, Any] = {convert(key, depth): convert(item, depth + 1) for key, item, _ in known}
            return data | {...: ...} if value.open or len(known) < len(value.entries) else data
        if isinstance(value, Sequence):
            if value.type == "set":
                return NotJson("a set")
            items = [... if maybe else convert(item, depth + 1) for item, maybe in value.items]
            return [*items, ...] if value.open else items
        if isinstance(value, Function | Class) or (isinstance(value, External) and value.name in _PYTHON_TYPES):
            return NotJson(f"the Python object {value.name}")
        return ...

    return convert(value, 0)


def is_known(data: Any) -> bool:
    """Whether plain data has no unknown part."""
    if isinstance(data, dict):
        return all(map(is_known, data.values()))
    return all(map(is_known, data)) if isinstance(data, list) else data is not ...


def site_of_key(mapping: Mapping, key: Hashable) -> Site | None:
    """The key's string, or its keyword in `dict(key=...)`."""
    if mapping.site and isinstance(mapping.site.node, cst.Call):
        for argument in mapping.site.node.args:
            if argument.keyword and argument.keyword.value == key:
                return Site(mapping.site.line, argument.keyword)
    return mapping.entries[key].key.site


def site_at(value: Value, path: Iterable[Hashable], *, key: bool = False) -> Site | None:
    """Where the value at a JSON path is written, or its key; failing that, the nearest value around it."""
    site = key_site = value.site
    for step in path:
        if isinstance(value, Mapping) and step in value.entries:
            key_site, value = site_of_key(value, step) or site, value.entries[step].value
        elif isinstance(value, Sequence) and isinstance(step, int) and step < len(value.items):
            value = value.items[step].value
            key_site = value.site or site
        else:
            break
        site = value.site or key_site
    return key_site if key else site
