"""Apply every fix that a plugin's findings offer, over and over until none is left. Nothing is written to disk."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from .files import Files
from .findings import Finding, Fix
from .text import Document, Edit, Span, Unreadable, apply_edits, difference

MAX_ROUNDS = 100


class Rewrite(NamedTuple):
    original: Document
    """The file before any fix. For one that a fix creates, `exists` is false."""
    text: str

    @property
    def edit(self) -> Edit:
        """The whole rewrite as one edit, which leaves out the lines at both ends that stay as they are."""
        start, old_end, new_end = difference(self.original.text, self.text)
        # Whole lines, so that the edit never starts or ends between a carriage return and its line feed.
        start = self.original.text.rfind("\n", 0, start) + 1
        rest = self.original.next_line(old_end) - old_end
        return Edit(Span(self.original, start, old_end + rest), self.text[start : new_end + rest])


class Fixed(NamedTuple):
    rewrites: list[Rewrite]
    titles: list[str]
    """Of the fixes that were applied, in order."""


def preferred_fix(finding: Finding, *, unsafe: bool) -> Fix | None:
    """The fix to apply without asking."""
    safe = next((fix for fix in finding.fixes if fix.safe), None)
    return safe or (finding.fixes[0] if unsafe and finding.fixes else None)


def fix_all(files: Files, check: Callable[[Files], Iterable[Finding]], *, unsafe: bool = False) -> Fixed:
    """`check` gives the plugin's findings in the files that it is handed. `files` itself is left as it is."""
    draft = files.snapshot()
    originals: dict[Path, Document] = {}
    titles: list[str] = []
    texts: dict[Path, str] = {}
    seen: list[dict[Path, str]] = []
    # Fixes that undo one another would come back to an earlier state.
    while texts not in seen and len(seen) < MAX_ROUNDS:
        seen.append(dict(texts))
        fixes = list(_independent(_offered(check(draft), draft, unsafe)))
        titles += [fix.title for fix in fixes]
        for document, text in apply_edits(edit for fix in fixes for edit in fix.edits).items():
            originals.setdefault(document.path, document)
            texts[document.path] = draft.open(document.path, text).text
    rewrites = [Rewrite(originals[path], text) for path, text in sorted(texts.items())]
    rewrites = [rewrite for rewrite in rewrites if rewrite.text != rewrite.original.text or not rewrite.original.exists]
    return Fixed(rewrites, titles if rewrites else [])


def _offered(findings: Iterable[Finding], files: Files, unsafe: bool) -> list[Fix]:
    """Safe fixes go first and alone: they often clear the finding that an unsafe one would have answered."""
    fixes = [
        fix
        for finding in findings
        if (fix := preferred_fix(finding, unsafe=unsafe)) and all(_can_edit(edit, files) for edit in fix.edits)
    ]
    return [fix for fix in fixes if fix.safe] or fixes


def _can_edit(edit: Edit, files: Files) -> bool:
    document = edit.span.document
    return not isinstance(document, Unreadable) and (document.exists or files.document(document.path) is None)


def _independent(fixes: Iterable[Fix]) -> Iterator[Fix]:
    """Leave out each fix that overlaps or touches an earlier one. The next round writes it anew, if it is needed."""
    taken: list[Span] = []
    for fix in fixes:
        spans = [edit.span for edit in fix.edits]
        if not any(a.start <= b.end and b.start <= a.end and a.path == b.path for a in spans for b in taken):
            taken += spans
            yield fix
