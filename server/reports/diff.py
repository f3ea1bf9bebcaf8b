"""Fixes as a patch."""

from __future__ import annotations

import re
from collections.abc import Iterator
from difflib import unified_diff

from ..escaping import plain
from ..results import shown
from ..writing import FileChange
from .style import Style

_LINE = re.compile(r".*\n|.+")
_ROLES = {"+": "good", "-": "bad", "@": "frame"}


def render(change: FileChange, style: Style) -> Iterator[str]:
    """Lines without their line feeds."""
    name = plain(shown(change.path)).lstrip("/")
    yield style("bold", "--- /dev/null" if change.old is None else f"--- a/{name}")
    yield style("bold", f"+++ b/{name}")
    mark = "\ufeff" if change.encoding == "utf-8-sig" else ""
    old, new = (_LINE.findall(mark + text) for text in (change.old or "", change.new))
    for line in list(unified_diff(old, new))[2:]:
        text = line.removesuffix("\n").removesuffix("\r")
        safe = "\t".join(map(plain, text.split("\t")))
        yield (style(_ROLES[line[0]], safe) if line[0] in _ROLES else safe) + line[len(text) :].removesuffix("\n")
        if not line.endswith("\n"):
            yield "\\ No newline at end of file"
