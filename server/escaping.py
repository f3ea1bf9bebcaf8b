"""Make text from a plugin stay text: names and exception messages must not steer what displays them."""

from __future__ import annotations

import re

# Control characters, line separators, marks that reorder text, and surrogates, which no encoding can write.
_HIDDEN = re.compile("[\0-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
# GitHub's runner obeys `::name::` at the start of a line of any step's output, and `##[name]` anywhere in it.
_WORKFLOW_COMMAND = re.compile(r"^\s*:(?=:\S)|##(?=\[)")
_MARKUP = re.compile(r"[\\`*_\[\]()<>#!|~&$@]|:(?=//)|(?<=www)\.")


def plain(text: str) -> str:
    """One line that a terminal or a CI log shows as it is."""
    text = _HIDDEN.sub(lambda found: found[0].encode("unicode_escape").decode(), text)
    return _WORKFLOW_COMMAND.sub(r"\g<0>\\", text)


def markdown(text: str) -> str:
    """One line of Markdown that holds no link, image, tag or emphasis."""
    return _MARKUP.sub(r"\\\g<0>", plain(text))


def code_block(text: str, language: str = "") -> str:
    """A Markdown block that no line of the text can close."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{text}\n{fence}"
