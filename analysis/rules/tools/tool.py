"""A registered tool as the rules of this family see it."""

from __future__ import annotations

from functools import cached_property
from typing import Any

import libcst as cst

from ...analysis import Analysis
from ...callables import Call, Callee, callees
from ...callables.literals import DICT, UNKNOWN
from ...callables.schemas import site_at
from ...python.line import Site
from ...registrations import Registration
from ...text import Span
from ...values import Const, Mapping, Value
from ..context.attempts import for_other_hosts
from .validity import KEYWORDS, TYPES, review


class Tool(Callee):
    first = DICT

    def __init__(self, analysis: Analysis, registration: Registration, call: Call) -> None:
        super().__init__(analysis, registration.value("handler"), call)
        self.registration = registration
        self.label = f"Tool '{registration.name}'" if registration.name is not None else "This tool"
        self.schema = _offered(registration)
        self.review = review(self.schema or UNKNOWN)
        self.data = self.review.data
        """The schema as plain data."""

    @cached_property
    def is_async(self) -> bool | None:
        """None where it is unknown."""
        flag = self.registration.value("is_async")
        if flag is None:
            return None if self.registration.spread else False
        return bool(flag.value) if isinstance(flag, Const) else None

    @cached_property
    def is_wrapped(self) -> bool:
        data = self.data
        return (
            isinstance(data, dict) and "function" in data and "parameters" not in data and _is_object(data["function"])
        )

    @cached_property
    def parameters_passed(self) -> Site | None:
        """The argument, where it is written as `schema["parameters"]` and that is no whole schema in its turn."""
        passed = self.registration.arguments.get("schema")
        match passed and passed.site.node:
            case cst.Subscript(slice=[cst.SubscriptElement(slice=cst.Index(value=cst.SimpleString() as key))]):
                is_part = key.raw_value == "parameters" and isinstance(self.data, dict) and self.parameters is None
                return passed.site if passed and is_part else None
        return None

    @cached_property
    def parameters(self) -> Any:
        return self.data.get("parameters") if isinstance(self.data, dict) else None

    @cached_property
    def is_flat(self) -> bool:
        """Whether the arguments are listed right under `parameters`."""
        parameters = self.parameters
        if not isinstance(parameters, dict) or "properties" in parameters or ... in parameters:
            return False
        return any(
            (isinstance(item, dict) and ("type" in item or "description" in item)) or item in TYPES
            for key, item in parameters.items()
            if key not in KEYWORDS
        )

    @cached_property
    def properties(self) -> dict[Any, Any]:
        """Those that are known."""
        found = self.parameters.get("properties") if isinstance(self.parameters, dict) else None
        return found if isinstance(found, dict) else {}

    def span(self, *path: str | int, key: bool = False) -> Span:
        """Where a part of the schema is written. A dict or list that fills several lines is marked by its first."""
        site = self.schema and site_at(self.schema, path, key=key)
        span = (site or self.registration.call).span
        return span._replace(end=min(span.end, span.document.line_end(span.start)))

    def mapping(self, *path: str) -> Mapping | None:
        """A dict in the schema, for a fix to edit."""
        value = self.schema
        for key in path:
            value = value.get(key) if isinstance(value, Mapping) else None
        return value if isinstance(value, Mapping) else None


@callees
def tools(analysis: Analysis) -> list[Tool]:
    call = Call(1, tuple(analysis.contract.tool_keywords))
    unmade = for_other_hosts(analysis)
    # With a schema in the place of the toolset, no later argument is where it was meant to go.
    placed = (found for found in analysis.registered("tool") if not isinstance(found.value("toolset"), Mapping))
    return [Tool(analysis, found, call) for found in placed if found.call not in unmade]


def _offered(registration: Registration) -> Value | None:
    schema = registration.value("schema")
    # Hermes takes the envelope off the schemas that a provider serves, and off no others.
    return schema.get("function") or schema if registration.served and isinstance(schema, Mapping) else schema


def _is_object(data: Any) -> bool:
    return data is ... or isinstance(data, dict)
