"""A Python file that follows its edits: only the logical lines that changed are cut and parsed again."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from typing import Any

from ..text import Document, difference
from .block import Block, Builder, indent_width
from .line import Line
from .lines import cut
from .tables import Tables


class Source:
    def __init__(self, document: Document) -> None:
        self.document = Document(document.path, "")
        self.lines: list[Line] = []
        self.body: Sequence[Block] = ()
        """The top-level statements."""
        self.misshapen: tuple[Line, str] | None = None
        self.memo: dict[object, Any] = {}
        """For anything that depends on this file's text alone. Emptied by every edit."""
        self.unchecked: set[Line] = set()
        """The lines that `syntax.first_error` has not yet found sound."""
        self.revision = 0
        self.last_changed: list[Line] = []
        """The lines that the last revision removed, added or moved."""
        self.tables = Tables()
        self._starts: list[int] = []
        self._widths: list[int] = []
        self._reaches: dict[Line, int] = {}
        self._hits: dict[re.Pattern[str], list[int]] = {}
        self.update(document)

    def __repr__(self) -> str:
        return f"Source({str(self.path)!r})"

    @property
    def path(self) -> Path:
        return self.document.path

    @property
    def has_open_string(self) -> bool:
        """Whether triple quotes are left open, so that code and strings may have changed places."""
        return any('"""' in line.text or "'''" in line.text for line in self._reaches)

    def index(self, line: Line) -> int:
        hint = line.index_hint
        if hint >= len(self.lines) or self.lines[hint] is not line:
            hint = line.index_hint = self.lines.index(line)
        return hint

    def start(self, line: Line) -> int:
        return self._starts[self.index(line)]

    def line_at(self, offset: int) -> Line | None:
        """The logical line that holds an offset, or else the last one before it."""
        index = bisect_right(self._starts, offset)
        return self.lines[index - 1] if index else None

    def search(self, pattern: re.Pattern[str]) -> list[Line]:
        """The lines whose text matches. The answer is kept current through edits, so use only constant patterns."""
        if pattern not in self._hits:
            search = pattern.search
            self._hits[pattern] = [index for index, line in enumerate(self.lines) if search(line.text)]
        return [self.lines[index] for index in self._hits[pattern]]

    def update(self, document: Document) -> None:
        old, self.document = self.document, document
        self.memo = {}
        if old.text == document.text and type(old) is type(document):
            return
        text, starts = document.text, self._starts
        change = difference(old.text, text)
        shift = change.new_end - change.old_end

        first = max(bisect_left(starts, change.start) - 1, 0)
        for line, reach in self._reaches.items():
            if self.start(line) + reach >= change.start:
                first = min(first, self.index(line))
        resume = starts[first - 1] + len(self.lines[first - 1].text) if first else 0

        # Cut until a line starts where an old one did, past the change. From there on the cuts are the old ones.
        last, cuts = len(starts), []
        for found in cut(text, resume):
            if found.start - len(found.indentation) > change.new_end:
                index = bisect_left(starts, found.start - shift)
                same_start = index < len(starts) and starts[index] == found.start - shift
                if same_start and self.lines[index].indentation == found.indentation:
                    last = index
                    break
            cuts.append(found)

        replaced = self.lines[first:last]
        spare: dict[tuple[str, str], list[Line]] = {}
        for line in reversed(replaced):
            spare.setdefault((line.indentation, line.text), []).append(line)
            self._reaches.pop(line, None)
        fresh = []
        for index, (start, end, indentation, reach) in enumerate(cuts, first):
            if spare and (same := spare.get((indentation, text[start:end]))):
                line = same.pop()
                line.started = None
            else:
                line = Line(self, text[start:end], indentation, index)
                self.unchecked.add(line)
            if reach:
                self._reaches[line] = reach - start
            fresh.append(line)
        for line in chain.from_iterable(spare.values()):
            self.unchecked.discard(line)
            line.retire()

        self.revision += 1
        self.last_changed = _without_common_ends(replaced, fresh) if self.revision > 1 else []
        self.lines[first:last] = fresh
        self._widths[first:last] = [indent_width(found.indentation) for found in cuts]
        starts[first:] = [found.start for found in cuts] + [start + shift for start in starts[last:]]
        moved = len(fresh) - len(replaced)
        for pattern, hits in self._hits.items():
            later = [index + moved for index in hits[bisect_left(hits, last) :]]
            new = [index for index, line in enumerate(fresh, first) if pattern.search(line.text)]
            hits[bisect_left(hits, first) :] = new + later
        builder = Builder(self.lines, self._widths, range(first, first + len(fresh)))
        self.body, _, self.misshapen = builder.suite(0, None, 0)


def _without_common_ends(old: list[Line], new: list[Line]) -> list[Line]:
    for _ in range(2):
        same = next((index for index, pair in enumerate(zip(old, new, strict=False)) if pair[0] is not pair[1]), None)
        same = min(len(old), len(new)) if same is None else same
        old, new = old[same:][::-1], new[same:][::-1]
    return old + new
