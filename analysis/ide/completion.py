"""The words that fit at a cursor, best first."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import NamedTuple

from ..analysis import Analysis
from ..manifest import DECLARING_KEYS, MISPLACED_KEYS
from ..python.edits import string_literal
from ..text import Document
from ..values import Passing
from .slots import Role, Slot, slot_at
from .vocabulary import Word, schema_at, vocabulary

_NAMING = ("name", "toolset", "hook_name", "kind", "key", "id", "event", "tool_name", "label", "help", "capability")
_PLAIN_YAML = re.compile(r"(?!(?i:y|n|yes|no|on|off|null)\Z)[A-Za-z_][\w.-]*")


class Suggestion(NamedTuple):
    word: Word
    text: str
    """What replaces the slot's span."""
    snippet: str | None = None
    """The same with tab stops, in the syntax that editors share."""


class Completion(NamedTuple):
    slot: Slot
    suggestions: list[Suggestion]


def complete(analysis: Analysis, document: Document, offset: int) -> Completion | None:
    if (slot := slot_at(analysis, document, offset)) is None:
        return None
    words = [word for word in _words(analysis, slot) if word.text not in slot.taken]
    return Completion(slot, [_suggestion(analysis, slot, word) for word in words])


def _words(analysis: Analysis, slot: Slot) -> Iterable[Word]:
    words = list(vocabulary(analysis, slot))
    if slot.role is Role.TOOL and slot.route:
        served = {tool.name for tool in analysis.registered("tool") if tool.served}
        return sorted(words, key=lambda word: word.text in served)
    if slot.role is Role.TOOL and not (slot.member and slot.member.name == "dispatch_tool"):
        # A tool is being named: offer those that the manifest promises and the code lacks.
        declared = analysis.manifest.declared("tool") if analysis.manifest and slot.member else ()
        known = {word.text for word in words}
        return [Word(each.name, list, "declared") for each in declared if each.name not in known]
    if slot.role is Role.MANIFEST_KEY and not slot.route:
        # Gates are judged at their newest, so a declaration is welcome on any target.
        lacking = {word.text for word in words if analysis.target.lacks(word.availability)}
        unwanted = (lacking - {*DECLARING_KEYS.values(), "requires_hermes"}) | {*MISPLACED_KEYS.values()}
        return [word for word in words if word.text not in unwanted]
    usable = [word for word in words if not analysis.target.lacks(word.availability)]
    if slot.role in (Role.HOOK, Role.MIDDLEWARE) and slot.route:
        return sorted(usable, key=lambda word: not word.detail)
    return usable


def _suggestion(analysis: Analysis, slot: Slot, word: Word) -> Suggestion:
    document, start, end = slot.span
    text, after = word.text, document.text[end : document.line_end(end)].lstrip()
    if slot.role is Role.MEMBER:
        return Suggestion(word, text, None if after.startswith("(") else _call_snippet(analysis, text))
    if slot.role is Role.KEYWORD:
        return Suggestion(word, text if after.startswith("=") else f"{text}=")
    if slot.role is Role.PARAMETER:
        always = all(text in hook.payload and hook.payload[text].always for hook in slot.hooks)
        return Suggestion(word, text if always or after.startswith(("=", ":")) else f"{text}=None")
    before = document.text[start - 1 : start]
    if slot.role is Role.MANIFEST_KEY:
        if after.lstrip("\"'").startswith(":"):
            return Suggestion(word, text)
        is_list = "array" in schema_at(analysis, [*slot.route, text]).get("type", ())
        return Suggestion(word, f"{text}: ", f"{text}:\n  - $0" if is_list else None)
    if slot.route:
        is_quoted = before in ("'", '"')
        return Suggestion(word, text if is_quoted or _PLAIN_YAML.fullmatch(text) else string_literal(text))
    return Suggestion(word, string_literal(text, before)[1:-1] + slot.closing)


def _call_snippet(analysis: Analysis, name: str) -> str | None:
    member = analysis.contract.members[name]
    if member.kind != "method":
        return None
    required = [parameter for parameter in member.parameters if parameter.required]
    arguments = []
    for number, parameter in enumerate(required, 1):
        # An empty string leaves the editor free to complete a hook's or a setting's name there.
        stop = f'"${number}"' if parameter.name in _NAMING else f"${{{number}:{parameter.name}}}"
        by_name = len(required) > 2 or parameter.passing is Passing.KEYWORD_ONLY
        arguments.append(f"{parameter.name}={stop}" if by_name else stop)
    return f"{name}({', '.join(arguments)})"
