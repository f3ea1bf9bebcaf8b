from __future__ import annotations

import re
from collections.abc import Iterator, Set
from functools import partial

from ...analysis import Analysis
from ...callables import Read, body_of, signatures, unmet_reads, until_edited
from ...findings import Finding, Related, Severity
from ...spelling import closest, did_you_mean
from ...values import Function
from ..callbacks import correct_string, parameter_span
from ..rule import Example, Rule
from .misplaced_parameters import misplacement
from .tool import Tool, tools

_CHANGE_ARGUMENTS = ("pre_tool_call", "tool_request", "tool_execution")
_REFUSAL = re.compile(r"raise\b|return\b.*err", re.DOTALL | re.IGNORECASE)
_BRANCH = re.compile(r"""(?:el)?if (\w+) == ["']([\w-]+)["']:""")
_OPENINGS = ("additionalProperties", "patternProperties", "anyOf", "oneOf", "allOf", "$ref", "then", ...)


class ArgumentNotInSchema(Rule):
    """A tool's handler reads an argument that the tool's schema does not offer.

    The model sends what the schema describes, so `args["key"]` raises KeyError and `args.get("key")` always gives
    its default. Helpers that the handler gives the dict to are followed, and so are keys that are named constants.
    A required parameter of a function that is called as `search(**args)` counts as a read.

    These are not reported: a second spelling that is tried beside a real one, a key that another tool with the same
    handler offers, a key that the plugin passes itself, adds in a hook or only tests for to refuse the call, one that
    starts with `_` or that the tool's description explains, and any key where the schema allows additional
    properties.

    Where a property has a similar name, an unsafe fix corrects the spelling.
    """

    name = "argument-not-in-schema"
    severity = Severity.WARNING
    examples = (
        Example(
            """
            TEXT = {"type": "object", "properties": {"text": {"type": "string"}}}

            def echo(args, **kwargs):
                return args["txt"]
                #           ^^^^^ argument-not-in-schema

            def register(ctx):
                ctx.register_tool("echo", "demo", {"description": "Echo.", "parameters": TEXT}, echo)
            """,
            """
            TEXT = {"type": "object", "properties": {"text": {"type": "string"}}}

            def echo(args, **kwargs):
                return args["text"]

            def register(ctx):
                ctx.register_tool("echo", "demo", {"description": "Echo.", "parameters": TEXT}, echo)
            """,
            fixed=True,
        ),
    )

    def check(self, analysis: Analysis) -> Iterator[Finding]:
        offers = ((tool, tool.argument_reach, _offered(tool)) for tool in tools(analysis))
        for tool, read in unmet_reads(analysis, offers, _is_slip):
            key = read.key
            guess = closest(key, _unread(tool))
            if _is_explained(tool, key) or _is_injected(analysis, key) or (not guess and _is_only_refused(read)):
                continue
            if _is_for_another_tool(analysis, tool, read):
                continue
            effect = "this raises KeyError" if read.raises else "this read never finds it"
            yield self.finding(
                read.site.span,
                f"'{key}' is not in the schema of {_subject(tool)}, "
                f"so the model does not send it and {effect}{did_you_mean(guess)}",
                related=[Related(tool.span("parameters", "properties", key=True), "The schema is here")],
                fixes=partial(correct_string, read.site, key, guess),
            )
        for tool in tools(analysis):
            for function, name in _unfilled_parameters(analysis, tool):
                yield self.finding(
                    parameter_span(function, name, tool.registration),
                    f"'{name}' is not in the schema of {_subject(tool)}, so the model does not send it "
                    f"and calling '{function.name}' with the arguments raises TypeError",
                    related=[Related(tool.span("parameters", "properties", key=True), "The schema is here")],
                )


def _subject(tool: Tool) -> str:
    return tool.label[0].lower() + tool.label[1:]


def _unfilled_parameters(analysis: Analysis, tool: Tool) -> Iterator[tuple[Function, str]]:
    """Those of the one function that the handler calls as `search(**args)`. Among several, the tool's is not known."""
    reach = tool.argument_reach
    if len(reach.unpacked_into) == 1 and (offered := _offered(tool)) is not None:
        (signature,) = reach.unpacked_into
        others = (other for other in tools(analysis) if other is not tool)
        lacking = [each.name for each in signature.parameters if each.required and each.name not in offered]
        if lacking and any(signature in other.argument_reach.unpacked_into for other in others):
            return
        for name in lacking:
            if not (reach.supplies(name) or _is_injected(analysis, name)):
                yield signature.function, name


@until_edited
def _offered(tool: Tool) -> Set[str] | None:
    """None where the model may send anything, or where another rule has more to say about the schema."""
    data, parameters = tool.data, tool.parameters
    if not isinstance(data, dict) or tool.is_wrapped or misplacement(tool):
        return None
    if parameters is None:
        return None if ... in data else frozenset()
    if not isinstance(parameters, dict) or any(parameters.get(keyword) for keyword in _OPENINGS):
        return None
    properties = parameters.get("properties", {})
    return properties.keys() if isinstance(properties, dict) and ... not in properties else None


def _unread(tool: Tool) -> list[str]:
    usages = tool.argument_reach.usages
    return [name for name in tool.properties if isinstance(name, str) and all(name not in used.keys for used in usages)]


def _is_slip(tool: Tool, key: str) -> bool:
    """Whether the key resembles a property that the handler and its helpers never name."""
    unread = _unread(tool)
    meant = closest(key, unread, 0.8) if unread else None
    lines = (line.text for used in tool.argument_reach.usages for line in used.body.lines)
    return meant is not None and not any(f'"{meant}"' in text or f"'{meant}'" in text for text in lines)


def _is_injected(analysis: Analysis, key: str) -> bool:
    """Whether a callback that may change a call's arguments names the key."""
    changers = (found for found in analysis.registered("hook", "middleware") if found.name in _CHANGE_ARGUMENTS)
    bodies = (body_of(each.function) for found in changers for each in signatures(analysis, found.value("callback")))
    spelled = re.compile(rf"""["']{re.escape(key)}["']\s*(?::|\]\s*=(?!=))|[(,]\s*{re.escape(key)}=""")
    return any(spelled.search(line.text) for body in bodies if body for line in body.lines)


def _is_only_refused(read: Read) -> bool:
    """Whether the handler tests for the key only to turn such a call away: a model may send what it is not offered."""
    line = read.site.line
    body = line.block.body if line.keyword == "if" and "in" in line.words and "not" not in line.words else ()
    return len(body) == 1 and _REFUSAL.match(body[0].line.text) is not None


def _is_for_another_tool(analysis: Analysis, tool: Tool, read: Read) -> bool:
    """Whether a dispatcher reads the key only under a name that no tool or choice of this plugin has."""
    line = read.site.line
    parameters = line.function.words if line.function else ()
    tests = (_BRANCH.match(outer.text) for outer in (line, *line.ancestors()))
    cases = [test[2] for test in tests if test and test[1] in parameters]
    names = [other.registration.name for other in tools(analysis)]
    return any(repr(case) not in repr([names, tool.data]) for case in cases)


def _is_explained(tool: Tool, key: str) -> bool:
    quoted = re.compile(rf"""[`'"]{re.escape(key)}[`'"]|\b{re.escape(key)}=""")
    texts = [each.get("description") for each in (tool.data, *tool.properties.values()) if isinstance(each, dict)]
    return any(isinstance(text, str) and quoted.search(text) for text in texts)
