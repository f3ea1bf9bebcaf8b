"""Plugins that suit several hosts try one spelling of a call after another, or ask Hermes before they make it."""

from __future__ import annotations

import re

from ...analysis import Analysis, per_evaluation
from ...python.block import Block
from ...python.line import Line, Site
from ...registrations import Registration
from .uses import Invocation, call_mismatches, invocations

_RETRIES = re.compile(r"except\b.*TypeError", re.DOTALL)
_PICKS = re.compile(rf"{_RETRIES.pattern}|(?:el)?if\b.*(?i:signature|param|version)", re.DOTALL)
_LOOKS_UP = re.compile(r"\b(?:resolve_command|COMMAND_REGISTRY|get_entry|get_all_tool_names|get_toolset_for_tool)\b")
_REMOVES = re.compile(r"\.deregister\(")


def is_attempt(invocation: Invocation) -> bool:
    """Whether the call is one of several spellings among which the plugin picks by signature, version or TypeError."""
    if not invocation.use.conditional and not invocation.use.guarded:
        return False
    statements = map(_statement_of, invocation.call.line.ancestors())
    return any(_PICKS.match(part.line.code) for statement in statements for part in (statement, *statement.clauses))


@per_evaluation
def for_other_hosts(analysis: Analysis) -> set[Site]:
    """The attempts that register nothing: those that do not fit, and the retries of one that does."""
    fitting, unmade = [], set()
    for attempt in filter(is_attempt, invocations(analysis)):
        if call_mismatches(analysis, attempt.member, attempt.use):
            unmade.add(attempt.call)
        elif not attempt.use.spread:
            fitting.append(attempt)
    tried = {(attempt.member.name, attempt.call.line.parent) for attempt in fitting}
    for attempt in fitting:
        retries = (header for header in attempt.call.line.ancestors() if _RETRIES.match(header.code))
        if any((attempt.member.name, _statement_of(header).line) in tried for header in retries):
            unmade.add(attempt.call)
    return unmade


def checks_name_first(registration: Registration) -> bool:
    """Whether the function asks Hermes which names are taken, and so may pass over this one."""
    function = registration.call.line.function
    if not (function and registration.conditional):
        return False
    return bool(function.block.search(_LOOKS_UP)) and not function.block.search(_REMOVES)


def _statement_of(header: Line) -> Block:
    """The `if` or `try` that a clause belongs to."""
    if header.keyword not in ("elif", "else", "except", "finally"):
        return header.block
    siblings = header.parent.block.body if header.parent else header.source.body
    return next((block for block in siblings if header.block in block.clauses), header.block)
