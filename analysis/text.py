"""Documents, places in them, and edits to them. Offsets and columns count code points."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

LINE_BREAK = re.compile(r"\r\n?|\n")


class Position(NamedTuple):
    """Both numbers start at 0."""

    line: int
    column: int


class Document:
    """One version of a file's text, with its line endings as they are. It never changes."""

    def __init__(self, path: Path, text: str, *, encoding: str = "utf-8", exists: bool = True) -> None:
        self.path = path
        self.text = text
        self.encoding = encoding
        """The codec that writes the text back as it was read: `utf-8-sig` for a file with a BOM."""
        self.exists = exists
        """False for the empty document that a fix edits in order to create a file."""
        # Lines are counted from the nearest line start seen so far: indexing a large file would cost a millisecond.
        self._starts = [0]
        self._numbers = [0]

    def __repr__(self) -> str:
        return f"Document({str(self.path)!r})"

    @cached_property
    def newline(self) -> str:
        """The line ending that new lines should have."""
        found = LINE_BREAK.search(self.text)
        return found[0] if found else "\n"

    @cached_property
    def _has_returns(self) -> bool:
        return "\r" in self.text

    def line_start(self, offset: int) -> int:
        start = self.text.rfind("\n", 0, offset) + 1
        return max(start, self.text.rfind("\r", start, offset) + 1)

    def line_end(self, offset: int) -> int:
        """Where the line that holds `offset` ends, before its line break."""
        found = LINE_BREAK.search(self.text, offset)
        return found.start() if found else len(self.text)

    def next_line(self, offset: int) -> int:
        """Where the following line starts, or the end of the text."""
        found = LINE_BREAK.search(self.text, offset)
        return found.end() if found else len(self.text)

    def position(self, offset: int) -> Position:
        if offset and self.text.startswith("\r\n", offset - 1):
            offset -= 1
        start = self.line_start(offset)
        index = bisect_right(self._starts, start)
        known, line = self._starts[index - 1], self._numbers[index - 1]
        if known != start:
            line += self.text.count("\n", known, start)
            if self._has_returns:
                line += self.text.count("\r", known, start) - self.text.count("\r\n", known, start)
            self._starts.insert(index, start)
            self._numbers.insert(index, line)
        return Position(line, offset - start)

    def offset(self, line: int, column: int = 0) -> int:
        """The offset of a position. One past the end of its line, or of the text, is moved back to that end."""
        index = bisect_right(self._numbers, line) - 1
        start, missing = self._starts[index], line - self._numbers[index]
        if missing:
            one_line = r"[^\r\n]*+(?:\r\n?+|\n)" if self._has_returns else r".*+\n"
            skipped = re.compile(f"(?:{one_line}){{{missing}}}+").match(self.text, start)
            if skipped is None:
                return len(self.text)
            start = skipped.end()
            self._starts.insert(index + 1, start)
            self._numbers.insert(index + 1, line)
        return min(start + column, self.line_end(start))

    def line_span(self, line: int) -> Span:
        """A line without its indentation and line break."""
        start = self.offset(line)
        end = self.line_end(start)
        return Span(self, end - len(self.text[start:end].lstrip()), end)


class Unreadable(Document):
    """A file that exists and gives no text."""

    def __init__(self, path: Path, reason: str) -> None:
        super().__init__(path, "")
        self.reason = reason


class Span(NamedTuple):
    document: Document
    start: int
    end: int

    @property
    def path(self) -> Path:
        return self.document.path

    @property
    def text(self) -> str:
        return self.document.text[self.start : self.end]

    @property
    def first(self) -> Position:
        return self.document.position(self.start)

    @property
    def last(self) -> Position:
        """The position just after the span."""
        return self.document.position(self.end)


class Edit(NamedTuple):
    """Replace a span, which may be empty. `text` already has the document's line endings."""

    span: Span
    text: str


def insert(document: Document, offset: int, text: str) -> Edit:
    """An insertion of `text`, whose line breaks are written as the document writes them."""
    return replace(Span(document, offset, offset), text)


def replace(span: Span, text: str) -> Edit:
    return Edit(span, LINE_BREAK.sub(span.document.newline, text))


def create(path: Path, text: str) -> Edit:
    return Edit(Span(Document(path, "", exists=False), 0, 0), text)


def apply_edits(edits: Iterable[Edit]) -> dict[Document, str]:
    """The new text of each document. Edits must not overlap; insertions at one place keep their order."""
    by_document: dict[Document, list[Edit]] = {}
    for edit in edits:
        by_document.setdefault(edit.span.document, []).append(edit)
    texts = {}
    for document, group in by_document.items():
        parts, done = [], 0
        for span, text in sorted(group, key=lambda edit: (edit.span.start, edit.span.end)):
            if span.start < done:
                raise ValueError(f"edits overlap in {document.path}")
            parts += [document.text[done : span.start], text]
            done = span.end
        texts[document] = "".join([*parts, document.text[done:]])
    return texts


class Change(NamedTuple):
    """The one stretch in which two texts differ: `old[start:old_end]` became `new[start:new_end]`."""

    start: int
    old_end: int
    new_end: int


def difference(old: str, new: str) -> Change:
    # Comparing halving slices keeps the work in C.
    shorter = min(len(old), len(new))
    head, step = 0, 1 << 14
    while step:
        if head + step <= shorter and new.startswith(old[head : head + step], head):
            head += step
        else:
            step >>= 1
    tail, step = 0, 1 << 14
    while step:
        end = len(old) - tail
        if head + tail + step <= shorter and new.endswith(old[end - step : end], 0, len(new) - tail):
            tail += step
        else:
            step >>= 1
    return Change(head, len(old) - tail, len(new) - tail)
