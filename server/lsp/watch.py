"""Notice changes on disk without the client's help: Neovim reports none on Linux, and VS Code none for a folder."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from pathlib import Path

from ...analysis.files import Files
from ...analysis.text import Document


class Sight:
    """The files and folders that one piece of work looked at, each as it stood then."""

    def __init__(self, buffers: Mapping[Path, Document]) -> None:
        self._buffers = buffers
        self._stamps: dict[Path, object] = {}

    def note(self, path: Path) -> None:
        if path not in self._stamps:
            self._stamps[path] = self._stamp(path)

    def includes(self, path: Path) -> bool:
        return path in self._stamps

    def is_outdated(self) -> bool:
        return any(self._stamp(path) != stamp for path, stamp in self._stamps.items())

    def code(self) -> list[Path]:
        return [path for path in self._stamps if path.suffix == ".py"]

    def _stamp(self, path: Path) -> object:
        return self._buffers.get(path) or _stamp_on_disk(path)


class SavedCode:
    """The code that a run was given, to hold the disk against."""

    def __init__(self, paths: Iterable[Path], files: Files) -> None:
        self._given = {path: (_stamp_on_disk(path), files.document(path)) for path in paths}

    def is_outdated(self) -> bool:
        """Writing the same text again, as a save or a checkout may, changes nothing."""
        for path, (stamp, given) in self._given.items():
            if (now := _stamp_on_disk(path)) != stamp:
                saved = Files().document(path)
                # A file is empty for a moment while it is being written.
                if not (saved and given and saved.text in (given.text, "")):
                    return True
                self._given[path] = now, given
        return False


def _stamp_on_disk(path: Path) -> object:
    try:
        about = os.stat(path)
    except (OSError, ValueError):
        return None
    return about.st_mtime_ns, about.st_ctime_ns, about.st_size, about.st_ino


class WatchedFiles(Files):
    def __init__(self) -> None:
        super().__init__()
        self._sight = Sight(self.buffers)

    def look(self) -> Sight:
        """Start afresh from the disk. What is read from now on is noted in the result."""
        self.refresh()
        self._sight = Sight(self.buffers)
        return self._sight

    def listing(self, folder: Path) -> Mapping[str, bool]:
        self._sight.note(folder)
        return super().listing(folder)

    def document(self, path: Path) -> Document | None:
        self._sight.note(path)
        return super().document(path)
