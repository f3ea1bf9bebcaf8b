"""The one place where paths and offsets become URIs and the client's columns, and back."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from lsprotocol import types
from pygls.uris import from_fs_path, to_fs_path

from ...analysis.text import Document, Edit, Span

_UNITS: dict[str, tuple[str, int]] = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}
"""For each position encoding, its codec and the bytes in one column."""

PlainRange = dict[str, dict[str, int]]


class Buffer(NamedTuple):
    uri: str
    """As the client spells it."""
    version: int
    document: Document


@lru_cache(maxsize=256)
def to_path(uri: str) -> Path | None:
    """None for what is not a file, such as an untitled buffer or one side of a diff."""
    try:
        path = to_fs_path(uri)
    except ValueError:
        return None
    return Path(path) if path else None


@lru_cache(maxsize=256)
def _to_uri(path: Path) -> str:
    return str(from_fs_path(str(path)))


class Converter:
    def __init__(self, encoding: str, capabilities: types.ClientCapabilities, buffers: Mapping[Path, Buffer]) -> None:
        self._codec, self._unit = _UNITS[encoding]
        self._buffers = buffers
        edits = capabilities.workspace and capabilities.workspace.workspace_edit
        self._creates = bool(edits and types.ResourceOperationKind.Create in (edits.resource_operations or ()))
        self._versions = bool(edits and edits.document_changes)

    def uri(self, path: Path) -> str:
        buffer = self._buffers.get(path)
        return buffer.uri if buffer else _to_uri(path)

    def offset(self, document: Document, position: types.Position) -> int:
        """A position inside a character, or past the end of its line, is moved back."""
        start = document.offset(position.line)
        before = document.text[start : min(start + position.character, document.line_end(start))]
        if not before.isascii():
            encoded = before.encode(self._codec, "replace")[: position.character * self._unit]
            before = encoded.decode(self._codec, "ignore")
        return start + len(before)

    def span(self, document: Document, range: types.Range) -> Span:
        return Span(document, *sorted((self.offset(document, range.start), self.offset(document, range.end))))

    def position(self, document: Document, offset: int) -> types.Position:
        return types.Position(**self._plain_position(document, offset))

    def range(self, span: Span) -> types.Range:
        return types.Range(self.position(span.document, span.start), self.position(span.document, span.end))

    def plain_range(self, span: Span) -> PlainRange:
        """A range that is ready for JSON. Diagnostics go out on every key, and lsprotocol's classes are slow."""
        document, start, end = span
        return {"start": self._plain_position(document, start), "end": self._plain_position(document, end)}

    def location(self, span: Span) -> types.Location:
        return types.Location(self.uri(span.path), self.range(span))

    def text_edit(self, edit: Edit) -> types.TextEdit:
        return types.TextEdit(self.range(edit.span), edit.text)

    def workspace_edit(self, edits: Iterable[Edit]) -> types.WorkspaceEdit | None:
        """None where the edits create a file and the client cannot."""
        by_file: dict[Path, list[types.TextEdit]] = {}
        created: dict[Path, types.CreateFile] = {}
        for edit in edits:
            path = edit.span.path
            by_file.setdefault(path, []).append(self.text_edit(edit))
            if not edit.span.document.exists:
                # Neovim empties an existing file unless told to ignore it, and once told, it makes no folders.
                options = types.CreateFileOptions(ignore_if_exists=path.parent.is_dir())
                created[path] = types.CreateFile(self.uri(path), options=options)
        if created and not self._creates:
            return None
        # Neovim does not advertise `documentChanges`, but a client that creates files must understand them.
        if not (created or self._versions):
            return types.WorkspaceEdit(changes={self.uri(path): changes for path, changes in by_file.items()})
        changed = [types.TextDocumentEdit(self._identifier(path), changes) for path, changes in by_file.items()]
        return types.WorkspaceEdit(document_changes=[*created.values(), *changed])

    def _identifier(self, path: Path) -> types.OptionalVersionedTextDocumentIdentifier:
        buffer = self._buffers.get(path)
        return types.OptionalVersionedTextDocumentIdentifier(self.uri(path), buffer.version if buffer else None)

    def _plain_position(self, document: Document, offset: int) -> dict[str, int]:
        line, column = document.position(offset)
        if not document.text.isascii():
            start = document.offset(line)
            column = len(document.text[start : start + column].encode(self._codec, "replace")) // self._unit
        return {"line": line, "character": column}
