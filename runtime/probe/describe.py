"""The objects that a plugin hands to Hermes, as JSON data.

A string, number, bool or None stands for itself. Anything else is an object with one of these keys:
`dict` (pairs), `list` (items), `function` (a name, with `parameters`, `async` and `frames`) or `other` (a type's name).
"""

from __future__ import annotations

import functools
import inspect
from typing import Any

from .channel import Place, text

MAX_DEPTH = 32
MAX_VALUES = 20_000


def describe(value: object, *, unwrap: bool = False) -> Any:
    """`unwrap` takes a decorated function's signature from the function inside, as Hermes does for hooks."""
    budget = iter(range(MAX_VALUES))

    def visit(value: object, depth: int) -> Any:
        if depth < MAX_DEPTH and next(budget, None) is not None:
            if value is None or isinstance(value, str | int | float):
                return value
            if isinstance(value, dict):
                return {"dict": [[visit(key, depth + 1), visit(item, depth + 1)] for key, item in value.items()]}
            if isinstance(value, list | tuple):
                return {"list": [visit(item, depth + 1) for item in value]}
            if callable(value) and (described := _function(value, unwrap)):
                return described
        return {"other": ""}

    return visit(value, 0)


def name_of(callback: object) -> str:
    function = _innermost(callback)
    return text(getattr(function, "__name__", type(function).__name__))


def defined_at(callback: object) -> list[Place]:
    code = getattr(_innermost(callback), "__code__", None)
    return [(code.co_filename, code.co_firstlineno, code.co_name, ())] if inspect.iscode(code) else []


def _innermost(callback: Any) -> object:
    while isinstance(callback, functools.partial):
        callback = callback.func
    return inspect.unwrap(callback) if inspect.isroutine(callback) else callback


def _function(value: Any, unwrap: bool) -> dict[str, Any] | None:
    try:
        parameters = inspect.signature(value, follow_wrapped=unwrap).parameters.values()
    except (TypeError, ValueError):
        return None
    variadic = (inspect.Parameter.VAR_POSITIONAL, inspect.Parameter.VAR_KEYWORD)
    return {
        "function": name_of(value),
        "parameters": [
            [each.name, each.kind.name, each.default is each.empty and each.kind not in variadic] for each in parameters
        ],
        "async": inspect.iscoroutinefunction(value) or inspect.iscoroutinefunction(type(value).__call__),
        "frames": defined_at(value),
    }
