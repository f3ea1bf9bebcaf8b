from __future__ import annotations

import re
from collections.abc import Iterator

from ...analysis import Analysis
from ...callables import Frame, Problem, body_of, parameter_alternatives, until_edited
from ...callables.bodies import Body
from ...findings import Finding, Severity
from ...python.line import Site, dotted_name
from ...values import BY_KEYWORD, Parameter
from ..callbacks import registered_here
from ..rule import Example, Rule
from .tool import Tool, tools

SCALARS = ("str", "int", "float", "bool")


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
            for name, site, effect in _expected_as_keywords(tool):
                if site not in seen:
                    seen.add(site)
                    yield self.finding(
                        site.span,
                        f"'{name}' {effect}: Hermes passes all of the model's arguments as one dict, "
                        "in the handler's first parameter",
                        related=registered_here(tool.registration),
                    )


@until_edited
def _expected_as_keywords(tool: Tool) -> list[tuple[str, Site, str]]:
    fails_anyway = any(found.problem is not Problem.UNEXPECTED for _, found in tool.mismatches)
    if not tool.properties or not tool.frames or fails_anyway:
        return []
    return [*_parameters(tool, tool.frames[0]), *_keys(tool)]


def _parameters(tool: Tool, frame: Frame) -> Iterator[tuple[str, Site, str]]:
    signature = frame.signature
    function, slots = signature.function, signature.slots
    named = [each for each in function.parameters if each.name in tool.properties and each.passing in BY_KEYWORD]
    body = body_of(function) if named and slots else None
    if body is None:
        return
    first = slots[0]
    misread = first in named and _taken_for_one_argument(tool, frame, first)
    if misread:
        yield first.name, _site(body, first), "gets a dict, not that argument"
    for parameter in named:
        name = parameter.name
        if frame.passes(name) or signature.given(name) or body.bindings(name) or not body.uses(name):
            continue
        if misread or (_left_unread(tool, name) and not parameter_alternatives(body, name)):
            yield name, _site(body, parameter), "always has its default"


def _site(body: Body, parameter: Parameter) -> Site:
    return Site(body.header, parameter.node and parameter.node.name)


def _taken_for_one_argument(tool: Tool, frame: Frame, parameter: Parameter) -> bool:
    name, body = parameter.name, body_of(frame.signature.function)
    described = tool.properties[name]
    if body is None or not isinstance(described, dict) or described.get("type") in (None, "object", ...):
        return False
    as_dict = re.compile(rf"\b(?:isinstance|dict)\(\s*{name}\b|\*\*{name}\b|\b{name}\.(?:get|items|keys|pop)\(")
    if any(used.keys for used in tool.argument_reach.usages) or any(
        as_dict.search(line.text) for line in body.mentions(name)
    ):
        return False
    annotation = parameter.node and parameter.node.annotation
    if annotation:
        return dotted_name(annotation.annotation) in SCALARS and len(tool.argument_reach.usages) == 1
    return (
        name not in ("args", "arguments", "params") and len(tool.argument_reach.usages) == 1 and bool(body.uses(name))
    )


def _keys(tool: Tool) -> Iterator[tuple[str, Site, str]]:
    reach = tool.keyword_reach
    for used in reach.usages:
        for key in used.keys:
            if key in tool.properties and key not in tool.call.keywords and _left_unread(tool, key):
                for read in () if reach.supplies(key) else used.reads(key):
                    if read.alternatives.issubset(used.keys):
                        yield key, read.site, "is never among the keywords"


def _left_unread(tool: Tool, key: str) -> bool:
    """Whether the handler plainly does not take the argument from the dict as well."""
    return not any(key in used.keys or used.escapes for used in tool.argument_reach.usages)
