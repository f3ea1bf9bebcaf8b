"""What running a function may change, read from its text."""

from __future__ import annotations

import re
from typing import NamedTuple

from ..python.block import Block, per_block
from ..python.line import Line
from ..python.source import Source

_GROWN = re.compile(r"(\.?)\b(\w+)(?:\.(?:append|add|extend|update|insert|setdefault)\(|\[[^=\n]*\]\s*=(?!=)|\s*[+|]=)")
_SET = re.compile(r"\.(\w+)\s*(?::[^=\n]*)?=(?!=)")
_CALLED = re.compile(r"\b(\w++)\(")


class Effects(NamedTuple):
    grown: frozenset[str]
    """The names and attributes of the containers that it adds to."""
    grown_attributes: frozenset[str]
    attributes: frozenset[str]
    """Those that it assigns."""
    globals: frozenset[str]
    called: frozenset[str]


@per_block
def effects_of(block: Block) -> Effects:
    text = "\n".join(line.code for line in block.lines if line.defines is None or not line.opens_suite)
    grown = _GROWN.findall(text)
    return Effects(
        frozenset(name for _, name in grown),
        frozenset(name for dot, name in grown if dot),
        frozenset(_SET.findall(text)),
        frozenset().union(*(line.words for line in block.lines if line.keyword in ("global", "nonlocal"))),
        frozenset(_CALLED.findall(text)),
    )


def definitions_in(source: Source) -> dict[str, list[Line]]:
    """The functions and methods that a call by each name may run. A class's name leads to its `__init__`."""
    if definitions_in not in source.memo:
        found = source.memo[definitions_in] = {}
        blocks = list(source.body)
        for block in blocks:
            line = block.line
            if line.keyword != "def":
                blocks += (*block.body, *block.clauses)
            elif name := line.parent.defines if line.parent and line.defines == "__init__" else line.defines:
                found.setdefault(name, []).append(line)
    return source.memo[definitions_in]
