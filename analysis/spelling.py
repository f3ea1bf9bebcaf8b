"""Guess which known name a wrong one was meant to be."""

from __future__ import annotations

from collections.abc import Iterable
from functools import lru_cache

_LONGEST = 200


def closest(word: str, choices: Iterable[str], cutoff: float = 0.6) -> str | None:
    """The choice most like `word`, regardless of case and of `-` or `_`, if it is at least `cutoff` alike."""
    return _closest(word, tuple(choices), cutoff) if len(word) <= _LONGEST else None


def did_you_mean(guess: str | None) -> str:
    """The end of a message."""
    return f". Did you mean '{guess}'?" if guess else ""


@lru_cache(maxsize=1024)
def _closest(word: str, choices: tuple[str, ...], cutoff: float) -> str | None:
    from difflib import get_close_matches

    by_plain = {_plain(choice): choice for choice in choices if choice != word}
    found = get_close_matches(_plain(word), by_plain, 1, cutoff)
    return by_plain[found[0]] if found else None


def _plain(word: str) -> str:
    return word.lower().replace("-", "_")
