"""The places where a plugin writes the name of one of its tools, hooks or middleware."""

from __future__ import annotations

import re
from collections.abc import Iterator

import libcst as cst

from ..analysis import Analysis
from ..python.line import Site
from ..registrations import Registration
from ..text import Span
from ..values import Mapping
from .cursor import Cursor

_ABOUT_TOOLS = re.compile(r"tool(?!set)|handler|dispatch|schemas", re.IGNORECASE)
_ABOUT_NAMES = re.compile(r"tool(?!set)|\bname\b|function", re.IGNORECASE)
_COMPARED = re.compile(r"(\S+)\s*(?:[=!]=|\s(?:not\s+)?in)\s*\Z")
_ASSIGNED = re.compile(r"([\w.]+)\s*(?::[^=]*)?=\s*(?:(?:frozenset|set|tuple)\(\s*)?")
_TAKES_TOOL = ("dispatch_tool", "handle_tool_call")
_LOOKBACK = 120


def literal_span(site: Site | None, text: str | None) -> Span | None:
    """The inside of a string literal that spells out exactly this text."""
    if site and isinstance(site.node, cst.SimpleString) and site.node.raw_value == text:
        document, start, end = site.span
        quote = len(site.node.quote)
        return Span(document, start + len(site.node.prefix) + quote, end - quote)
    return None


def written_name(registration: Registration) -> list[Span]:
    """Where a registration's name is spelled out: for the call, and in a tool's schema."""
    schema = registration.value("schema")
    in_schema = schema.get("name") if isinstance(schema, Mapping) else None
    sites = (registration.name_site, in_schema and in_schema.site)
    return [span for site in sites if (span := literal_span(site, registration.name))]


def declarations(analysis: Analysis, kind: str, name: str) -> list[Span]:
    """In the manifest, without quotes."""
    manifest = analysis.manifest
    spans = []
    for declared in [*manifest.declared(kind), *manifest.misplaced(kind)] if manifest else ():
        document, start, end = declared.span
        if declared.name == name and (
            found := re.search(rf"(?<![\w&*-]){re.escape(name)}(?![\w-])", document.text[start:end])
        ):
            spans.append(Span(document, start + found.start(), start + found.end()))
    return spans


def tool_mentions(analysis: Analysis, name: str) -> Iterator[Span]:
    """The strings in which the plugin's code compares, lists or looks up a tool's name."""
    files, quoted = analysis.plugin.files, re.compile(rf"""(["']){re.escape(name)}\1""")
    for path in dict.fromkeys([*analysis.plugin.sources, *(source.path for source in analysis.evaluation.loaded)]):
        document = files.document(path)
        for found in quoted.finditer(document.text) if document else ():
            source = files.source(path)
            cursor = Cursor(source, found.start() + 1) if source else None
            if (
                cursor
                and cursor.string
                and cursor.string[1:] == (found.start() + 1, found.end() - 1)
                and is_mention(cursor)
            ):
                yield cursor.string


def is_mention(cursor: Cursor) -> bool:
    """Whether the string at the cursor, which spells a tool's name, stands for that tool.

    A plain word such as `search` may mean anything, so it counts only beside a variable that is named for tools.
    """
    string, line, text = cursor.string, cursor.line, cursor.document.text
    if string is None or line is None:
        return False
    distinctive = not string.text.isalnum()

    def compared(end: int) -> bool:
        found = _COMPARED.search(text, max(end - _LOOKBACK, 0), end)
        return found is not None and (distinctive or bool(_ABOUT_NAMES.search(found[1])))

    if compared(string.start - 1):
        return True
    if line.keyword == "case" and not cursor.brackets:
        return distinctive or bool(line.parent and _ABOUT_NAMES.search(line.parent.text))
    bracket = cursor.brackets[-1] if cursor.brackets else None
    current = bracket.items(string.start - 1)[-1] if bracket else None
    if bracket is None or current is None:
        return False
    table = _ASSIGNED.fullmatch(text, cursor.source.start(line), bracket.opening.start)
    if current.text:
        return bool(table and "alias" in table[1].lower() and current.text.rstrip().endswith(":"))
    if (subject := bracket.subject) and subject != "in":
        is_lookup = bracket.opening.text == "[" or subject.endswith(".get")
        takes_it = subject.endswith(_TAKES_TOOL) or (is_lookup and bool(_ABOUT_TOOLS.search(subject)))
        return current.keyword == "tool_name" or (takes_it and not bracket.commas and "args" not in subject)
    if table:
        return table[1] != "__all__" and (distinctive or bool(_ABOUT_TOOLS.search(table[1])))
    return compared(bracket.opening.start)
