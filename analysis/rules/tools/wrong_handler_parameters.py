from __future__ import annotations

import re
from collections.abc import Iterator
from functools import partial

import libcst as cst

from ...analysis import Analysis
from ...callables import Mismatch, Problem, Signature, body_of, quoted, signatures, unmet_reads, until_edited
from ...callables.bodies import dotted
from ...callables.edits import default_to_none
from ...findings import Finding, Fix, Severity
from ...manifest.edits import offer
from ...python.edits import add_first_parameter
from ...python.line import Line, Site
from ..callbacks import defined_here, function_span, parameter_span, registered_here, role
from ..rule import Example, Rule
from .tool import Tool, tools

_ASKS_TYPE = ("isinstance", "hasattr", "type", "match")
_GIVES_UP = re.compile(r"\braise\b|\breturn\b.*(?:err|fail)", re.DOTALL | re.IGNORECASE)


class WrongHandlerParameters(Rule):
    """A tool's handler requires a parameter that Hermes does not pass, or has none for the model's arguments.

    The model's arguments arrive as one dict in the first parameter, never as keywords. The only keywords are
    `task_id`, `session_id` and `user_task`. Any other required parameter makes every call end in a TypeError.
    Taking that dict for an object or for JSON text, as in `args.text` or `json.loads(args)`, and demanding another
    keyword, as in `kwargs["ctx"]`, raise too.

    A function with no positional parameter gets `args`, and one that never uses the parameter gets a default for it.
    Both fixes are unsafe, because the function may have other callers.
    """

    name = "wrong-handler-parameters"
    severity = Severity.ERROR
    examples = (
        Example(
            """
            def shout(args, context, **kwargs):
            #               ^^^^^^^ wrong-handler-parameters
                return str(args).upper()

            def register(ctx):
                ctx.register_tool("shout", "demo", {"description": "Shout."}, shout)
            """,
            """
            def shout(args, context=None, **kwargs):
                return str(args).upper()

            def register(ctx):
                ctx.register_tool("shout", "demo", {"description": "Shout."}, shout)
            """,
            fixed=True,
        ),
    )

    def check(self, analysis: Analysis) -> Iterator[Finding]:
        yield from self._signatures(analysis)
        misfed = {site: (tool, found) for tool in tools(analysis) for site, found in _misfed(tool)}
        for site, (tool, found) in misfed.items():
            yield self.finding(
                site.span,
                f"{tool.label} fails on every call: '{found.function.name}' {found.reason} when its lambda calls it",
                related=defined_here(found.function),
            )
        misread = {site: tool for tool in tools(analysis) for site in _misread(tool)}
        for site, tool in misread.items():
            yield self.finding(
                site.span,
                f"{tool.label} fails here: the model's arguments arrive as a plain dict, so read them with args[key]",
                related=registered_here(tool.registration),
            )
        passed = {*analysis.contract.tool_keywords, "parent_agent"}
        for tool, read in unmet_reads(analysis, ((tool, tool.keyword_reach, passed) for tool in tools(analysis))):
            if read.raises and read.key not in tool.properties and _is_unguarded(read.site.line):
                yield self.finding(
                    read.site.span,
                    f"'{read.key}' is not a keyword that Hermes passes to a handler, so this raises KeyError",
                    related=registered_here(tool.registration),
                )

    def _signatures(self, analysis: Analysis) -> Iterator[Finding]:
        seen = set()
        for tool in tools(analysis):
            for _, mismatch in tool.mismatches:
                function, problem, names = mismatch
                if problem is Problem.UNEXPECTED or function.site in seen:
                    continue
                seen.add(function.site or function)
                registration = tool.registration
                yield self.finding(
                    parameter_span(function, names[0], registration)
                    if names
                    else function_span(function, registration),
                    f"{tool.label} fails on every call: {_fault(tool, mismatch)}",
                    related=registered_here(registration),
                    fixes=partial(_fixes, tool, mismatch),
                )


@until_edited
def _misfed(tool: Tool) -> list[tuple[Site, Mismatch]]:
    """The call that a lambda consists of, as in `lambda args, **kwargs: search(args)`, where it cannot bind."""
    for frame in tool.frames:
        function = frame.signature.function
        node = function.node.body if isinstance(function.node, cst.Lambda) else None
        if isinstance(node, cst.Call) and function.site and not any(each.star for each in node.args):
            names, call = dotted(node.func), frame.outgoing(node)
            callees = signatures(tool.analysis, frame.resolve(tool.analysis, names)) if names else []
            if call and len(callees) == 1:
                return [(Site(function.site.line, node.func), found) for found in callees[0].mismatches(call)[:1]]
    return []


@until_edited
def _misread(tool: Tool) -> list[Site]:
    """Nothing where the function asks what it was given, or where another rule says what it expected."""
    usages = [used for used in tool.argument_reach.usages if used.as_other]
    if not usages or any(found.problem is not Problem.UNEXPECTED for _, found in tool.mismatches):
        return []
    bodies = [used.body for used in tool.argument_reach.usages]
    if any(body.parameters & tool.properties.keys() for body in bodies):
        return []
    if any(not line.words.isdisjoint(_ASKS_TYPE) for body in bodies for line in body.lines):
        return []
    own = [body_of(frame.signature.function) for frame in tool.frames]
    return [site for used in usages if used.body in own for site in used.as_other[:1] if _is_unguarded(site.line)]


def _is_unguarded(line: Line) -> bool:
    """Whether no condition chooses the expression, and no failure of it leads to another way."""
    attempts = (header.block for header in line.ancestors() if header.keyword == "try")
    endings = (
        clause.lines[-1] for attempt in attempts for clause in attempt.clauses if clause.line.keyword == "except"
    )
    return "else" not in line.words and all(_GIVES_UP.search(ending.text) for ending in endings)


def _fault(tool: Tool, mismatch: Mismatch) -> str:
    function = mismatch.function
    gets_arguments = any(used.body is body_of(function) for used in tool.argument_reach.usages)
    if mismatch.problem is Problem.REPEATED and not gets_arguments and function.node:
        return f"'{function.name}' {mismatch.reason}, because Hermes's keywords are passed on to it as well"
    return f"{role(function, 'handler')} {_handler_fault(tool, mismatch)}"


def _handler_fault(tool: Tool, mismatch: Mismatch) -> str:
    if mismatch.problem is Problem.SURPLUS:
        return "has no positional parameter for the dict of the model's arguments"
    if mismatch.problem is Problem.REPEATED:
        return f"{mismatch.reason}, because its first parameter is given the dict of the model's arguments"
    if any(name in tool.properties for name in mismatch.names):
        return f"{mismatch.reason}, but the model's arguments arrive as one dict in the first parameter"
    return f"{mismatch.reason}, which Hermes never passes"


def _fixes(tool: Tool, mismatch: Mismatch) -> list[Fix]:
    function, problem, names = mismatch
    body = body_of(function)
    if problem is Problem.SURPLUS and body and body.block and not body.mentions("args"):
        unbound = not any(frame.signature.positional for frame in tool.frames)
        # Code that looks for the arguments among the keywords would still find none.
        misreads = any(used.keys.keys() & tool.properties.keys() for used in tool.keyword_reach.usages)
        if unbound and "args" not in body.parameters and not (misreads or Signature(function).slots):
            return offer(
                "Add a parameter for the model's arguments",
                [add_first_parameter(body.header, "args, " if function.parameters else "args")],
            )
    if problem is not Problem.MISSING or any(name in tool.properties for name in names):
        return []
    return offer(f"Make {quoted(names)} optional", default_to_none(function, names))
