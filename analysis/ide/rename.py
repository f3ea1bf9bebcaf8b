"""Rename a tool in the manifest and the code at once, or say why that cannot be done."""

from __future__ import annotations

import re
from pathlib import Path

from ..analysis import Analysis
from ..callables import signatures
from ..files import Files
from ..plugin import Plugin
from ..python.source import Source
from ..registrations import Registration
from ..text import Document, Edit, Span, apply_edits
from ..values import Unknown, text_of
from .mentions import declarations, literal_span, strings_spelling, tool_mentions, written_name
from .slots import Role, slot_at

_VALID = re.compile(r"[A-Za-z0-9_-]{1,64}")
_MOST_PLACES = 5
_GETATTR = re.compile(
    r"""\bgetattr\([\w.]+,\s*(?:f["'](?P<head>\w*)\{[\w.]+\}(?P<tail>\w*)["']|["'](?P<start>\w+)["']\s*\+|tool\w*[,)])"""
)


class Refusal(Exception):
    """Its text tells the user why nothing was renamed."""


def renamable(analysis: Analysis, document: Document, offset: int) -> Span | None:
    """The tool's name at a cursor, or None where there is none. Raises `Refusal` for one that cannot be renamed."""
    slot = slot_at(analysis, document, offset)
    if slot is None or slot.role is not Role.TOOL or not slot.span.text:
        return None
    name = slot.span.text
    if analysis.evaluation.broken or (analysis.manifest and analysis.manifest.error):
        raise Refusal(f"'{name}' cannot be renamed while one of the plugin's files has a syntax error")
    tools = [tool for tool in analysis.registered("tool") if tool.name == name]
    for tool in tools:
        if literal_span(tool.name_site, name) is None:
            raise Refusal(f"'{name}' cannot be renamed, because its name is computed at {_place(tool.name_site.span)}")
    if not tools and not slot.route:
        raise Refusal(f"'{name}' is not a tool that this plugin registers")
    gap = next((gap for gap in analysis.evaluation.gaps if "tool" in gap.kinds), None)
    if not tools and gap:
        raise Refusal(f"'{name}' cannot be renamed, because its name may be computed at {_place(gap.site.span)}")
    if lookup := _lookup_by_attribute(analysis, name):
        raise Refusal(f"'{name}' cannot be renamed, because its handler is found by that name at {_place(lookup)}")
    return slot.span


def _lookup_by_attribute(analysis: Analysis, name: str) -> Span | None:
    """A `getattr` that spells a function from the name once the tool is called, which no evaluation sees."""
    for document in (source.document for source in analysis.evaluation.loaded):
        for found in _GETATTR.finditer(document.text):
            function = f"{found['head'] or found['start'] or ''}{name}{found['tail'] or ''}"
            if f"def {function}(" in document.text:
                return Span(document, *found.span())
    return None


def rename(analysis: Analysis, document: Document, offset: int, new: str) -> list[Edit] | None:
    if (span := renamable(analysis, document, offset)) is None:
        return None
    old, tools = span.text, analysis.registered("tool")
    if new == old:
        return []
    if not _VALID.fullmatch(new):
        raise Refusal(f"'{new}' is no name for a tool: model APIs take up to 64 letters, digits, '_' and '-'")
    if new in analysis.contract.builtin_names(analysis.target.version).tools:
        raise Refusal(f"'{new}' is the name of a built-in tool")
    if any({old, new} <= set(names) for names in ([tool.name for tool in tools], _declared(analysis))):
        raise Refusal(f"'{new}' is the name of another of this plugin's tools")
    written = [place for tool in tools if tool.name == old for place in written_name(tool)]
    spans = dict.fromkeys([*declarations(analysis, "tool", old), *written, *tool_mentions(analysis, old)])
    edits = [Edit(place, new) for place in spans]
    _confirm(analysis, edits, old, new)
    return edits


def left_behind(analysis: Analysis, edits: list[Edit]) -> str | None:
    """A note on the strings that a rename leaves as they are, although they spell the old name."""
    old, changed = edits[0].span.text, {edit.span for edit in edits}
    spans = (cursor.string for cursor in strings_spelling(analysis, old))
    places = list(dict.fromkeys(_place(span) for span in spans if span and span not in changed))
    if not places:
        return None
    more = f" and {len(places) - _MOST_PLACES} more" if len(places) > _MOST_PLACES else ""
    return f"'{old}' was left as it is where it may mean something else: {', '.join(places[:_MOST_PLACES])}{more}"


class _Edited(Files):
    """Files of which only some will change. The others are shared with the original, which has parsed them."""

    def __init__(self, original: Files, changing: set[Path]) -> None:
        super().__init__()
        self.buffers = dict(original.buffers)
        self._original = original
        self._changing = changing

    def document(self, path: Path) -> Document | None:
        return super().document(path) if path in self._changing else self._original.document(path)

    def source(self, path: Path) -> Source | None:
        return super().source(path) if path in self._changing else self._original.source(path)


def _confirm(analysis: Analysis, edits: list[Edit], old: str, new: str) -> None:
    """Analyse the result: the same string may also name a toolset or a command, or be used to find the handler."""
    files = _Edited(analysis.plugin.files, {edit.span.path for edit in edits})
    for document, text in apply_edits(edits).items():
        files.open(document.path, text)
    after = Analysis(Plugin(analysis.plugin.root, files), analysis.contract, analysis.target)
    was, now = analysis.evaluation.registrations, after.evaluation.registrations
    for index, before in enumerate(was):
        expected = new if before.kind == "tool" and before.name == old else before.name
        if index >= len(now) or (now[index].name, _essence(after, now[index])) != (
            expected,
            _essence(analysis, before),
        ):
            raise Refusal(
                f"'{old}' cannot be renamed, because more than the tool's name depends on that string "
                f"at {_place(before.call.span)}"
            )
    if _declared(after) != [new if name == old else name for name in _declared(analysis)]:
        raise Refusal(
            f"'{old}' cannot be renamed, because the manifest would not then declare '{new}' as it is written"
        )


def _essence(analysis: Analysis, registration: Registration) -> object:
    """What a rename must leave as it is."""
    handler = registration.value("handler")
    functions = [signature.function.name for signature in signatures(analysis, handler)]
    unknown = [name for name, (value, _) in registration.arguments.items() if isinstance(value, Unknown)]
    return registration.kind, text_of(registration.value("toolset")), functions, unknown


def _declared(analysis: Analysis) -> list[str]:
    return [declared.name for declared in analysis.manifest.declared("tool")] if analysis.manifest else []


def _place(span: Span) -> str:
    return f"{span.path.name}:{span.first.line + 1}"
