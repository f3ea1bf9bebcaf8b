from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import libcst as cst

from ...analysis import Analysis
from ...callables import until_edited
from ...callables.edits import elements, entry_text, nest_entries, rename_key
from ...findings import Finding, Fix, Severity
from ...manifest.edits import offer
from ...python.line import Site, dotted_name
from ...spelling import closest
from ...text import Edit
from ..callbacks import registered_here
from ..rule import Example, Rule
from .tool import Tool, tools
from .validity import KEYWORDS

_OTHER_NAMES = ("input_schema", "inputSchema", "schema", "params", "args", "arguments", "args_schema", "inputs")
_OF_AN_OBJECT = ("type", "properties", "required", "additionalProperties")
_OTHER_HOSTS = r"\b(?:from|import) (?:mcp|anthropic)\b|tools/list"


class Misplacement(NamedTuple):
    route: tuple[str, ...]
    fault: str
    fix: Callable[[Analysis, Tool], list[Fix]] | None = None
    severity: Severity = Severity.ERROR


class MisplacedParameters(Rule):
    """A tool's arguments are described where Hermes does not look for them.

    Hermes reads `schema["parameters"]["properties"]`. With `input_schema` or `inputSchema` in place of `parameters`,
    with `properties` at the top of the schema, or with the arguments right under `parameters`, the model is offered
    a tool that takes nothing, and nothing is logged. A `required` list beside `parameters` has no effect either.
    Passing `schema["parameters"]` for the schema is one finding at the call, however many tools go through it.

    The fixes rename the key or add the missing level. Renaming is safe when no other code reads the old key or may
    serve the schema over MCP; moving is unsafe.
    """

    name = "misplaced-parameters"
    severity = Severity.ERROR
    examples = (
        Example(
            """
            ECHO = {
                "description": "Echo.",
                "inputSchema": {"type": "object", "properties": {"text": {"type": "string"}}},
                #<^^^^^^^^^^^ misplaced-parameters
            }

            def register(ctx):
                ctx.register_tool("echo", "demo", ECHO, lambda args, **kwargs: args["text"])
            """,
            """
            ECHO = {
                "description": "Echo.",
                "parameters": {"type": "object", "properties": {"text": {"type": "string"}}},
            }

            def register(ctx):
                ctx.register_tool("echo", "demo", ECHO, lambda args, **kwargs: args["text"])
            """,
            fixed=True,
        ),
    )

    def check(self, analysis: Analysis) -> Iterator[Finding]:
        for tool in tools(analysis):
            if passed := tool.parameters_passed:
                yield self.finding(
                    passed.span,
                    "'parameters' alone is passed as the schema, so the model sees no description and no arguments",
                    fixes=partial(_pass_whole, passed),
                )
            elif found := misplacement(tool):
                yield self.finding(
                    tool.span(*found.route, key=True),
                    f"{tool.label} {found.fault}",
                    severity=found.severity,
                    related=registered_here(tool.registration),
                    fixes=partial(found.fix, analysis, tool) if found.fix else tuple,
                )


@until_edited
def misplacement(tool: Tool) -> Misplacement | None:
    data, unseen = tool.data, "so the model sees no arguments"
    if data is ... and _is_model_schema(tool):
        return Misplacement((), f"has a model's JSON Schema as its whole schema, not under 'parameters', {unseen}")
    if not isinstance(data, dict) or tool.is_wrapped:
        return None
    if tool.is_flat:
        return Misplacement(("parameters",), f"has no 'properties' in its 'parameters', {unseen}", _add_properties)
    if "parameters" in data:
        inside = tool.parameters
        if not isinstance(inside, dict) or ... in inside:
            return None
        if _describes_arguments(data) and not inside.get("properties"):
            return Misplacement(("properties",), f"has 'properties' beside 'parameters', not inside it, {unseen}")
        if data.get("required") and isinstance(data["required"], list) and "required" not in inside:
            fault = "has 'required' beside 'parameters', not inside it, so the model may leave those arguments out"
            return Misplacement(("required",), fault, severity=Severity.WARNING)
        return None
    if ... in data:
        return None
    if _describes_arguments(data):
        fault = f"has 'properties' at the top of its schema, not under 'parameters', {unseen}"
        return Misplacement(("properties",), fault, _add_parameters)
    for key, item in data.items():
        if (_describes_arguments(item) or (item is ... and key in _OTHER_NAMES)) and _stands_for_parameters(key):
            return Misplacement((key,), f"has '{key}' where Hermes reads 'parameters', {unseen}", partial(_rename, key))
    return None


def _is_model_schema(tool: Tool) -> bool:
    """Whether the schema is passed straight from pydantic."""
    passed = tool.registration.arguments.get("schema")
    node = passed and passed.site.node
    return isinstance(node, cst.Call) and dotted_name(node.func).endswith(".model_json_schema")


def _describes_arguments(data: object) -> bool:
    return isinstance(data, dict) and bool(data.get("properties"))


def _stands_for_parameters(key: object) -> bool:
    return isinstance(key, str) and (key in _OTHER_NAMES or bool(closest(key, ("parameters", "input_schema"), 0.75)))


def _pass_whole(passed: Site) -> Iterator[Fix]:
    if isinstance(passed.node, cst.Subscript):
        yield Fix("Pass the whole schema", [Edit(passed.span, passed.line.span_of(passed.node.value).text)])


def _rename(key: str, analysis: Analysis, tool: Tool) -> list[Fix]:
    schema = tool.mapping()
    documents = filter(None, map(analysis.plugin.files.document, analysis.plugin.sources))
    needed = re.compile(rf"""(?:\[|\.get\(|\.pop\()["']{re.escape(key)}["']|{_OTHER_HOSTS}""")
    edits = rename_key(schema, key, "parameters") if schema else []
    return offer(f"Rename '{key}' to 'parameters'", edits, safe=not any(needed.search(each.text) for each in documents))


def _add_parameters(analysis: Analysis, tool: Tool) -> list[Fix]:
    schema = tool.mapping()
    # An entry that other code adds would stay behind.
    alike = [each for other in tools(analysis) if (each := other.mapping()) and schema and each.site == schema.site]
    if schema is None or any(
        key in each.entries and key not in elements(each) for each in alike for key in _OF_AN_OBJECT
    ):
        return []
    return offer("Move under 'parameters'", nest_entries(schema, _OF_AN_OBJECT, "parameters"))


def _add_properties(_: Analysis, tool: Tool) -> list[Fix]:
    parameters = tool.mapping("parameters")
    if parameters is None:
        return []
    arguments = [key for key, item in tool.parameters.items() if key not in KEYWORDS or isinstance(item, dict)]
    typed = "type" in tool.parameters and "type" not in arguments
    first = "" if typed else entry_text(parameters, "type", "object")
    return offer("Move under 'properties'", nest_entries(parameters, arguments, "properties", first))
