"""Notice changes on disk without the client's help: Neovim reports none on Linux, and VS Code none for a folder."""

from __future__ import annotations

import os
from collections.abc import Mapping
from pathlib import Path

from ...analysis.files import Files
from ...analysis.text import Document


class Sight:
    """The files and folders that one piece of work looked at, each as it stood on disk."""

    def __init__(self) -> None:
        self.stamps: dict[Path, tuple[int, ...]] = {}
        self.buffers: set[Path] = set()

    def includes(self, path: Path) -> bool:
        return path in self.buffers or path in self.stamps

    def is_outdated(self) -> bool:
        return any(_stamp(path) != stamp for path, stamp in self.stamps.items())


class WatchedFiles(Files):
    def __init__(self) -> None:
        super().__init__()
        self._sight = Sight()

    def look(self) -> Sight:
        """Start afresh from the disk. What is read from now on is noted in the result."""
        self.refresh()
        self._sight = Sight()
        return self._sight

    def listing(self, folder: Path) -> Mapping[str, bool]:
        self._note(folder)
        return super().listing(folder)

    def document(self, path: Path) -> Document | None:
        if path in self.buffers:
            self._sight.buffers.add(path)
        else:
            self._note(path)
        return super().document(path)

    def _note(self, path: Path) -> None:
        if path not in self._sight.stamps:
            self._sight.stamps[path] = _stamp(path)


def _stamp(path: Path) -> tuple[int, ...]:
    try:
        about = os.stat(path)
    except (OSError, ValueError):
        return ()
    return about.st_mtime_ns, about.st_ctime_ns, about.st_size, about.st_ino
