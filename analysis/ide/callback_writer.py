"""Write a callback with the signature that its hook needs."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterator

import libcst as cst

from ..analysis import Analysis
from ..contract import Hook
from ..findings import Fix
from ..python.edits import add_definition, append_statement, set_keyword, string_literal
from ..python.line import Line
from ..python.source import Source
from ..registrations import Registration
from ..text import Document, Edit
from ..values import Function, Unknown
from .holders import hook_named
from .slots import Role, cursor_at, slot_at

_MOST_PARAMETERS = 4
_BOOKKEEPING = re.compile(r"_id$|_version$|^middleware_|^original_")


def write_callback(analysis: Analysis, document: Document, offset: int) -> Iterator[Fix]:
    """At a registration whose callback is missing or not defined, and at a declaration that is not registered."""
    if cursor := cursor_at(analysis, document, offset):
        for found in analysis.registered("hook", "middleware"):
            if found.call.line is cursor.line and (hook := hook_named(analysis, found.kind, found.name)):
                yield from _for_registration(analysis, found, hook)
    elif (slot := slot_at(analysis, document, offset)) and slot.role in (Role.HOOK, Role.MIDDLEWARE):
        hook = hook_named(analysis, slot.role, slot.span.text)
        if hook and not any(found.name == hook.name for found in analysis.registered(slot.role)):
            yield from _for_declaration(analysis, slot.role, hook)


def _for_registration(analysis: Analysis, registration: Registration, hook: Hook) -> Iterator[Fix]:
    call, given = registration.call, registration.arguments.get("callback")
    source = call.line.source
    if given is None:
        if registration.spread or not isinstance(call.node, cst.Call) or call.line.keyword == "@":
            return
        name = _free_name(source, hook)
        edits = set_keyword(call, "callback", name)
    elif isinstance(given.value, Unknown) and isinstance(given.site.node, cst.Name) and given.site.line is call.line:
        name, edits = given.site.node.value, []
        if _count(source, name) > 1 or "import *" in source.document.text:
            return
    else:
        return
    yield Fix(f"Write the callback '{name}' for '{hook.name}'", [_definition(analysis, call.line, name, hook), *edits])


def _for_declaration(analysis: Analysis, kind: str, hook: Hook) -> Iterator[Fix]:
    register = analysis.evaluation.register
    if not isinstance(register, Function) or register.block is None or len(register.parameters) != 1:
        return
    header, context = register.block.line, register.parameters[0].name
    name = _free_name(header.source, hook)
    if edits := append_statement(register.block, f"{context}.register_{kind}({string_literal(hook.name)}, {name})"):
        title = f"Write and register a callback for '{hook.name}'"
        yield Fix(title, [_definition(analysis, header, name, hook), *edits])


def _definition(analysis: Analysis, user: Line, name: str, hook: Hook) -> Edit:
    """The function, above the top-level statement that uses it."""
    outermost = [user, *user.ancestors()][-1].block
    statement = next((block for block in user.source.body if outermost in block.clauses), outermost)
    keys = [key.name for key in hook.payload.values() if key.always and key.availability.present(analysis.target.floor)]
    parameters = [key for key in keys if not _BOOKKEEPING.search(key)][:_MOST_PARAMETERS]
    result = f"next_call({'args' if 'args' in parameters else 'request'})" if "next_call" in parameters else "None"
    comment = "\n".join(
        textwrap.wrap(f"{hook.doc} {hook.returns}", 100, initial_indent="    # ", subsequent_indent="    # ")
    )
    code = f"def {name}({', '.join([*parameters, '**kwargs'])}):\n{comment}\n    return {result}"
    return add_definition(user.source, code, before=statement)


def _free_name(source: Source, hook: Hook) -> str:
    name = f"on_{hook.name.removeprefix('on_')}"
    while _count(source, name):
        name = f"_{name}"
    return name


def _count(source: Source, name: str) -> int:
    """How often a name is written, other than as a string of its own."""
    return len(re.findall(rf"""(?<![\w"']){name}\b""", source.document.text))
