from __future__ import annotations

import re
from collections.abc import Iterator

from ...analysis import Analysis
from ...callables import Frame, Problem, body_of, keyword_reach, parameter_alternatives
from ...callables.signatures import BY_KEYWORD
from ...findings import Finding, Severity
from ...python.edits import dotted_name
from ...text import Span
from ...values import Parameter
from ..callbacks import parameter_span, registered_here
from ..rule import Example, Rule
from .tool import Tool, tools

_SCALARS = ("str", "int", "float", "bool")


class ArgumentAsKeyword(Rule):
    """A tool's handler expects one of the model's arguments as a parameter of its own, or in `**kwargs`.

    Hermes passes all of them as one dict in the first parameter. A first parameter named for an argument gets that
    whole dict, a later one keeps its default, and `kwargs` never has the key.

    Read the argument from the dict: `args.get("text")`.
    """

    name = "argument-as-keyword"
    severity = Severity.WARNING
    examples = (
        Example(
            """
            TEXT = {"type": "object", "properties": {"text": {"type": "string"}}}

            def shout(text, **kwargs):
            #         ^^^^ argument-as-keyword
                return text.upper()

            def register(ctx):
                ctx.register_tool("shout", "demo", {"description": "Shout.", "parameters": TEXT}, shout)
            """,
            """
            TEXT = {"type": "object", "properties": {"text": {"type": "string"}}}

            def shout(args, **kwargs):
                return args["text"].upper()

            def register(ctx):
                ctx.register_tool("shout", "demo", {"description": "Shout.", "parameters": TEXT}, shout)
            """,
        ),
    )

    def check(self, analysis: Analysis) -> Iterator[Finding]:
        seen = set()
        for tool in tools(analysis):
            if (
                not tool.properties
                or not tool.frames
                or any(found.problem is not Problem.UNEXPECTED for _, found in tool.mismatches)
            ):
                continue
            for name, span, effect in (*_parameters(tool, tool.frames[0]), *_keys(analysis, tool)):
                if span not in seen:
                    seen.add(span)
                    yield self.finding(
                        span,
                        f"'{name}' {effect}: Hermes passes all of the model's arguments as one dict, "
                        "in the handler's first parameter",
                        related=registered_here(tool.registration),
                    )


def _parameters(tool: Tool, frame: Frame) -> Iterator[tuple[str, Span, str]]:
    signature = frame.signature
    function, slots = signature.function, signature.slots
    named = [each for each in function.parameters if each.name in tool.properties and each.passing in BY_KEYWORD]
    body = body_of(function) if named and slots else None
    if body is None:
        return
    first = slots[0]
    misread = first in named and _taken_for_one_argument(tool, frame, first)
    if misread:
        yield first.name, parameter_span(function, first.name, tool.registration), "gets a dict, not that argument"
    for parameter in named:
        name = parameter.name
        if frame.passes(name) or signature.given(name) or body.bindings(name) or not body.uses(name):
            continue
        if misread or (_left_unread(tool, name) and not parameter_alternatives(body, name)):
            yield name, parameter_span(function, name, tool.registration), "always has its default"


def _taken_for_one_argument(tool: Tool, frame: Frame, parameter: Parameter) -> bool:
    name, body = parameter.name, body_of(frame.signature.function)
    described = tool.properties[name]
    if body is None or not isinstance(described, dict) or described.get("type") in (None, "object", ...):
        return False
    as_dict = re.compile(rf"\b(?:isinstance|dict)\(\s*{name}\b|\*\*{name}\b|\b{name}\.(?:get|items|keys|pop)\(")
    if any(used.keys for used in tool.reach.usages) or any(as_dict.search(line.text) for line in body.mentions(name)):
        return False
    annotation = parameter.node and parameter.node.annotation
    if annotation:
        return dotted_name(annotation.annotation) in _SCALARS and len(tool.reach.usages) == 1
    return name not in ("args", "arguments", "params") and len(tool.reach.usages) == 1 and bool(body.uses(name))


def _keys(analysis: Analysis, tool: Tool) -> Iterator[tuple[str, Span, str]]:
    reach = keyword_reach(analysis, tool.handler, tool.call)
    for used in reach.usages:
        for key in used.keys:
            if key in tool.properties and key not in tool.call.keywords and _left_unread(tool, key):
                for read in () if reach.supplies(key) else used.reads(key):
                    if read.alternatives.issubset(used.keys):
                        yield key, read.site.span, "is never among the keywords"


def _left_unread(tool: Tool, key: str) -> bool:
    """Whether the handler plainly does not take the argument from the dict as well."""
    return not any(key in used.keys or used.escapes for used in tool.reach.usages)
