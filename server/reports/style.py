"""Colour, width and wording for what people read in a terminal."""

from __future__ import annotations

import os
import unicodedata
from typing import TextIO

_CODES = {"bold": "1", "error": "1;31", "good": "32", "warning": "1;33", "frame": "34", "info": "1;36", "bad": "31"}


class Style:
    def __init__(self, coloured: bool = False) -> None:
        self.coloured = coloured

    @classmethod
    def of(cls, stream: TextIO) -> Style:
        return cls(not os.environ.get("NO_COLOR") and (bool(os.environ.get("FORCE_COLOR")) or is_terminal(stream)))

    def __call__(self, role: str, text: str) -> str:
        return f"\x1b[{_CODES[role]}m{text}\x1b[0m" if self.coloured and text else text


PLAIN = Style()


def is_terminal(stream: TextIO) -> bool:
    return stream.isatty() and os.environ.get("TERM") != "dumb"


def width(text: str) -> int:
    """How many cells of a terminal a text takes."""
    return len(text) if text.isascii() else sum(map(_cells, text))


def _cells(character: str) -> int:
    if unicodedata.category(character) in ("Mn", "Me", "Cf"):
        return 0
    return 2 if unicodedata.east_asian_width(character) in ("W", "F") else 1


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number} {noun if number == 1 else plural or noun + 's'}"
