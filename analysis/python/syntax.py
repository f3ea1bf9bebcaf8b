"""Find a file's first syntax error without giving libcst every line."""

from __future__ import annotations

import symtable
import warnings
from ast import PyCF_ONLY_AST
from typing import NamedTuple

from ..text import Unreadable
from .line import Line
from .source import Source

_MANY_LINES = 30


class SyntaxFault(NamedTuple):
    line: Line
    reason: str


def first_error(source: Source) -> SyntaxFault | None:
    """A line is at fault only when this Python and libcst both refuse it: libcst knows newer syntax, and is slower."""
    if first_error not in source.memo:
        source.memo[first_error] = _search(source)
    return source.memo[first_error]


def hides_names(source: Source) -> bool:
    """Whether the file is broken in a way that may reach beyond the body of one function."""
    if isinstance(source.document, Unreadable):
        return True
    error = first_error(source)
    return error is not None and (
        source.misshapen is not None or source.has_open_string or error.line.outer_function is None
    )


def _search(source: Source) -> SyntaxFault | None:
    faults = [SyntaxFault(*source.misshapen)] if source.misshapen else []
    if source.unchecked:
        with warnings.catch_warnings(action="ignore"):
            if len(source.unchecked) > _MANY_LINES and not faults and _compiles(source.document.text):
                source.unchecked.clear()
            for line in sorted(source.unchecked, key=source.index):
                if reason := _refusal(line):
                    faults.insert(0, SyntaxFault(line, reason))
                    break
                source.unchecked.remove(line)
    return min(faults, key=lambda fault: source.index(fault.line), default=None)


def _compiles(text: str) -> bool:
    try:
        symtable.symtable(text, "", "exec")  # The quickest way to run Python's parser and keep nothing.
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False
    return True


def _refusal(line: Line) -> str | None:
    before, after = line.surrounded(line.keyword)
    try:
        compile(before + line.text + after, "", "exec", PyCF_ONLY_AST)
    except (SyntaxError, ValueError) as error:
        if line.node is None:
            return (error.msg if isinstance(error, SyntaxError) else str(error)).partition(" (detected at")[0]
    except (RecursionError, MemoryError):
        pass
    return None
