"""What surrounds an offset in Python text. It reads tokens alone, so half-typed code is as good as any."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from ..python.block import indent_width
from ..python.line import Line
from ..python.source import Source
from ..text import Span

_TOKEN = re.compile(
    r"#[^\r\n]*"
    r"|(?P<long>'''|\"\"\")(?P<block>(?:\\.|(?!(?P=long)).)*+)(?P=long)?"
    r"|(?P<short>['\"])(?P<text>(?:\\.|(?!(?P=short))[^\r\n])*+)(?P=short)?"
    r"|[()\[\]{},]",
    re.DOTALL,
)
_CHAIN = re.compile(r"[\w.]*")
_WORD = re.compile(r"\w*")
_COMMENT = r"(?:\s|#[^\r\n]*)*+"
_KEYWORD = re.compile(rf"{_COMMENT}(\w+)\s*=(?!=)")
_BLANK = re.compile(_COMMENT)
_PLAIN_STRING = re.compile(r"""(["'])([^"'\\\r\n]*)\1\s*""")
_OPEN_FIELD = re.compile(r"(?:[^{]|\{\{|\{[^{}]*\})*+(\{)[^{}]*")
_GUARDED = re.compile(r"\((\w+) or \{\}\)(\.\w+|)\Z")
_LONGEST_CHAIN = 200


class Written(NamedTuple):
    """One argument or item, as far as it is typed."""

    keyword: str | None
    text: str
    start: int

    @property
    def string(self) -> str | None:
        found = _PLAIN_STRING.fullmatch(self.text)
        return found[2] if found else None


@dataclass
class Bracket:
    """A bracket that is open at the cursor."""

    opening: Span
    commas: list[int] = field(default_factory=list)

    @property
    def subject(self) -> str:
        """The dotted name that is called or subscripted, or nothing."""
        text, end = self.opening.document.text, self.opening.start
        # `(args or {}).get(` is as good as `args.get(`.
        guarded = _GUARDED.search(text, max(end - _LONGEST_CHAIN, 0), end)
        return guarded[1] + guarded[2] if guarded else chain_before(text, end)

    def items(self, end: int) -> list[Written]:
        """What stands between the commas up to `end`. The last is the one that holds the cursor."""
        text = self.opening.document.text
        found = []
        for before, stop in zip([self.opening.start, *self.commas], [*self.commas, end], strict=True):
            keyword = _KEYWORD.match(text, before + 1, stop)
            blank = _BLANK.match(text, keyword.end() if keyword else before + 1, stop)
            assert blank is not None
            found.append(Written(keyword[1] if keyword else None, text[blank.end() : stop], blank.end()))
        return found


class Cursor:
    def __init__(self, source: Source, offset: int) -> None:
        self.source = source
        self.document = source.document
        self.offset = offset
        self.line = source.line_at(offset)
        """The logical line that holds the cursor, or else the last one before it."""
        self.brackets: list[Bracket] = []
        """Outermost first."""
        self.string: Span | None = None
        """The text between the quotes that hold the cursor, or up to the line's end if it is not closed."""
        self.string_closed = False
        self.in_comment = self.line is None
        if self.line:
            self._scan(source.start(self.line))

    def _scan(self, start: int) -> None:
        for token in _TOKEN.finditer(self.document.text, start):
            first, mark = token.start(), token[0][0]
            if first >= self.offset:
                break
            if mark == "#":
                self.in_comment = self.offset <= token.end()
            elif mark in "'\"":
                inside = token.span("block" if token["long"] else "text")
                if inside[0] <= self.offset <= inside[1]:
                    if field_start := self._field(first, inside[0]):
                        return self._scan(field_start)
                    self.string, self.string_closed = Span(self.document, *inside), inside[1] < token.end()
            elif mark in "([{":
                self.brackets.append(Bracket(Span(self.document, first, first + 1)))
            elif self.brackets and mark == ",":
                self.brackets[-1].commas.append(first)
            elif self.brackets:
                self.brackets.pop()
        return None

    def _field(self, quote: int, start: int) -> int | None:
        """Where the code starts, if the cursor is between the braces of the f-string that opens at a quote."""
        text = self.document.text
        is_formatted = chain_before(text, quote).lower() in ("f", "fr", "rf")
        found = _OPEN_FIELD.fullmatch(text, start, self.offset) if is_formatted else None
        return found.end(1) if found else None

    @property
    def word(self) -> Span:
        """The name that touches the cursor, which may be empty."""
        text = self.document.text
        before = chain_before(text, self.offset).rpartition(".")[2]
        after = _WORD.match(text, self.offset)
        assert after is not None
        return Span(self.document, self.offset - len(before), after.end())

    @property
    def receiver(self) -> str:
        """The dotted name whose attribute `word` is, or nothing."""
        start = self.word.start
        return chain_before(self.document.text, start - 1) if self.document.text.endswith(".", 0, start) else ""

    @property
    def headers(self) -> list[Line]:
        """The `def` and `class` lines that the cursor is on or under, innermost first."""
        if self.line is None:
            return []
        lines = [self.line, *self.line.ancestors()]
        row = self.document.line_start(self.offset)
        if row > self.line.span.end and not self.brackets:
            width = indent_width(self.document.text[row : self.offset])
            lines = [line for line in lines if indent_width(line.indentation) < width]
        return [line for line in lines if line.defines]


def chain_before(text: str, end: int) -> str:
    """The names and dots that end at an offset."""
    backwards = _CHAIN.match(text[max(end - _LONGEST_CHAIN, 0) : end][::-1])
    assert backwards is not None
    return backwards[0][::-1]
