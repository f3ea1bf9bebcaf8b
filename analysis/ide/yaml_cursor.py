"""What surrounds an offset in a manifest. It reads indentation alone, so half-typed YAML is as good as any."""

from __future__ import annotations

import re
from typing import NamedTuple

from ..manifest import Route
from ..text import LINE_BREAK, Document, Span

_ROW = re.compile(
    r"""\ufeff?(?P<indent> *)(?P<dash>-(?: +|$))?(?:["']?(?P<key>[\w.-]+)["']? *:(?: +|$))?(?P<rest>.*)"""
)
_WORD = re.compile(r"""[^\s,\[\]{}"'#:\ufeff]*""")
_COMMENT = re.compile(r"(?:^|\s)#.*")
_OPENS_BLOCK = re.compile(r"(?:[&!]\S+\s*)*")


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


def yaml_cursor(document: Document, offset: int) -> YamlCursor | None:
    """None in a comment, in running text and in a flow mapping."""
    text, start, end = document.text, document.line_start(offset), document.line_end(offset)
    before = text[start:offset]
    if _COMMENT.search(before):
        return None
    ahead, behind = _WORD.match(text, offset, end), _WORD.match(before[::-1])
    assert ahead is not None and behind is not None
    word = Span(document, offset - behind.end(), ahead.end())
    here = _row(text[start : word.start])
    above = _rows(text[:start])[::-1]
    if (route := _route(here, above)) is None or "{" in here.rest:
        return None
    below = _rows(text[end:])
    if here.key:
        route = [*route, here.key, 0] if here.rest.startswith("[") else [*route, here.key]
    if route[-1:] == [0] and not (_row(text[start:end]).key and not here.key) and not _continues_item(here, above):
        listed = [*_list_rows(above, here), text[start : word.start], text[word.end : end], *_list_rows(below, here)]
        return YamlCursor(route, word, False, frozenset(_WORD.findall(" ".join(listed))))
    if here.rest.strip("\"'"):
        return None
    keys = frozenset() if here.key else frozenset([*_keys(above, here, upward=True), *_keys(below, here, upward=False)])
    return YamlCursor(route, word, here.key is None, keys)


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
            if row.rest.startswith("["):
                route.insert(0, 0)
            elif not _OPENS_BLOCK.fullmatch(row.rest):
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
        texts.append(row.rest if row.key is None or row.rest.startswith("[") else "")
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
