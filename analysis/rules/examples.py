"""Read the text in which examples are written. `Example` describes it."""

from __future__ import annotations

import re
from textwrap import dedent
from typing import NamedTuple

_HEADER = re.compile(r"^--- (\S+)( \(absent\))?\n", re.MULTILINE)
_MARK = re.compile(r"([ \t]*)#(?:(<)| *)(\^*) +([a-z][a-z0-9-]*)(?: \((error|warning|info)\))?(?:: (.*))?\n?")


class Mark(NamedTuple):
    """A comment such as `#  ^^^ rule (warning): words of the message`. The last two parts are optional."""

    file: str
    line: int
    start: int
    end: int
    rule: str
    severity: str | None
    words: str | None


def read_files(text: str) -> dict[str, str | None]:
    """Each file's text, marks included. None stands for a file that is absent."""
    first, *rest = _HEADER.split(dedent(text).strip("\n").rstrip(" ") + "\n")
    files: dict[str, str | None] = {"__init__.py": first} if first.strip() else {}
    for name, absent, content in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
        files[name] = None if absent else content
    return {name: text and text.rstrip("\n") + "\n" for name, text in files.items()}


def take_marks(file: str, text: str) -> tuple[str, list[Mark]]:
    """The text without its marks, and the marks."""
    lines: list[str] = []
    marks = []
    for line in re.findall(r".*\n|.+", text):
        found = _MARK.fullmatch(line)
        if found and (found[2] or found[3]):
            start = found.end(1) if found[2] else found.start(3)
            marks.append(Mark(file, max(len(lines) - 1, 0), start, found.end(3), found[4], found[5], found[6]))
        else:
            lines.append(line)
    return "".join(lines), marks
