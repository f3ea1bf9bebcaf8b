"""What the word at a cursor stands for. Completion, hover and navigation all start from this."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from enum import StrEnum
from typing import NamedTuple

from ..analysis import Analysis
from ..contract import Hook, Member
from ..manifest import DECLARING_KEYS, MISPLACED_KEYS, Route
from ..registrations import DECLARED_KINDS, Registration
from ..text import Document, Span
from .cursor import Cursor
from .holders import callbacks, context_call, holds_context
from .mentions import looked_up, tool_mentions, written_name
from .yaml_cursor import yaml_cursor


class Role(StrEnum):
    TOOL = "tool"
    HOOK = "hook"
    MIDDLEWARE = "middleware"
    SETTING = "setting"
    CAPABILITY = "capability"
    MEMBER = "member of ctx"
    KEYWORD = "keyword of a ctx method"
    PARAMETER = "parameter of a callback"
    PAYLOAD_KEY = "key of a callback's kwargs"
    ARGUMENT = "key of a handler's arguments"
    MANIFEST_KEY = "manifest key"
    MANIFEST_VALUE = "manifest value"


class Slot(NamedTuple):
    role: Role
    span: Span
    """The word, or a string's text without its quotes. It may be empty."""
    closing: str = ""
    """What must follow a completed word: the quote of a string that is still open."""
    taken: Collection[str] = ()
    """The words that stand beside it already."""
    route: Route = ()
    """Empty outside the manifest."""
    member: Member | None = None
    hooks: Sequence[Hook] = ()
    tools: Sequence[Registration] = ()


_STRING_ROLES = {
    ("register_hook", "hook_name"): Role.HOOK,
    ("register_middleware", "kind"): Role.MIDDLEWARE,
    ("register_tool", "name"): Role.TOOL,
    ("dispatch_tool", "tool_name"): Role.TOOL,
    ("get_config", "key"): Role.SETTING,
    ("set_config", "key"): Role.SETTING,
    ("has_capability", "capability"): Role.CAPABILITY,
}
_LIST_ROLES = {key: Role(kind) for keys in (DECLARING_KEYS, MISPLACED_KEYS) for kind, key in keys.items()}
_LIST_ROLES["capabilities"] = Role.CAPABILITY
_LAMBDA_PARAMETER = re.compile(r"\blambda\b(?:[^:]*,)?\s*\Z")


def slot_at(analysis: Analysis, document: Document, offset: int) -> Slot | None:
    if analysis.manifest and document.path == analysis.manifest.document.path:
        return _in_manifest(document, offset)
    cursor = cursor_at(analysis, document, offset)
    if cursor is None:
        return None
    return _in_string(analysis, cursor, cursor.string) if cursor.string else _in_code(analysis, cursor)


def cursor_at(analysis: Analysis, document: Document, offset: int) -> Cursor | None:
    """None in a comment and outside Python."""
    source = analysis.plugin.files.source(document.path) if document.path.suffix == ".py" else None
    cursor = Cursor(source, offset) if source else None
    return cursor if cursor and not cursor.in_comment else None


def _in_manifest(document: Document, offset: int) -> Slot | None:
    if (cursor := yaml_cursor(document, offset)) is None:
        return None
    route, word, is_key, neighbours = cursor
    if is_key:
        role = Role.SETTING if list(route) == ["config_schema"] else Role.MANIFEST_KEY
    elif len(route) == 2 and route[1] == 0:
        role = _LIST_ROLES.get(str(route[0]), Role.MANIFEST_VALUE)
    else:
        role = Role.MANIFEST_VALUE
    return Slot(role, word, taken=neighbours, route=route)


def _in_string(analysis: Analysis, cursor: Cursor, string: Span) -> Slot | None:
    quote = cursor.document.text[string.start - 1]
    span, closing = (string, "") if cursor.string_closed else (string._replace(end=cursor.word.end), quote)
    bracket = cursor.brackets[-1] if cursor.brackets else None
    if bracket and bracket.items(string.start)[-1].text == quote:
        call = context_call(analysis, cursor, bracket)
        if call and (role := _STRING_ROLES.get((call.member.name, call.parameter or ""))):
            return Slot(role, span, closing, member=call.member)
        if slot := _key_of(analysis, cursor, looked_up(cursor), Slot(Role.ARGUMENT, span, closing)):
            return slot
    named = [found for found in analysis.registered(*DECLARED_KINDS) if found.name == span.text]
    for found in named:
        if span in written_name(found):
            return Slot(Role(found.kind), span)
    is_tool = any(found.kind == "tool" for found in named) and span in tool_mentions(analysis, span.text, span.path)
    return Slot(Role.TOOL, span) if is_tool else None


def _key_of(analysis: Analysis, cursor: Cursor, owner: str, slot: Slot) -> Slot | None:
    for parameters, hooks, tools in callbacks(analysis, cursor) if owner.isidentifier() else ():
        if hooks and f"**{owner}" in parameters:
            return slot._replace(role=Role.PAYLOAD_KEY, hooks=hooks, taken=parameters)
        if tools and owner in parameters and (owner == parameters[0] or owner == "args"):
            return slot._replace(tools=tools)
        if owner in parameters:
            break
    return None


def _in_code(analysis: Analysis, cursor: Cursor) -> Slot | None:
    word, line = cursor.word, cursor.line
    if receiver := cursor.receiver:
        return Slot(Role.MEMBER, word) if holds_context(analysis, cursor, receiver) else None
    if line is None or not cursor.brackets:
        return None
    bracket = cursor.brackets[-1]
    current = bracket.items(word.start)[-1]
    starts_item = not (current.keyword or current.text)
    in_header = line.keyword == "def" and len(cursor.brackets) == 1 and bracket.subject == line.defines
    if (in_header and starts_item) or _LAMBDA_PARAMETER.search(cursor.document.text, bracket.opening.end, word.start):
        callback = next(callbacks(analysis, cursor), None)
        if callback is None or not callback.hooks:
            return None
        taken = [name for name in callback.parameters if name != word.text]
        return Slot(Role.PARAMETER, word, taken=taken, hooks=callback.hooks)
    if starts_item and (call := context_call(analysis, cursor, bracket)):
        taken = [name for name, item in call.arguments.items() if item.start != call.current.start]
        return Slot(Role.KEYWORD, word, taken=taken, member=call.member)
    return None
