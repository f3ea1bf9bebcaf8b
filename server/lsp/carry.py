"""Move findings through edits, for as long as they cannot be worked out afresh."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import replace

from ...analysis.files import Files
from ...analysis.findings import Finding, Fix, Related
from ...analysis.python.line import Line
from ...analysis.rules import RULES
from ...analysis.text import Change, Document, Span, difference

_ASSIGNMENT = re.compile(r"(?:\w+\.)*(\w+)(?:\[.*\])?\s*(?::[^=]+)?=(?!=)")


def carry(findings: Iterable[Finding], files: Files) -> list[Finding]:
    """The findings at their places in today's text, without those whose own code has changed."""
    mover = _Mover(files)
    carried = []
    for finding in findings:
        # A run judged the whole statement, so commenting it out or changing any part of it ends the finding.
        span = mover.move(finding.span, whole_lines=finding.source == "runtime")
        if span and not (RULES[finding.rule].needs_run and mover.may_have_mended(finding)):
            moved = ((mover.move(other.span, whole_lines=False), other.message) for other in finding.related)
            related = [Related(place, message) for place, message in moved if place]
            carried.append(replace(finding, span=span, related=related, repairs=_lasting_fixes(finding, files).copy))
    return carried


def _lasting_fixes(finding: Finding, files: Files) -> list[Fix]:
    """A run's fixes hold until their files change. It is too late to write those of an earlier analysis."""

    def is_current(document: Document) -> bool:
        now = files.document(document.path)
        return now.text == document.text if now else not document.exists

    fixes = finding.fixes if finding.source == "runtime" else ()
    return [fix for fix in fixes if all(is_current(edit.span.document) for edit in fix.edits)]


class _Mover:
    def __init__(self, files: Files) -> None:
        self._files = files
        self._changes: dict[Document, Change] = {}

    def move(self, span: Span, *, whole_lines: bool) -> Span | None:
        old, new = span.document, self._files.document(span.path)
        if new is None:
            return None if old.exists else span
        if new is old or new.text == old.text:
            return Span(new, span.start, span.end)
        change = self._change(old, new)
        shift = _shift_of_lines(span, new, change)
        if shift is None and not whole_lines:
            shift = _shift(span.start, span.end, change)
        return None if shift is None else Span(new, span.start + shift, span.end + shift)

    def may_have_mended(self, finding: Finding) -> bool:
        """Whether a statement of a traceback has changed, or one in its file that gives a value to a name in it."""
        return any(map(self._affects, (finding.span, *(related.span for related in finding.related))))

    def _affects(self, frame: Span) -> bool:
        if (moved := self.move(frame, whole_lines=True)) is None:
            return True
        old, new = frame.document, moved.document
        source = self._files.source(frame.path) if frame.path.suffix == ".py" and old.text != new.text else None
        if source is None or (statement := source.line_at(moved.start)) is None:
            return False
        change = self._change(old, new)
        first, last = (source.index(source.line_at(at) or source.lines[0]) for at in (change.start, change.new_end))
        edited = source.lines[first : last + 1]
        # A half-typed line can swallow the statement for a while, so only one that parses counts.
        bearing = (line for line in edited if line is statement or _bound_by(line) & statement.words)
        spans = (line.span for line in bearing if line.node and statement.node)
        touched = (span for span in spans if span.start <= change.new_end and change.start <= span.end)
        texts = (new.text[new.line_start(span.start) : new.line_end(span.end)] for span in touched)
        return not all(_places(text, old, change.start, change.old_end) for text in texts)

    def _change(self, old: Document, new: Document) -> Change:
        if old not in self._changes:
            self._changes[old] = difference(old.text, new.text)
        return self._changes[old]


def _bound_by(line: Line) -> frozenset[str]:
    if line.keyword in ("import", "from"):
        return line.words - {"import", "from", "as"}
    assigned = _ASSIGNMENT.match(line.code)
    return frozenset(filter(None, [line.defines, assigned and assigned[1]]))


def _shift(start: int, end: int, change: Change) -> int | None:
    """How far a stretch has moved, or None if the change reaches into it."""
    if end <= change.start:
        return 0
    return change.new_end - change.old_end if start >= change.old_end else None


def _shift_of_lines(span: Span, new: Document, change: Change) -> int | None:
    """How far the lines that hold a span have moved, or None if they no longer read the same."""
    old = span.document
    start, end = old.line_start(span.start), old.line_end(span.end)
    if (shift := _shift(start - 1, end + 1, change)) is not None:
        return shift
    # A change is one stretch from the first difference to the last, so it can hold lines that nobody touched.
    lines = old.text[start:end]
    before = _places(lines, old, change.start, change.old_end)
    after = _places(lines, new, change.start, change.new_end)
    if start not in before or len(after) < len(before):
        return None
    return after[before.index(start)] - start


def _places(lines: str, document: Document, start: int, end: int) -> list[int]:
    """Where these whole lines stand, among the places that touch a stretch."""
    places = []
    at = max(start - len(lines), 0)
    while lines and (at := document.text.find(lines, at, end + len(lines))) >= 0:
        if document.line_start(at) == at and document.line_end(at + len(lines)) == at + len(lines):
            places.append(at)
        at = max(document.next_line(at), at + 1)
    return places
