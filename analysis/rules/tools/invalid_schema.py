from __future__ import annotations

from collections.abc import Iterator
from functools import partial

import libcst as cst

from ...analysis import Analysis
from ...callables.literals import UNKNOWN, type_of
from ...callables.schemas import NotJson, site_at
from ...findings import Finding, Fix, Severity
from ...manifest.edits import offer
from ...python.edits import string_literal
from ...spelling import closest
from ...text import Edit
from ..callbacks import argument_span, correct_string, registered_here
from ..rule import Example, Rule
from .tool import Tool, tools
from .validity import TYPES, Fault

_JSON_TYPES = {
    "str": "string",
    "int": "integer",
    "float": "number",
    "bool": "boolean",
    "list": "array",
    "dict": "object",
    "text": "string",
    "double": "number",
    "none": "null",
}


class InvalidSchema(Rule):
    """A tool's schema is not a dict, cannot be written as JSON, or has parameters that are not valid JSON Schema.

    Hermes sends it on unchecked. Providers that validate schemas refuse the whole request, so one such tool can stop
    every conversation. Parameters are judged by draft 2020-12, and parts that are computed at run time are skipped.

    A Python type name such as `"str"` has a safe fix, and a misspelled type an unsafe one.
    """

    name = "invalid-schema"
    severity = Severity.ERROR
    examples = (
        Example(
            """
            TEXT = {"type": "object", "properties": {"text": {"type": "str"}}}
            #                                                         ^^^^^ invalid-schema

            def register(ctx):
                schema = {"description": "Echo.", "parameters": TEXT}
                ctx.register_tool("echo", "demo", schema, lambda args, **kwargs: args["text"])
            """,
            """
            TEXT = {"type": "object", "properties": {"text": {"type": "string"}}}

            def register(ctx):
                schema = {"description": "Echo.", "parameters": TEXT}
                ctx.register_tool("echo", "demo", schema, lambda args, **kwargs: args["text"])
            """,
            fixed=True,
        ),
    )

    def check(self, analysis: Analysis) -> Iterator[Finding]:
        seen = set()
        for tool in tools(analysis):
            if tool.data is ... and type_of(tool.schema or UNKNOWN) != "str":
                continue
            if not isinstance(tool.data, dict):
                yield self.finding(
                    argument_span(analysis, tool.registration, "schema"),
                    f"{tool.label} has a schema that is not a dict, so Hermes fails when it reads it",
                )
                continue
            for fault, effect in _faults(tool):
                span = tool.span(*fault.route)
                if (span, fault.reason) not in seen:
                    seen.add((span, fault.reason))
                    yield self.finding(
                        span,
                        f"{tool.label} has an invalid schema at {'.'.join(map(str, fault.route))}: "
                        f"{fault.reason}. {effect}",
                        related=registered_here(tool.registration),
                        fixes=partial(_correct_type, tool, fault),
                    )


def _faults(tool: Tool) -> Iterator[tuple[Fault, str]]:
    refused = "Strict providers refuse the whole request"
    description, parameters = tool.data.get("description"), tool.parameters
    if isinstance(description, list | dict | int | float):
        yield Fault(("description",), "it is not a string", description), refused
    if parameters and isinstance(parameters, list | str | int | float):
        yield Fault(("parameters",), "it is not a dict", parameters), "The model sees no parameters"
    for fault in tool.review.invalid:
        if isinstance(fault.data, NotJson):
            yield fault, "No request that offers the tool can be sent"
        elif fault.route != ("parameters", "type") and not (len(fault.route) == 2 and tool.is_flat):
            yield fault, refused


def _correct_type(tool: Tool, fault: Fault) -> list[Fix]:
    site = tool.schema and site_at(tool.schema, fault.route)
    if site is None or fault.route[-1] != "type":
        return []
    if isinstance(site.node, cst.Name) and isinstance(fault.data, NotJson) and site.node.value in _JSON_TYPES:
        name = _JSON_TYPES[site.node.value]
        return offer(f"Change to '{name}'", [Edit(site.span, string_literal(name))])
    if not isinstance(fault.data, str):
        return []
    written = fault.data.lower()
    meant = written if written in TYPES else _JSON_TYPES.get(written)
    return correct_string(site, fault.data, meant or closest(written, TYPES, 0.75), safe=bool(meant))
