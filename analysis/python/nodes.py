"""Go through a libcst tree, quickly."""

from __future__ import annotations

import re
from collections.abc import Iterator

import libcst as cst


def walk(node: cst.CSTNode) -> Iterator[cst.CSTNode]:
    """A node and those under it, outermost first, without punctuation and whitespace."""
    pending = [node]
    while pending:
        node = pending.pop()
        yield node
        pending += reversed(children(node))


_LAYOUT = re.compile(r"whitespace|[lr]par$|[lr]brac|comma|dot$|colon|equal|semicolon|lines|header|footer")
_fields: dict[type, list[str]] = {}


def children(node: cst.CSTNode) -> list[cst.CSTNode]:
    # libcst's own `children` rebuilds the node, which costs ten times as much.
    if (names := _fields.get(type(node))) is None:
        names = _fields[type(node)] = [name for name in node.__dataclass_fields__ if not _LAYOUT.search(name)]
    found = []
    for name in names:
        child = getattr(node, name, None)
        if isinstance(child, tuple | list):
            found += [item for item in child if hasattr(item, "_codegen")]
        elif hasattr(child, "_codegen"):
            found.append(child)
    return found
