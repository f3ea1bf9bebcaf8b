"""Which lines of a function one value has a say in, judged by their words alone."""

from __future__ import annotations

import re

from ..python.line import Line

_NAME = re.compile(r"[^\W\d]\w*")
_CHANGED = re.compile(
    r"^([\w\s,*()]+?)\s*(?::[^=]*)?[-+|]?=(?!=)(?<!\w\()|\bfor\b([\w\s,*()]+?)\bin\b|(\w+)\s*:="
    r"|^(\w+)(?:\[|\.(?:append|extend|add|update|insert)\()"
)
_LEAVES = frozenset(("return", "continue"))


def unswayed(start: Line, name: str | None = None) -> list[Line]:
    """The lines of a function that do the same whatever the value that `start` reads, or whatever parameter `name` is.

    It errs towards too few.
    """
    header = start.function
    names, swayed, free = {name}, set[Line](), []
    for block in header.block.own_blocks() if header else ():
        line = block.line
        if line is start or line in swayed or line.parent in swayed or not line.words.isdisjoint(names):
            swayed.update([line, *(clause.line for clause in block.clauses)])
            names.update(_NAME.findall(" ".join(map("".join, _CHANGED.findall(line.code)))))
            if not line.words.isdisjoint(_LEAVES):
                break  # It decides whether the rest is reached.
        else:
            free.append(line)
    return free
