from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import libcst as cst

from ...analysis import Analysis
from ...callables import Problem, quoted
from ...findings import Finding, Fix, Severity
from ...python.edits import set_keyword, string_literal
from ...python.line import Site
from ...spelling import closest, did_you_mean
from ...text import Edit, Span, insert
from ...values import Mapping
from ..rule import Example, Rule
from .attempts import is_attempt
from .uses import Invocation, accepted, call_mismatches, judge_invocations, outcome

_OTHER_WORDS = {
    "name": ("id", "key", "tool_name", "command"),
    "hook_name": ("name", "hook", "event"),
    "handler": ("func", "fn", "function", "callback", "handler_fn"),
    "handler_fn": ("func", "fn", "handler", "callback"),
    "callback": ("func", "fn", "function", "handler"),
    "schema": ("parameters", "input_schema"),
    "description": ("help",),
    "required_env": ("requires_env",),
}
_TOOL = """
            SCHEMA = {"description": "Answer with pong.", "parameters": {"type": "object", "properties": {}}}


            def register(ctx):
                ctx.register_tool(name="ping", """


class WrongCtxArguments(Rule):
    """A call of `ctx` does not fit the method: an argument is missing, unknown, given twice or one too many.

    Python raises TypeError, and inside `register` that stops the plugin from loading. Calling an attribute that is no
    method, such as `ctx.manifest()`, is reported here too.

    The fixes pass the plugin's name as `toolset`, or rename a keyword to the one that was probably meant. Both are
    guesses, and so unsafe.
    """

    name = "wrong-ctx-arguments"
    severity = Severity.ERROR
    examples = (
        Example(
            _TOOL
            + """schema=SCHEMA, handler=lambda args, **kwargs: "pong")
            #       ^^^^^^^^^^^^^ wrong-ctx-arguments
            """,
            _TOOL
            + """schema=SCHEMA, handler=lambda args, **kwargs: "pong", toolset="example")
            """,
            fixed=True,
        ),
        Example(
            """
            def register(ctx):
                ctx.register_command("shout", func=lambda text: text.upper())
            #                                 ^^^^ wrong-ctx-arguments
            """,
            """
            def register(ctx):
                ctx.register_command("shout", handler=lambda text: text.upper())
            """,
            fixed=True,
        ),
    )

    def check(self, analysis: Analysis) -> Iterator[Finding]:
        yield from judge_invocations(analysis, self._judge)
        for use in analysis.evaluation.uses:
            member = analysis.contract.members.get(use.member)
            if use.call and member and member.kind != "method":
                yield self.finding(use.site.span, f"'{use.member}' is not a method, so {outcome(analysis, use)}")

    def _judge(self, analysis: Analysis, invocation: Invocation) -> Iterator[Finding]:
        use, call, member, _ = invocation
        problems = {found.problem: found for found in call_mismatches(analysis, member, use)}
        if not problems or is_attempt(invocation):
            return
        if use.guarded and _only_asked_for(analysis, invocation):
            use = replace(use, guarded=False)
        effect = f"so {outcome(analysis, use)}"
        place = use.site if use.site.line is call.line else call
        severity = Severity.WARNING if use.guarded else Severity.ERROR
        if member.name == "register_tool" and _skips_toolset(invocation):
            message = f"'toolset' is missing before the schema in this call of register_tool(), {effect}"
            yield self.finding(
                place.span, message, severity=severity, fixes=partial(_add_toolset, analysis, invocation)
            )
            return
        missing = [] if use.spread or Problem.MISSING not in problems else [*problems[Problem.MISSING].names]
        free = [
            parameter.name for parameter in accepted(analysis, member) if parameter.name not in invocation.arguments
        ]
        for keyword in problems[Problem.UNEXPECTED].names if Problem.UNEXPECTED in problems else ():
            guess = next((name for name in free if keyword in _OTHER_WORDS.get(name, ())), closest(keyword, free, 0.75))
            if guess in missing:
                missing.remove(guess)
            written = _keyword_span(call, keyword)
            yield self.finding(
                written or use.keywords[keyword].site.span,
                f"'{keyword}' is not an argument of {member.name}(), {effect}{did_you_mean(guess)}",
                severity=Severity.WARNING if use.guarded else analysis.target.unknown_severity,
                # A schema holds its parameters, so renaming that keyword would hide a fault.
                fixes=partial(_rename, written, None if guess == "schema" else guess),
            )
        if missing:
            verb = "is" if len(missing) == 1 else "are"
            yield self.finding(
                place.span,
                f"{quoted(missing)} {verb} missing from this call of {member.name}(), {effect}",
                severity=severity,
                fixes=partial(_add_toolset, analysis, invocation) if missing == ["toolset"] else tuple,
            )
        for problem in (Problem.SURPLUS, Problem.REPEATED):
            if problem in problems:
                reason = (
                    "gets too many positional arguments" if problem is Problem.SURPLUS else problems[problem].reason
                )
                yield self.finding(place.span, f"'{member.name}' {reason}, {effect}", severity=severity)


def _only_asked_for(analysis: Analysis, invocation: Invocation) -> bool:
    """Whether all that guards a call in `register` is a test that the method exists, which stops no TypeError."""
    register, header = analysis.evaluation.register, invocation.call.line.parent
    defined = register and register.site
    test = re.compile(rf"""if hasattr\(\w+, ["']{invocation.member.name}["']\):""")
    return bool(header and test.fullmatch(header.text) and defined and header.parent is defined.line)


def _skips_toolset(invocation: Invocation) -> bool:
    positional = invocation.use.positional
    return len(positional) > 1 and isinstance(positional[1].value, Mapping) and "toolset" not in invocation.use.keywords


def _keyword_span(call: Site, keyword: str) -> Span | None:
    for argument in call.node.args if isinstance(call.node, cst.Call) else ():
        if argument.keyword and argument.keyword.value == keyword:
            return call.line.span_of(argument.keyword)
    return None


def _rename(keyword: Span | None, guess: str | None) -> Iterator[Fix]:
    if keyword and guess:
        yield Fix(f"Change to '{guess}'", [Edit(keyword, guess)])


def _add_toolset(analysis: Analysis, invocation: Invocation) -> Iterator[Fix]:
    line, node = invocation.call
    if not isinstance(node, cst.Call):
        return
    toolset = re.sub(r"\W+", "_", analysis.plugin.name)
    title = f"Put the tool in the toolset '{toolset}'"
    if not _skips_toolset(invocation):
        yield Fix(title, set_keyword(invocation.call, "toolset", string_literal(toolset)))
    elif len(node.args) > 1 and not (node.args[0].star or node.args[1].star):
        document, start, _ = line.span_of(node.args[1])
        lead = document.text[document.line_start(start) : start]
        gap = " " if lead.strip() else f"\n{lead}"
        yield Fix(title, [insert(document, start, f"{string_literal(toolset)},{gap}")])
