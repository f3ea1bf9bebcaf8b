"""Whether a failure follows from something that the plugin lacked, judged by the names that lead from one to the other.

A plugin that reads `DEBUG` and later raises for a reason of its own must still hear of its error.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence

from ..analysis.files import Files
from ..analysis.python.line import Line
from .places import line_at
from .run import Frame, Lack

_ASSIGNED = re.compile(
    r"^([\w\s.,()*]+?)(?:\[.*?\])*\s*(?::[^=]+|[-+|])?=(?!=)|(\w+)\s*:=|\bas\s+(\w+)|\bfor\s(.+?)\sin\b"
)
_FILLED = re.compile(r"([\w.]+)\.(?:append|extend|add|update|setdefault|read)\(")
_GIVES_UP = re.compile(r"raise\b|(?:\w+\.)?_?(?:exit|quit)\(")
_CONDITIONS = ("if", "elif", "else", "while", "except", "match", "case", "for")
_ROUNDS = 4


def follows_from(frames: Sequence[Frame], lack: Lack, files: Files, *, raised: bool) -> bool:
    """`raised` is false for a hang or an exit, where any condition on the way may be the reason."""
    if not frames or not lack.frames:
        return False
    if list(lack.frames[: len(frames)]) == list(frames):
        return True
    pairs = enumerate(zip(frames, lack.frames, strict=False))
    shared = next((depth for depth, (one, other) in pairs if one != other), len(lack.frames) - 1)
    failing, asking = _lines(frames[shared:], files), _lines(lack.frames[shared:], files)
    if not failing:
        return False
    deliberate = not raised or is_deliberate(frames, files)
    # A slip is one whichever branch leads to it, but a fallback is tried only for want of something better.
    deciding = [header for line in failing for header in _conditions(line, fallbacks_only=not deliberate)]
    if frames[-1].function not in ("register", "<module>"):
        deciding += _early_returns(failing[-1], fallbacks_only=not deliberate)
    if _GIVES_UP.match(failing[-1].text) and not deciding:
        return False
    relevant = [*(failing if deliberate else _feeding(failing)), *deciding]
    names = _spread(asking, failing)
    return any(line in asking or line.words & names for line in relevant)


def is_deliberate(frames: Sequence[Frame], files: Files) -> bool:
    """Whether the last frame is the plugin's own way of giving up."""
    return any(_GIVES_UP.match(line.text) or "assert" in line.words for line in _lines(frames[-1:], files))


def _lines(frames: Iterable[Frame], files: Files) -> list[Line]:
    return [line for frame in frames if (line := line_at(frame, files))]


def _feeding(failing: list[Line]) -> Iterator[Line]:
    """The line that failed, and its callers for as long as their arguments can have reached it."""
    for line in reversed(failing):
        yield line
        if (function := line.outer_function) is None:
            return
        passed = set(function.words) - {"def", "None"}
        for _ in range(_ROUNDS):
            passed |= {name for each in function.block.lines if _uses(each, passed) for name in _assigned(each)}
        if not line.words & passed:
            return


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
