"""`# hermes-plugin-lsp: ignore[rule, ...]`, at the end of a line or alone above it.

In Python a comment above a statement, or on its first or last line, covers the whole statement.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache

from .files import Files
from .findings import Finding, Fix
from .folders import MANIFEST_NAMES
from .manifest import read_manifest
from .python.line import Line
from .python.lines import STRINGS_AND_COMMENTS
from .text import Document, Edit, Span, Unreadable, apply_edits, insert

_COMMENT = re.compile(r"#[ \t]*hermes-plugin-lsp:[ \t]*ignore\[([^\]\r\n]*)\]")
_COMMENTED_SUFFIXES = (".py", ".yaml", ".yml", ".toml", ".cfg")


def is_suppressed(finding: Finding, files: Files) -> bool:
    comments = _comments(finding.span, files) if _has_comments(finding.span.document) else ()
    return any(finding.rule in found[1].replace(",", " ").split() for found in comments)


@lru_cache(maxsize=8)
def _has_comments(document: Document) -> bool:
    return "hermes-plugin-lsp:" in document.text


def suppression_fix(finding: Finding, files: Files) -> Fix | None:
    """None where no comment can be written, as in a JSON file or in the middle of a YAML string."""
    document = finding.span.document
    if document.path.suffix not in _COMMENTED_SUFFIXES or isinstance(document, Unreadable) or not document.exists:
        return None
    edit = next((edit for edit in _candidates(finding, files) if _keeps_meaning(edit)), None)
    return Fix(f"Ignore '{finding.rule}' here", [edit]) if edit else None


def _candidates(finding: Finding, files: Files) -> Iterator[Edit]:
    document, offset, _ = finding.span
    if existing := next(_comments(finding.span, files), None):
        yield insert(document, existing.end(1), f", {finding.rule}" if existing[1].strip() else finding.rule)
    comment = f"# hermes-plugin-lsp: ignore[{finding.rule}]"
    statement = _statement(finding.span, files)
    end = document.line_end(offset)
    written = document.text[document.line_start(offset) : end]
    if document.path.suffix != ".cfg" and not written.endswith("\\") and not _in_string(statement, end):
        yield insert(document, end, f"  {comment}" if written.strip() else comment)
    start = document.line_start(statement.span.start if statement else offset)
    first = document.text[start : document.line_end(start)]
    yield insert(document, start, f"{first[: len(first) - len(first.lstrip())]}{comment}\n")


def _keeps_meaning(edit: Edit) -> bool:
    document = edit.span.document
    if document.path.name not in MANIFEST_NAMES:
        return True
    edited = Document(document.path, apply_edits([edit])[document])
    return read_manifest(edited).data == read_manifest(document).data


def _comments(span: Span, files: Files) -> Iterator[re.Match[str]]:
    document, statement = span.document, _statement(span, files)
    firsts, lasts = {span.start}, {span.end if statement else span.start}
    if statement:
        whole = statement.span
        firsts.add(whole.start)
        lasts.add(whole.end)
    lines = {document.line_start(offset) for offset in firsts | lasts}
    for offset in firsts:
        lines.update(_comment_lines_above(document, document.line_start(offset)))
    for start in sorted(lines, reverse=True):
        for found in _COMMENT.finditer(document.text, start, document.line_end(start)):
            if not _in_string(statement, found.start()):
                yield found


def _comment_lines_above(document: Document, start: int) -> Iterator[int]:
    while start:
        end = start - 2 if document.text.endswith("\r\n", 0, start) else start - 1
        start = document.line_start(end)
        if not document.text[start:end].lstrip().startswith("#"):
            return
        yield start


def _statement(span: Span, files: Files) -> Line | None:
    source = files.source(span.path) if span.path.suffix == ".py" else None
    line = source.line_at(span.start) if source and source.document is span.document else None
    return line if line and span.start <= line.span.end else None


def _in_string(statement: Line | None, offset: int) -> bool:
    if statement is None:
        return False
    offset -= statement.span.start
    strings = (found for found in STRINGS_AND_COMMENTS.finditer(statement.text) if found[0][0] != "#")
    return any(found.start() < offset < found.end() for found in strings)
