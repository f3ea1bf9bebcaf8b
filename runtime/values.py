"""Read the notation of `probe/describe.py`. What does not follow it is unknown."""

from __future__ import annotations

from typing import Any

from ..analysis.python.line import Site
from ..analysis.values import Const, Entry, Function, Item, Mapping, Parameter, Passing, Sequence, Unknown, Value
from .answers import clean

MAX_DEPTH = 40


def value_of(described: object, site: Site, depth: int = 0) -> Value:
    def inner(part: object) -> Value:
        return value_of(part, site, depth + 1) if depth < MAX_DEPTH else Unknown(site)

    match described:
        case None | int() | float():
            return Const(described, site)
        case str():
            return Const(clean(described), site)
        case {"list": list(items)}:
            return Sequence("list", [Item(inner(item)) for item in items], site)
        case {"dict": list(pairs)}:
            entries = [Entry(inner(key), inner(item)) for key, item in _pairs(pairs)]
            known = {entry.key.value: entry for entry in entries if isinstance(entry.key, Const)}
            return Mapping(known, site, open=len(known) < len(pairs))
        case {"function": str(name), "parameters": list(listed), "async": bool(is_async)}:
            parameters = list(filter(None, map(_parameter, listed)))
            if len(parameters) == len(listed):
                return Function(clean(name), site, parameters, is_async=is_async)
    return Unknown(site)


def plain(described: object, depth: int = 0) -> Any:
    """As JSON data, with None for what is none."""
    match described if depth < MAX_DEPTH else None:
        case {"list": list(items)}:
            return [plain(item, depth + 1) for item in items]
        case {"dict": list(pairs)}:
            return {key: plain(item, depth + 1) for key, item in _pairs(pairs) if isinstance(key, str)}
        case str() | int() | float():
            return described
    return None


def _pairs(pairs: list[Any]) -> list[list[Any]]:
    return [pair for pair in pairs if isinstance(pair, list) and len(pair) == 2]


def _parameter(described: object) -> Parameter | None:
    match described:
        case [str(name), str(passing), bool(required)] if passing in Passing.__members__:
            return Parameter(clean(name), Passing[passing], required)
    return None
