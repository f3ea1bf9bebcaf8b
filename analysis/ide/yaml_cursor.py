"""What surrounds an offset in a manifest. It reads indentation alone, so half-typed YAML is as good as any."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from ..manifest import Route
from ..text import LINE_BREAK, Document, Span

_ROW = re.compile(
    r"""\ufeff?(?P<indent> *)(?P<dash>-(?: +|$))?(?:["']?(?P<key>[\w.-]+)["']? *:(?: +|$))?(?P<rest>.*)"""
)
_WORD = re.compile(r"""[^\s,\[\]{}"'#:\ufeff]*""")
_COMMENT = re.compile(r"(?:^|\s)#.*")
_OPENS_BLOCK = re.compile(r"(?:[&!]\S+\s*)*")
_OPENS_FLOW = re.compile(
    r"""(?:^|(?<=\r))\ufeff?(?:--- +)? *(?:- +)?(?:["']?[\w.-]+["']? *: +)?(?:[&!]\S+ +)*[\[{]""", re.MULTILINE
)
_FLOW_TOKEN = re.compile(
    r"""
    [\[\]{},:] | \#[^\r\n]*
    | (?:"(?:\\[\s\S]|[^"\\])*+" | '(?:''|[^'])*+') (?=\s*[,\]}])  # A quoted value, which may span lines.
    | "(?:\\.|[^"\r\n])*+"? | '(?:''|[^'\r\n])*+'?                 # A quoted key, or a quote that is still open.
    | [\r\n](?P<margin>[ ]*)(?=[\w.-]+:)                           # A line that starts with a key.
    | [^\s\[\]{},:] (?:[^\s\[\]{},:] | :(?=[^\s\[\]{},]) | [ ]+(?=[^\s\[\]{},:\#]))*+
    """,
    re.VERBOSE,
)


class YamlCursor(NamedTuple):
    route: Route
    """To the mapping whose key this is, or to this value. Any item of a list is item 0."""
    word: Span
    is_key: bool
    neighbours: frozenset[str]
    """The other keys of that mapping, or the other words in that list."""


class _Row(NamedTuple):
    indent: int
    column: int
    """Where the key or the value starts, after any dash."""
    key: str | None
    rest: str

    @property
    def is_item(self) -> bool:
        return self.column > self.indent


@dataclass(eq=False)
class _Flow:
    """A list or mapping in brackets, as far as it has been read."""

    is_mapping: bool
    key: str | None = None
    """The one whose value is being read."""
    scalar: str | None = None
    """The key, value or item that was read since the last mark."""
    words: set[str] = field(default_factory=set)
    """Its keys or items."""


def yaml_cursor(document: Document, offset: int) -> YamlCursor | None:
    """None in a comment and in running text."""
    text, start, end = document.text, document.line_start(offset), document.line_end(offset)
    before = text[start:offset]
    if _COMMENT.search(before):
        return None
    ahead, behind = _WORD.match(text, offset, end), _WORD.match(before[::-1])
    assert ahead is not None and behind is not None
    word = Span(document, offset - behind.end(), ahead.end())
    if flow := _enclosing_flow(document, word.start):
        return _in_flow(word, *flow)
    here = _row(text[start : word.start])
    above = _rows(text[:start])[::-1]
    if (route := _route(here, above)) is None:
        return None
    below = _rows(text[end:])
    if here.key:
        route = [*route, here.key]
    if route[-1:] == [0] and not (_row(text[start:end]).key and not here.key) and not _continues_item(here, above):
        listed = [*_list_rows(above, here), text[start : word.start], text[word.end : end], *_list_rows(below, here)]
        return YamlCursor(route, word, False, frozenset(_WORD.findall(" ".join(listed))))
    if here.rest.strip("\"'"):
        return None
    keys = frozenset() if here.key else frozenset([*_keys(above, here, upward=True), *_keys(below, here, upward=False)])
    return YamlCursor(route, word, here.key is None, keys)


def _enclosing_flow(document: Document, offset: int) -> tuple[list[str | int], int, int] | None:
    """The route to the outermost `[` or `{` that is open at an offset, and where it starts and ends."""
    text, closed = document.text, 0
    for found in _OPENS_FLOW.finditer(text, 0, offset):
        if (opening := found.end() - 1) < closed:
            continue
        here = _row(text[found.start() : opening].removeprefix("--- "))
        if (route := _route(here, _rows(text[: found.start()])[::-1])) is None:
            continue
        if (closed := _end_of_flow(text, opening, here.column if here.key else here.indent - 1)) >= offset:
            return [*route, here.key] if here.key else route, opening, closed
    return None


def _end_of_flow(text: str, opening: int, indent: int) -> int:
    """Where its bracket closes. One that is still open ends before the next key of the block around it."""
    depth = 0
    for token in _FLOW_TOKEN.finditer(text, opening):
        depth += (token[0] in "[{") - (token[0] in "]}")
        if depth == 0 or (token["margin"] is not None and len(token["margin"]) <= indent):
            return token.start()
    return len(text)


def _in_flow(word: Span, route: list[str | int], opening: int, end: int) -> YamlCursor | None:
    text, open_ones = word.document.text, list[_Flow]()
    before = [token[0] for token in _FLOW_TOKEN.finditer(text, opening, word.start)]
    is_quoted = before[-1] in ("'", '"')
    _follow(before[:-1] if is_quoted else before, open_ones)
    if not open_ones or open_ones[-1].scalar:
        return None
    inner, steps = open_ones[-1], [each.key if each.is_mapping else 0 for each in open_ones]
    is_key = steps[-1] is None
    _follow((token[0] for token in _FLOW_TOKEN.finditer(text, word.end + is_quoted, end)), open_ones)
    neighbours = frozenset(inner.words if is_key or not inner.is_mapping else ())
    return YamlCursor([*route, *(step for step in steps if step is not None)], word, is_key, neighbours)


def _follow(tokens: Iterable[str], open_ones: list[_Flow]) -> None:
    for token in tokens:
        if token in "[{":
            open_ones.append(_Flow(token == "{"))
        elif not open_ones or token[0] in "#\r\n":
            continue
        elif token in "]}":
            open_ones.pop()
        elif token in ",:":
            inner = open_ones[-1]
            inner.key, inner.scalar = inner.scalar if token == ":" else None, None
        else:
            inner = open_ones[-1]
            inner.scalar = token.strip("\"'")
            if inner.key is None:
                inner.words.add(inner.scalar)


def _row(text: str) -> _Row:
    found = _ROW.match(_COMMENT.sub("", text))
    assert found is not None
    indent = len(found["indent"])
    return _Row(indent, indent + len(found["dash"] or ""), found["key"], found["rest"].strip())


def _rows(text: str) -> list[_Row]:
    return [row for row in map(_row, LINE_BREAK.split(text)) if row.key or row.rest or row.is_item]


def _route(here: _Row, above: list[_Row]) -> list[str | int] | None:
    route: list[str | int] = [0] if here.is_item else []
    inner = here
    for row in above:
        # A list's dashes may stand in the same column as its key.
        if row.key and (row.column < inner.indent or (row.column == inner.indent and inner.is_item)):
            if not _OPENS_BLOCK.fullmatch(row.rest):
                return None
            route.insert(0, row.key)
        elif not (row.is_item and row.indent < inner.indent):
            continue
        if row.is_item:
            route.insert(0, 0)
        inner = row
    return route


def _continues_item(here: _Row, above: list[_Row]) -> bool:
    """Whether the row is a further key of a mapping that is a list's item."""
    outer = next((row for row in above if row.indent < here.indent), None)
    return not (here.is_item or here.key) and outer is not None and outer.is_item


def _list_rows(rows: list[_Row], here: _Row) -> list[str]:
    texts = []
    for row in rows if here.key is None else ():
        texts.append(row.rest if row.key is None else "")
        if row.key and not row.is_item and row.indent <= here.indent:
            break
    return texts


def _keys(rows: list[_Row], here: _Row, *, upward: bool) -> list[str]:
    keys = []
    for row in () if upward and here.is_item else rows:
        if row.key and row.column == here.column and (upward or not row.is_item):
            keys.append(row.key)
        if row.indent < here.column:
            break
    return keys
