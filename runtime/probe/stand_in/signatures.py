"""Functions and base classes made from the contract's descriptions."""

from __future__ import annotations

import abc
import inspect
from collections.abc import Callable
from typing import Any


def method(member: dict[str, Any], owner: str, body: Callable[..., Any]) -> Callable[..., Any]:
    """A method that takes exactly the member's parameters, and passes `body` those that it was given, by name."""
    parameters = [
        inspect.Parameter(
            name, getattr(inspect.Parameter, passing), default=None if optional else inspect.Parameter.empty
        )
        for name, passing, optional in [("self", "POSITIONAL_ONLY", False), *member["parameters"]]
    ]
    signature = inspect.Signature(parameters)

    def checked(*arguments: Any, **keywords: Any) -> Any:
        try:
            given = signature.bind(*arguments, **keywords).arguments
        except TypeError as error:
            raise TypeError(f"{owner}.{member['name']}() {error}") from None
        return body(given.pop("self"), **given)

    checked.__name__ = member["name"]
    vars(checked)["__signature__"] = signature
    return checked


def base_class(dotted: str, members: list[dict[str, Any]]) -> type:
    """It has Hermes's abstract members. The others exist and do nothing."""
    module, _, name = dotted.rpartition(".")
    namespace: dict[str, Any] = {"__module__": module}
    for member in members:
        function = method(member, name, lambda self, **_: None)
        if member["abstract"]:
            function = abc.abstractmethod(function)
        if member["kind"] == "method":
            namespace[member["name"]] = function
        elif member["kind"] == "property":
            namespace[member["name"]] = property(function) if member["abstract"] else ""
        else:
            namespace[member["name"]] = 0
    return abc.ABCMeta(name, (abc.ABC,), namespace)
