"""Hold back what is said about a name that is still being typed, since `pre_llm` is on its way to `pre_llm_call`."""

from __future__ import annotations

import asyncio
import re
from collections.abc import Callable
from pathlib import Path

from ...analysis.findings import Finding
from ...analysis.ide.completion import complete
from ...analysis.text import Document, difference
from .plugins import OpenPlugin

PAUSE_SECONDS = 1.0
_NAME = re.compile(r"[\w./-]*")
_MOST_KEYS = 4
"""A client may gather a few keys into one change. Anything longer was pasted or completed, and is meant as it is."""


class UnfinishedName:
    def __init__(self, show_again: Callable[[Path], object]) -> None:
        self._show_again = show_again
        self._cursor: tuple[Path, int] | None = None
        self._pause: asyncio.TimerHandle | None = None
        self._held: set[Path] = set()
        """The roots of the plugins that have had a finding held back since the last pause."""

    def note_change(self, before: Document, after: Document) -> None:
        start, old_end, new_end = difference(before.text, after.text)
        is_typed = start == old_end and 0 < new_end - start <= _MOST_KEYS
        is_pair = after.text[start:new_end] in ('""', "''")
        self._cursor = (after.path, new_end - is_pair) if is_typed else None
        if self._pause:
            self._pause.cancel()
        self._pause = asyncio.get_running_loop().call_later(PAUSE_SECONDS, self._finish)

    def shown(self, plugin: OpenPlugin) -> list[Finding]:
        findings = plugin.findings
        kept = [found for found in findings if not self._is_premature(found, plugin)]
        if len(kept) < len(findings):
            self._held.add(plugin.root)
        return kept

    def _finish(self) -> None:
        self._cursor = None
        while self._held:
            self._show_again(self._held.pop())

    def _is_premature(self, finding: Finding, plugin: OpenPlugin) -> bool:
        """Whether it marks just the word before the cursor, and completion offers only longer words for that."""
        span = finding.span
        if not (self._cursor and plugin.analysis and self._cursor[0] == span.path and finding.source == "static"):
            return False
        offset = self._cursor[1]
        word = span.document.text[span.start : offset].lstrip("\"'") if span.start <= offset <= span.end else None
        if word is None or word != span.text.strip("\"'") or not _NAME.fullmatch(word):
            return False
        found = complete(plugin.analysis, span.document, offset)
        offered = [suggestion.word.text for suggestion in found.suggestions] if found else []
        return word not in offered and any(text.startswith(word) for text in offered)
