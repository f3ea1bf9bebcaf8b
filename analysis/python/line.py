"""A logical line: the unit that libcst parses, and that survives edits elsewhere in its file."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

import libcst as cst

from ..text import Span
from .fragments import Fragment, parse
from .lines import STRINGS_AND_COMMENTS
from .nodes import walk
from .tables import Table

if TYPE_CHECKING:
    from .block import Block
    from .source import Source

Node = TypeVar("Node", bound=cst.CSTNode)

_KEYWORD = re.compile(
    r"@|(?:async\s+)?(def|for|with)\b"
    r"|(class|if|elif|else|while|try|except|finally|return|raise|import|from|global|nonlocal)\b"
    r"|(match|case)\b(?!\s*(?:[=,:]|\.\w))(?=.*:)",
    re.DOTALL,
)
_DEFINED = re.compile(r"(?:async\s+)?(?:def|class)\s+(\w+)")
_WORD = re.compile(r"[^\W\d]\w*")
_F_STRING = re.compile(r'[fF][rR]?""')
HEADERS = frozenset(
    ("def", "class", "if", "elif", "else", "for", "while", "try", "except", "finally", "with", "match", "case")
)

# What must stand before and after a clause for it to be a statement, and where the clause then is in the tree.
_SURROUNDINGS: dict[str, tuple[str, str, Any]] = {
    "@": ("", "\ndef _(): pass", lambda statement: statement.decorators[0]),
    "elif": ("if _: pass\n", "", lambda statement: statement.orelse),
    "else": ("if _: pass\n", "", lambda statement: statement.orelse),
    "try": ("", "\nfinally: pass", lambda statement: statement),
    "except": ("try: pass\n", "", lambda statement: statement.handlers[0]),
    "finally": ("try: pass\n", "", lambda statement: statement.finalbody),
    "match": ("", "\n case _: pass", lambda statement: statement),
    "case": ("match _:\n ", "", lambda statement: statement.cases[0]),
}


class Line:
    """A simple statement, a decorator, or the header of a clause. Its `Block` has the lines indented under it."""

    parent: Line | None = None
    """The header that this line is indented under."""
    block: Block
    """The block that this line heads or decorates."""
    is_retired = False
    """Whether an edit has removed it."""
    started: tuple[Block, int] | None = None
    """The statement that began with this line in the last build of the tree, and its depth."""

    def __init__(self, source: Source, text: str, indentation: str, index: int) -> None:
        self.source = source
        self.text = text
        """From the first token to the last, without a final comment."""
        self.indentation = indentation
        self.index_hint = index
        self._is_edited = source.revision > 0
        found = _KEYWORD.match(text)
        self.keyword: str = found[found.lastindex or 0] if found else ""
        """The word that starts a clause, `return`, `raise`, `import`, `from`, `global`, `nonlocal`, `@` or nothing."""
        if self.keyword in ("match", "case") and not (self.opens_suite or self._parse(self.keyword)):
            self.keyword = ""

    def __repr__(self) -> str:
        return f"Line({self.text[:40]!r})"

    @property
    def opens_suite(self) -> bool:
        return self.text.rstrip().endswith(":")

    @property
    def span(self) -> Span:
        start = self.source.start(self)
        return Span(self.source.document, start, start + len(self.text.rstrip()))

    @cached_property
    def memo(self) -> dict[object, Any]:
        """For anything that depends on this line's text alone."""
        return {}

    @cached_property
    def defines(self) -> str | None:
        """The name after `def` or `class`, known without parsing."""
        found = _DEFINED.match(self.text)
        return found[1] if found else None

    @cached_property
    def code(self) -> str:
        """The text with its strings emptied and its comments gone, for searches that must not parse."""
        return STRINGS_AND_COMMENTS.sub(lambda found: "" if found[0][0] == "#" else '""', self.text)

    @cached_property
    def is_docstring(self) -> bool:
        """Whether it is one plain string and nothing else, wherever it stands."""
        return self.text[0] in "\"'" and self.code.rstrip() == '""'

    @cached_property
    def words(self) -> frozenset[str]:
        """The names and keywords outside strings. A line with an f-string gives the words in its strings too."""
        return frozenset(_WORD.findall(self.text if _F_STRING.search(self.code) else self.code))

    def surrounded(self, keyword: str) -> tuple[str, str]:
        """What must be written before and after the text to make it a whole statement."""
        before, after, _ = _SURROUNDINGS.get(keyword, ("", "", None))
        body = " pass" if keyword in HEADERS and keyword != "match" and self.opens_suite else ""
        return before, f"{body}{after}\n"

    def _parse(self, keyword: str) -> Fragment | None:
        before, after = self.surrounded(keyword)
        # Rows pay only when they are used again, and most statements are never typed in.
        table = self.source.tables.parse(before, self.text, after) if self._is_edited else None
        return table or parse(before, self.text, after)

    def retire(self) -> None:
        self.is_retired = True
        if isinstance(table := self.__dict__.get("_fragment"), Table):
            self.source.tables.recycle(table.rows)

    @cached_property
    def _fragment(self) -> Fragment | None:
        return self._parse(self.keyword)

    @cached_property
    def node(self) -> cst.CSTNode | None:
        """None when libcst cannot read the line. A header's node has a stand-in for its indented body."""
        if self._fragment is None:
            return None
        statement = self._fragment.statement
        return _SURROUNDINGS[self.keyword][2](statement) if self.keyword in _SURROUNDINGS else statement

    @cached_property
    def statements(self) -> Sequence[cst.BaseSmallStatement]:
        """The simple statements on this line, those after a header's colon included."""
        if isinstance(self.node, cst.SimpleStatementLine):
            return self.node.body
        suite = getattr(self.node, "body", None)
        return suite.body if isinstance(suite, cst.SimpleStatementSuite) and not self.opens_suite else ()

    def find(self, kind: type[Node]) -> list[Node]:
        """Every node of one type on this line, outermost first."""
        if kind not in self.memo:
            self.memo[kind] = [node for node in walk(self.node) if isinstance(node, kind)] if self.node else []
        return self.memo[kind]

    def span_of(self, node: cst.CSTNode) -> Span:
        """A node's span, without the parentheses around it."""
        assert self._fragment is not None
        start = self.source.start(self)
        # libcst's positions cost three parses, which a long table would pay on each key. Most names occur only once.
        if isinstance(node, cst.SimpleString | cst.Name) and self.text.count(node.value) == 1:
            first = self.text.index(node.value)
            last = first + len(node.value)
        else:
            first, last = self._fragment.offsets(node)
        return Span(self.source.document, start + max(first, 0), start + min(last, len(self.text)))

    def ancestors(self) -> Iterator[Line]:
        """The headers that this line stands under, innermost first."""
        line = self.parent
        while line:
            yield line
            line = line.parent

    @property
    def outer_function(self) -> Line | None:
        """The nearest `def` that this line stands under."""
        return next((header for header in self.ancestors() if header.keyword == "def"), None)

    @property
    def function(self) -> Line | None:
        """The `def` that this line is, or else stands under."""
        return self if self.keyword == "def" else self.outer_function


class Site(NamedTuple):
    """A place in the code. Its span costs more than a parse, so ask for it only to report something."""

    line: Line
    node: cst.CSTNode | None = None

    @property
    def span(self) -> Span:
        return self.line.span if self.node is None else self.line.span_of(self.node)


def dotted_name(node: cst.CSTNode | None) -> str:
    """The text of `a.b.c`, or nothing for any other expression."""
    if isinstance(node, cst.Attribute):
        owner = dotted_name(node.value)
        return owner and f"{owner}.{node.attr.value}"
    return node.value if isinstance(node, cst.Name) else ""
