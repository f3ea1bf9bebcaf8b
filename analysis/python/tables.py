"""Parse a long statement row by row, so that a key typed in a table of schemas costs libcst one row."""

from __future__ import annotations

import re
from collections.abc import Sequence

import libcst as cst

from .fragments import MAX_TOKENS, Fragment, is_too_much, parse
from .lines import STRINGS_AND_COMMENTS
from .nodes import walk

MIN_ROW = 40
MAX_ROW = 1000
"""In characters. A longer bracket is a table in its turn."""

_NEXT_BRACKET = re.compile(rf"""(?:[^"'#()\[\]{{}}]++|{STRINGS_AND_COMMENTS.pattern}|["'])*+(.?)""", re.DOTALL)
_BEFORE_ROW_BACKWARDS = re.compile(r"([\w.]*+)\s*+(?:[(\[{,:]|=(?![=!<>:])|[^\r\n#]*+#)")
_AFTER_ROW = re.compile(r"\s*+[,)\]}#]")


class Table(Fragment):
    """It has the tree that libcst gives for the whole statement."""

    def __init__(self, module: cst.Module, text: str, skipped: int, rows: Sequence[tuple[int, Fragment]]) -> None:
        super().__init__(module, text, skipped)
        self.rows = rows

    def offsets(self, node: cst.CSTNode) -> tuple[int, int]:
        for start, row in self.rows:
            if node in row.nodes:
                first, last = row.offsets(node)
                return start + first, start + last
        return super().offsets(node)


class Tables:
    """Keeps the rows of the table that an edit replaced last, for its next version to take over."""

    def __init__(self) -> None:
        self._spare: dict[str, list[Fragment]] = {}

    def recycle(self, rows: Sequence[tuple[int, Fragment]]) -> None:
        """A node has one place, so these must be in no statement of the file."""
        self._spare = {}
        for _, row in rows:
            self._spare.setdefault(row.text, []).append(row)

    def parse(self, before: str, text: str, after: str) -> Table | None:
        """None where the statement has to be parsed whole, which also settles whether it is sound."""
        if len(text) <= MAX_ROW or (len(text) > MAX_TOKENS and is_too_much(text)):
            return None
        rows, values, outline, offset = [], {}, "", 0
        for start, end in _rows(text):
            spare = self._spare.get(text[start:end])
            row = spare.pop() if spare else parse("", text[start:end], "")
            if row and (value := _expression(row)):
                name = f"_row_{start}_{end}_"
                values[name] = value
                rows.append((start, row))
                outline += text[offset:start] + name
                offset = end
        parsed = parse(before, outline + text[offset:], after) if rows else None
        if parsed and _graft(parsed.statement, values):
            return Table(parsed.module, before + text + after, len(before), rows)
        self.recycle(rows)
        return None


def _expression(row: Fragment) -> cst.BaseExpression | None:
    first = row.statement.body[0] if isinstance(row.statement, cst.SimpleStatementLine) else None
    return first.value if isinstance(first, cst.Expr) else None


def _rows(text: str) -> list[tuple[int, int]]:
    """The largest short brackets that seem to be a whole element or argument, each with the name that it calls."""
    rows: list[tuple[int, int]] = []
    opened: list[int] = []
    backwards = text[::-1]
    for found in _NEXT_BRACKET.finditer(text):
        if found[1] in ("(", "[", "{"):
            opened.append(found.start(1))
        elif found[1] and opened:
            start, end = opened.pop(), found.end()
            fits = opened and MIN_ROW <= end - start <= MAX_ROW and _AFTER_ROW.match(text, end)
            if fits and (ahead := _BEFORE_ROW_BACKWARDS.match(backwards, len(text) - start)):
                while rows and rows[-1][0] > start:
                    rows.pop()
                rows.append((start - len(ahead[1]), end))
    return rows


def _graft(outline: cst.CSTNode, values: dict[str, cst.BaseExpression]) -> bool:
    """Put each row in the place of its name. False unless all stand where any expression would mean the same."""
    for node in list(walk(outline)):
        if type(node) is cst.Element or type(node) is cst.DictElement or type(node) is cst.Arg:
            name = node.value
            if type(name) is cst.Name and not name.lpar and name.value in values:
                # Nothing else has seen these nodes yet, and `with_changes` would copy the outline for each row.
                object.__setattr__(node, "value", values.pop(name.value))
    return not values
