"""The one reader of files: open buffers over disk, with everything worked out from a file kept until it changes."""

from __future__ import annotations

import os
import stat
import tokenize
from codecs import BOM_UTF8
from collections.abc import Callable, Mapping
from io import BytesIO
from pathlib import Path
from typing import Any, TypeVar

from .python.source import Source
from .text import Document, Unreadable

MAX_FILE_BYTES = 8 << 20
_TOO_LARGE = f"it is larger than {MAX_FILE_BYTES >> 20} MiB"
_NOT_TEXT = "it is not UTF-8 text"

Parsed = TypeVar("Parsed")


class Files:
    """Paths are absolute. The disk is taken to stand still from one `refresh` to the next.

    Sources follow their files in place, so an analysis must not be used once its `Files` has seen other text.
    Work that outlives a keystroke takes a `snapshot`.
    """

    def __init__(self) -> None:
        self.buffers: dict[Path, Document] = {}
        self._disk: dict[Path, tuple[tuple[int, ...], Document]] = {}
        self._sources: dict[Path, Source] = {}
        self._parsed: dict[tuple[Path, object], tuple[Document, Any]] = {}
        self._seen: dict[Path, Document | None] = {}
        self._listings: dict[Path, dict[str, bool]] = {}

    def refresh(self) -> None:
        """Look at the disk again at the next read."""
        self._seen.clear()
        self._listings.clear()

    def open(self, path: Path, text: str) -> Document:
        """Lay a buffer over a file, which need not exist."""
        if path not in self.buffers:
            self._listings.pop(path.parent, None)
        if len(text) > MAX_FILE_BYTES:
            document = Unreadable(path, _TOO_LARGE)
        else:
            document = Unreadable(path, _NOT_TEXT) if "\0" in text else Document(path, text)
        self.buffers[path] = document
        return document

    def close(self, path: Path) -> None:
        self.buffers.pop(path, None)
        self._listings.pop(path.parent, None)

    def forget(self, folder: Path) -> None:
        """Free what was kept for the files under a folder."""
        self._disk = {path: kept for path, kept in self._disk.items() if not path.is_relative_to(folder)}
        self._sources = {path: kept for path, kept in self._sources.items() if not path.is_relative_to(folder)}
        self._parsed = {key: kept for key, kept in self._parsed.items() if not key[0].is_relative_to(folder)}
        self.refresh()

    def snapshot(self) -> Files:
        """The same buffers, untouched by later edits."""
        copy = Files()
        copy.buffers = dict(self.buffers)
        return copy

    def listing(self, folder: Path) -> Mapping[str, bool]:
        """Each name in a folder, in order, and whether it is a folder. Empty where there is no folder."""
        if folder not in self._listings:
            try:
                with os.scandir(folder) as entries:
                    names = {entry.name: _is_folder(entry) for entry in entries}
            except (OSError, ValueError):
                names = {}
            inside = os.path.join(folder, "")
            for path in map(str, self.buffers):
                if path.startswith(inside) and os.sep not in path[len(inside) :]:
                    names[path[len(inside) :]] = False
            self._listings[folder] = dict(sorted(names.items()))
        return self._listings[folder]

    def is_file(self, path: Path) -> bool:
        return self.listing(path.parent).get(path.name) is False

    def is_folder(self, path: Path) -> bool:
        return self.listing(path.parent).get(path.name) is True

    def document(self, path: Path) -> Document | None:
        """None where there is no such file."""
        if buffer := self.buffers.get(path):
            return buffer
        if path not in self._seen:
            self._seen[path] = self._read(path)
        return self._seen[path]

    def source(self, path: Path) -> Source | None:
        if (document := self.document(path)) is None:
            return None
        if (source := self._sources.get(path)) is None:
            source = self._sources[path] = Source(document)
        elif source.document is not document:
            source.update(document)
        return source

    def parsed(self, path: Path, parse: Callable[[Document], Parsed]) -> Parsed | None:
        """What `parse` makes of a file, worked out once for each version of it."""
        if (document := self.document(path)) is None:
            return None
        kept = self._parsed.get((path, parse))
        if kept is None or kept[0] is not document:
            kept = self._parsed[path, parse] = (document, parse(document))
        return kept[1]

    def _read(self, path: Path) -> Document | None:
        try:
            about = path.stat()
        except (FileNotFoundError, NotADirectoryError, ValueError):
            return None
        except OSError as error:
            return Unreadable(path, f"it cannot be read ({error.strerror})")
        stamp = (about.st_mtime_ns, about.st_ctime_ns, about.st_size, about.st_ino)
        if path not in self._disk or self._disk[path][0] != stamp:
            self._disk[path] = (stamp, _load(path, about))
        return self._disk[path][1]


def _is_folder(entry: os.DirEntry[str]) -> bool:
    try:
        return entry.is_dir()
    except OSError:
        return False


def _load(path: Path, about: os.stat_result) -> Document:
    if not stat.S_ISREG(about.st_mode):
        return Unreadable(path, "it is not a regular file")
    if about.st_size > MAX_FILE_BYTES:
        return Unreadable(path, _TOO_LARGE)
    try:
        data = path.read_bytes()
        if path.suffix == ".py":
            encoding = tokenize.detect_encoding(BytesIO(data).readline)[0]
        else:
            encoding = "utf-8-sig" if data.startswith(BOM_UTF8) else "utf-8"
        text = data.decode(encoding)
    except OSError as error:
        return Unreadable(path, f"it cannot be read ({error.strerror})")
    except (SyntaxError, UnicodeError, LookupError):
        return Unreadable(path, _NOT_TEXT)
    if "\0" in text:
        return Unreadable(path, _NOT_TEXT)
    return Document(path, text, encoding=encoding)
