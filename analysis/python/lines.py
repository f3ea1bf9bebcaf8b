"""Cut Python text into logical lines, whatever state it is in."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

MAX_BRACKETS = 200
"""Python's own limit."""

_GAP = re.compile(r"(?:\ufeff?[ \t\f]*+(?:#[^\r\n]*+)?+(?:\r\n?|\n|\Z))*+\ufeff?([ \t\f]*+)")
_STRING = (
    r'"""(?:[^"\\]++|\\.|"(?!""))*+"""|' r"'''(?:[^'\\]++|\\.|'(?!''))*+'''|"
    r'"(?!"")(?:[^"\\\r\n]++|\\\r\n|\\.)*+"|' r"'(?!'')(?:[^'\\\r\n]++|\\\r\n|\\.)*+'"
)  # fmt: skip
_TOKEN = re.compile(
    rf"""[^"'#()\[\]{{}}\r\n\\]*+(?:(?P<open>[(\[{{])|(?P<close>[)\]}}])|(?P<string>{_STRING})|(?P<quote>["'])"""
    r"|(?P<newline>(?:#[^\r\n]*+)?+(?:\r\n?|\n|\Z))|\\(?:\r\n|.)?)",
    re.DOTALL,
)
_STATEMENT = re.compile(
    r"(?:(?:async[ \t]+)?def|class|return|import|while|try|with|raise|pass|del|assert|global|elif|except|finally)\b"
)
_TEMPLATE_PREFIX = re.compile(r"(?<!\w)(?:r?[ft]|[ft]r)\Z", re.IGNORECASE)
_TEMPLATE_TOKEN = re.compile(r"\\[^{}]|\"\"\"|'''|[\"'{}\r\n]", re.DOTALL)
_REST_OF_LINE = re.compile(r"[^\r\n]*")
STRINGS_AND_COMMENTS = re.compile(rf"{_STRING}|#[^\r\n]*", re.DOTALL)


class Cut(NamedTuple):
    """One logical line, without its indentation, final comment and line break."""

    start: int
    end: int
    indentation: str
    reach: int
    """For a line with an open bracket or string, how far the text was read to decide where it ends. Otherwise 0."""


def cut(text: str, offset: int = 0) -> Iterator[Cut]:
    """The logical lines from `offset`, which is the start of the text or the end of a logical line."""
    while True:
        gap = _GAP.match(text, offset)
        assert gap is not None
        start = gap.end()
        if start == len(text):
            return
        offset, reach = _end_of_line(text, start, len(gap[1]))
        yield Cut(start, offset, gap[1], reach)


def _end_of_line(text: str, start: int, indent: int) -> tuple[int, int]:
    depth, offset = 0, start
    # Where the line ends if its bracket never closes: before the first line that does not look like a continuation.
    fallback = None
    while True:
        token = _TOKEN.match(text, offset)
        assert token is not None
        kind, offset = token.lastgroup, token.end()
        if kind == "open":
            depth += 1
            if depth > MAX_BRACKETS:
                return fallback or _rest_of_line(text, offset), _rest_of_line(text, offset)
        elif kind == "close":
            depth = max(depth - 1, 0)
        elif kind == "string":
            string = token[kind]
            if "{" in string and string.count("{") != string.count("}"):
                offset = _end_of_template(text, token.start(kind)) or offset
        elif kind == "quote":
            if closed := _end_of_template(text, offset - 1):
                offset = closed
            else:
                return fallback or _rest_of_line(text, offset), len(text)
        elif kind == "newline":
            end = token.start(kind)
            if not depth:
                return end, 0
            gap = _GAP.match(text, offset)
            assert gap is not None
            offset = gap.end()
            if offset == len(text) or _STATEMENT.match(text, offset):
                return fallback or end, _rest_of_line(text, offset)
            if fallback is None and len(gap[1]) <= indent and text[offset] not in ")]}":
                fallback = end


def _rest_of_line(text: str, offset: int) -> int:
    rest = _REST_OF_LINE.match(text, offset)
    assert rest is not None
    return rest.end()


def _end_of_template(text: str, start: int) -> int | None:
    """The end of an f-string whose fields hold its own quote or a line break, as Python 3.12 allows."""
    if not _TEMPLATE_PREFIX.search(text[max(start - 3, 0) : start]):
        return None
    opened: list[str] = []
    skip = -1
    for token in _TEMPLATE_TOKEN.finditer(text, start):
        mark = token[0]
        if token.start() == skip or mark[0] == "\\":
            continue
        if mark in "\r\n":
            # A half-typed field must not swallow the statements below it.
            gap = _GAP.match(text, token.start())
            if opened[-1] in "\"'" or (opened[-1] == "{" and gap and _STATEMENT.match(text, gap.end())):
                return None
        elif not opened or opened[-1] == "{":
            if mark == "}":
                opened.pop()
            else:
                opened.append(mark)
        elif mark == opened[-1]:
            opened.pop()
            if not opened:
                return token.end()
        elif mark == "{" and len(opened) == 1:
            if text.startswith("{", token.end()):
                skip = token.end()
            else:
                opened.append(mark)
    return None
