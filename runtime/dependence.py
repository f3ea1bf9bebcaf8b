"""Whether a failure follows from something that the plugin lacked, judged by the names that lead from one to the other.

A plugin that reads `DEBUG` and later raises for a reason of its own must still hear of its error.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

import libcst as cst

from ..analysis.files import Files
from ..analysis.python.line import Line
from .places import end_of, line_at
from .run import Frame, Lack, Raised, Want

_ASSIGNED = re.compile(
    r"^([\w\s.,()*]+?)(?:\[.*\])?\s*(?::[^=]+|[-+|])?=(?!=)|(\w+)\s*:=|\bas\s+(\w+)|\bfor\s(.+?)\sin\b"
)
_FILLED = re.compile(r"([\w.]+)\.(?:append|extend|add|update|setdefault|read)\(")
_GIVES_UP = re.compile(r"raise\b|(?:\w+\.)?_?(?:exit|quit)\(")
_CONDITIONS = ("if", "elif", "else", "while", "except", "match", "case", "for")
_CHOICES = (cst.BooleanOperation, cst.IfExp)
_OPERATIONS = (cst.Call, cst.Subscript, cst.BinaryOperation)
_STORED = re.compile(r"[ \t]*[-+*/|]?=(?!=)")
_ROUNDS = 4


def follows_from(frames: Sequence[Frame], lack: Lack, files: Files, error: Raised | None) -> bool:
    """There is no `error` for a hang or an exit, where any condition on the way may be the reason."""
    if not frames or not lack.frames:
        return False
    deliberate = error is None or is_deliberate(frames, files)
    if lack.want is Want.OPTION and not is_deliberate(frames, files):
        # A plugin may turn its own default down, but should not trip over it.
        return False
    # A None may have come from anywhere in the statement.
    part = None if deliberate or (error and "None" in error.message) else _failing_part(frames, lack, files)
    if not part and list(lack.frames[: len(frames)]) == list(frames):
        return True
    pairs = enumerate(zip(frames, lack.frames, strict=False))
    shared = next((depth for depth, (one, other) in pairs if one != other), min(len(frames), len(lack.frames)) - 1)
    failing, asking = _lines(frames[shared:], files), _lines(lack.frames[shared:], files)
    if not failing:
        return False
    # A slip is one whichever branch leads to it, but a fallback is tried only for want of something better.
    deciding = [header for line in failing for header in _conditions(line, fallbacks_only=not deliberate)]
    if frames[-1].function not in ("register", "<module>"):
        deciding += _early_returns(failing[-1], fallbacks_only=not deliberate)
    if _GIVES_UP.match(failing[-1].text) and not deciding:
        return False
    names = _spread(asking, failing)
    words = (part or failing[-1]).words
    relevant = [*(failing[:-1] if deliberate else _callers(failing, words)), *deciding]
    if words & names or (not part and failing[-1] in asking):
        return True
    return any(line in asking or line.words & names for line in relevant)


def is_deliberate(frames: Sequence[Frame], files: Files) -> bool:
    """Whether the last frame is the plugin's own way of giving up."""
    return any(_GIVES_UP.match(line.text) or line.words & {"assert", "raise"} for line in _lines(frames[-1:], files))


def _lines(frames: Iterable[Frame], files: Files) -> list[Line]:
    return [line for frame in frames if (line := line_at(frame, files))]


def _failing_part(frames: Sequence[Frame], lack: Lack, files: Files) -> Line | None:
    """The operation that raised, if the rest of its statement has no say in it and the lack was met elsewhere."""
    line, end = line_at(frames[-1], files), end_of(frames[-1], files)
    if line is None or line in _lines(frames[:-1], files):
        return None
    # An operation ends where its last operand does, so the widest that ends here holds the one that raised.
    spans = (line.span_of(node) for kind in _OPERATIONS for node in line.find(kind))
    span = min((span for span in spans if span.end == end), key=lambda span: span.start, default=None)
    if span is None or _STORED.match(span.document.text, span.end):
        return None
    choices = (line.span_of(node) for kind in _CHOICES for node in line.find(kind))
    if any(choice.start <= span.start and span.end <= choice.end for choice in choices):
        return None
    asked = (end_of(frame, files) for frame in lack.frames if line_at(frame, files) is line)
    if any(at is None or span.start < at <= span.end for at in asked):
        return None
    return Line(line.source, span.text, "", 0)


def _callers(failing: list[Line], words: frozenset[str]) -> Iterator[Line]:
    """The callers of the line that failed with these words, for as long as their arguments can have reached it."""
    for line, caller in pairwise(reversed(failing)):
        if (function := line.outer_function) is None:
            return
        passed = set(function.words) - {"def", "None"}
        for _ in range(_ROUNDS):
            passed |= {name for each in function.block.lines if _uses(each, passed) for name in _assigned(each)}
        if not words & passed:
            return
        yield caller
        words = caller.words


def _uses(line: Line, names: set[str], asking: Sequence[Line] = ()) -> bool:
    """Whether a line, or the condition that it stands under, has one of the names or is one of those that asked."""
    return any(each in asking or each.words & names for each in (line, line.parent) if each and each.keyword != "def")


def _conditions(line: Line, *, fallbacks_only: bool = False) -> Iterator[Line]:
    """The headers that decide whether a line runs. For an `except`, what its `try` attempts decides."""
    for header in (line, *line.ancestors()):
        if header.keyword in (("except",) if fallbacks_only else _CONDITIONS):
            yield header
            statement = _statement(header)
            yield from statement if header.keyword == "except" else (each for each in statement if each.opens_suite)


def _statement(header: Line) -> Sequence[Line]:
    """The lines of the compound statement of which a header starts one clause, up to that header."""
    siblings = header.parent.block.body if header.parent else header.source.body
    block = next((block for block in siblings if header.block is block or header.block in block.clauses), header.block)
    return block.lines[: block.lines.index(header)]


def _early_returns(line: Line, *, fallbacks_only: bool) -> Iterator[Line]:
    """The conditions under which a helper would have returned before this line."""
    lines = function.block.lines if (function := line.outer_function) else [line]
    for earlier in lines[: lines.index(line)]:
        if "return" in earlier.words and not (fallbacks_only and earlier.code.strip().endswith("return")):
            yield from _conditions(earlier)


def _spread(asking: list[Line], failing: list[Line]) -> set[str]:
    """The names that hold what was asked for, or anything made from it."""
    attempts = [header.block for line in asking if (header := line.parent) and header.keyword == "try"]
    seeds = [*asking, *(line for block in attempts for line in block.lines)]
    names = {name for line in seeds for name in _assigned(line)}
    nearby = []
    for line in {*asking, *failing}:
        nearby += function.block.lines if (function := line.outer_function) else []
    for source in {line.source for line in (*asking, *failing)}:
        nearby += [line for block in source.body if block.line.keyword not in ("def", "class") for line in block.lines]
    for _ in range(_ROUNDS):
        for line in nearby:
            if _uses(line, names, asking):
                names |= _assigned(line)
    return names


def _assigned(line: Line) -> set[str]:
    targets = [*(_ASSIGNED.findall(line.code[:500]) if line.keyword != "def" else ()), _FILLED.findall(line.code[:500])]
    # In `f(a=1)` nothing is assigned.
    texts = [text for groups in targets for text in groups if text.count("(") == text.count(")")]
    return {name for text in texts for name in re.findall(r"\w+", text)} - {"self", "cls", "ctx", "os"}
