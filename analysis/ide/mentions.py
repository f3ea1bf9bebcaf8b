"""The places where a plugin writes the name of one of its tools, hooks or middleware."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path

import libcst as cst

from ..analysis import Analysis
from ..callables.schemas import plain
from ..python.line import Site
from ..registrations import Registration
from ..text import Span
from ..values import Mapping
from .cursor import Bracket, Cursor

_ABOUT_TOOLS = re.compile(r"tool(?!set)|handler|dispatch|schemas", re.IGNORECASE)
_ABOUT_NAMES = re.compile(r"tool(?!set)|\bname\b|function", re.IGNORECASE)
_COMPARED = re.compile(r"(\S+)\s*(?:[=!]=|\s(?:not\s+)?in)\s*\Z")
_ASSIGNED = re.compile(r"([\w.]+)\s*(?::[^=]*)?=\s*(?:(?:frozenset|set|tuple)\(\s*)?")
_TAKES_TOOL = ("dispatch_tool", "handle_tool_call")
_NAMES_A_TOOL = re.compile(r"(?:\b|_)tool(?:_name)?\Z", re.IGNORECASE)
_INDEXED = re.compile(r"\}(?:\[|\.get\()([\w.]+)")
_LOOKBACK = 120
_READERS = ("get", "pop", "setdefault")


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


def tool_mentions(analysis: Analysis, name: str, within: Path | None = None) -> Iterator[Span]:
    """The strings in which the plugin's code compares, lists or looks up a tool's name."""
    spelled = list(strings_spelling(analysis, name, within))
    distinctive = _is_distinctive(analysis, name)
    mentions = [cursor for cursor in spelled if _is_mention(cursor, distinctive)]
    # A table whose key is renamed must still be found by the look-ups in it.
    tables = {table.rpartition(".")[2] for cursor in mentions if (table := _table(cursor))}
    for cursor in spelled:
        if cursor.string and (cursor in mentions or looked_up(cursor).rpartition(".")[2] in tables):
            yield cursor.string


def strings_spelling(analysis: Analysis, name: str, within: Path | None = None) -> Iterator[Cursor]:
    """A cursor in each string of the plugin's code, or of one file, that is exactly this name."""
    files, quoted = analysis.plugin.files, re.compile(rf"""(["']){re.escape(name)}\1""")
    loaded = (source.path for source in analysis.evaluation.loaded)
    for path in [within] if within else dict.fromkeys([*analysis.plugin.sources, *loaded]):
        document = files.document(path)
        for found in quoted.finditer(document.text) if document else ():
            source = files.source(path)
            cursor = Cursor(source, found.start() + 1) if source else None
            if cursor and cursor.string and cursor.string[1:] == (found.start() + 1, found.end() - 1):
                yield cursor


def _is_distinctive(analysis: Analysis, name: str) -> bool:
    """Whether a name can mean only the tool: it is no plain word, and names no command, argument or choice too."""
    return not name.isalnum() and not any(
        _holds(plain(schema), name)
        if (schema := found.value("schema"))
        else found.kind != "tool" and found.name == name
        for found in analysis.evaluation.registrations
    )


def _holds(data: object, word: str) -> bool:
    """Whether a schema has the word as a key or in a list, such as an `enum`."""
    if not isinstance(data, dict | list):
        return False
    return word in data or any(_holds(each, word) for each in (data.values() if isinstance(data, dict) else data))


def _table(cursor: Cursor) -> str:
    """The name that the innermost bracket is assigned to, or nothing."""
    if cursor.line is None or not cursor.brackets:
        return ""
    found = _ASSIGNED.fullmatch(
        cursor.document.text, cursor.source.start(cursor.line), cursor.brackets[-1].opening.start
    )
    return found[1] if found else ""


def looked_up(cursor: Cursor) -> str:
    """The table in which the string is looked up, or nothing."""
    bracket = cursor.brackets[-1] if cursor.brackets else None
    if bracket is None or bracket.commas:
        return ""
    owner, _, method = bracket.subject.rpartition(".")
    return bracket.subject if bracket.opening.text == "[" else owner if method in _READERS else ""


def _is_mention(cursor: Cursor, distinctive: bool) -> bool:
    """Whether the string at the cursor, which spells a tool's name, stands for that tool.

    A name that is not `distinctive` may mean anything, so it counts only beside a variable that is named for tools.
    """
    string, line, text = cursor.string, cursor.line, cursor.document.text
    if string is None or line is None:
        return False

    def compared(end: int) -> bool:
        found = _COMPARED.search(text, max(end - _LOOKBACK, 0), end)
        return found is not None and (distinctive or bool(_ABOUT_NAMES.search(found[1])))

    if compared(string.start - 1):
        return True
    if line.keyword == "case" and not cursor.brackets:
        return distinctive or bool(line.parent and _ABOUT_NAMES.search(line.parent.text))
    if not cursor.brackets:
        constant = _ASSIGNED.fullmatch(text, cursor.source.start(line), string.start - 1)
        return constant is not None and distinctive and bool(_NAMES_A_TOOL.search(constant[1]))
    bracket, table = cursor.brackets[-1], _table(cursor)
    current = bracket.items(string.start - 1)[-1]
    if current.text:
        return "alias" in table.lower() and current.text.rstrip().endswith(":")
    if (subject := bracket.subject) and subject != "in":
        takes_it = (subject.endswith(_TAKES_TOOL) and not bracket.commas) or _ABOUT_TOOLS.search(looked_up(cursor))
        return current.keyword == "tool_name" or bool(takes_it and "args" not in subject)
    if table:
        return table != "__all__" and (distinctive or bool(_ABOUT_TOOLS.search(table)))
    if index := _index_of(cursor, bracket):
        return distinctive or bool(_ABOUT_NAMES.search(index))
    return compared(bracket.opening.start)


def _index_of(cursor: Cursor, bracket: Bracket) -> str:
    """The `name` of `{...}[name]` or `{...}.get(name)`, or nothing."""
    if cursor.line and bracket.opening.text == "{":
        for found in _INDEXED.finditer(cursor.document.text, cursor.offset, cursor.line.span.end):
            around = Cursor(cursor.source, found.start()).brackets
            if around and around[-1].opening == bracket.opening:
                return found[1]
    return ""
