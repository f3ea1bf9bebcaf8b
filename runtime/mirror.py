"""The copy of a plugin that a run works on. It keeps the original's whole path, so each file maps back."""

from __future__ import annotations

import os
import re
import stat
import tokenize
from collections.abc import Iterator, Mapping
from contextlib import suppress
from io import BytesIO
from pathlib import Path

from ..analysis.folders import is_foreign, is_private
from ..analysis.text import Document, Unreadable

MAX_FILES = 10_000
MAX_FILE_BYTES = 16 << 20

_ENV_FILE = re.compile(r"\.env(?:rc|\.(?!example$|sample$|template$).*)?|.+\.env", re.DOTALL)
_CREDENTIALS = (".git", ".git-credentials", ".ssh", ".gnupg", ".aws", ".netrc", ".npmrc", ".pypirc")


class Mirror:
    def __init__(self, scratch: Path, room: int) -> None:
        self._scratch = str(scratch)
        self._top = os.path.join(scratch, "files")
        self._room = room
        self._root = ""
        self._copied: set[str] = set()
        self.left_out: list[Path] = []

    def inside(self, path: Path | str) -> str:
        return f"{self._top}{path}"

    def outside(self, text: str) -> str:
        """A text with the run's paths turned into the user's."""
        if self._scratch in text:
            installed = f"{self._scratch}/home/.hermes/plugins/{os.path.basename(self._root)}/"
            text = text.replace(installed, f"{self._root}/").replace(self._top, "")
            text = text.replace(f"{self._scratch}/home", "~").replace(f"{self._scratch}/work", ".")
        return text

    def original(self, file: str) -> Path | None:
        """None for a file that is not a copy, such as one that the plugin wrote."""
        path = os.path.normpath(self.outside(file))
        return Path(path) if path in self._copied else None

    def fill(self, root: Path, repository: Path, buffers: Mapping[Path, Document], *, whole: bool) -> None:
        """Copy the plugin, open buffers first, and with `whole` the rest of its repository, while there is room."""
        self._root = str(root)
        os.makedirs(self.inside(root))
        folders = [root, repository] if whole else [root]
        for path, document in buffers.items():
            ours = path.is_relative_to(folders[-1]) and ".." not in path.parts
            if ours and not _is_secret(path.name) and not isinstance(document, Unreadable):
                os.makedirs(self.inside(path.parent), exist_ok=True)
                self._write(str(path), _encoded(document), 0o644)
        bounds = [os.path.join(os.path.realpath(folder), "") for folder in (root, repository)]
        for folder in folders:
            for path, about in self._walk(str(folder), bounds):
                if path not in self._copied:
                    self._copy(path, about)

    def _walk(self, top: str, bounds: list[str]) -> Iterator[tuple[str, os.stat_result]]:
        """The files worth copying, nearest first. Each folder is made as it is reached."""
        pending, count = [top], 0
        for folder in pending:
            try:
                with os.scandir(folder) as scan:
                    entries = {entry.name: entry for entry in scan}
            except OSError:
                entries = None
            count += len(entries or ())
            foreign = is_foreign(os.path.basename(folder), dict.fromkeys(entries or (), False)) or is_private(folder)
            if entries is None or (folder != top and (foreign or count > MAX_FILES)):
                self.left_out.append(Path(folder))
                continue
            os.makedirs(self.inside(folder), exist_ok=True)
            for entry in entries.values():
                about = None
                with suppress(OSError):
                    if not _is_secret(entry.name) and (not entry.is_symlink() or _may_follow(entry.path, bounds)):
                        about = entry.stat()
                if about and stat.S_ISDIR(about.st_mode):
                    pending.append(entry.path)
                elif about and stat.S_ISREG(about.st_mode):
                    yield entry.path, about
                else:
                    self.left_out.append(Path(entry.path))

    def _copy(self, path: str, about: os.stat_result) -> None:
        data = None
        if about.st_size <= min(self._room, MAX_FILE_BYTES) and len(self._copied) < MAX_FILES:
            with suppress(OSError), open(path, "rb") as file:
                data = file.read(MAX_FILE_BYTES)
        if data is None:
            self.left_out.append(Path(path))
        else:
            self._write(path, data, 0o755 if about.st_mode & 0o100 else 0o644)

    def _write(self, path: str, data: bytes, mode: int) -> None:
        with open(os.open(self.inside(path), os.O_WRONLY | os.O_CREAT, mode), "wb") as file:
            file.write(data)
        self._room -= len(data) + 4096
        self._copied.add(path)


def _is_secret(name: str) -> bool:
    return name in _CREDENTIALS or _ENV_FILE.fullmatch(name) is not None


def _may_follow(link: str, bounds: list[str]) -> bool:
    """Whether a link leads to something that could be copied in its own right, and not round in a circle."""
    target = os.path.realpath(link)
    bound = next((bound for bound in bounds if target.startswith(bound)), None)
    if bound is None or os.path.join(os.path.realpath(os.path.dirname(link)), "").startswith(os.path.join(target, "")):
        return False
    steps = (Path(target), *Path(target).parents[: target.count(os.sep) - bound.count(os.sep)])
    return not any(_is_secret(step.name) or is_private(str(step)) for step in steps)


def _encoded(document: Document) -> bytes:
    data = document.text.encode(errors="replace")
    with suppress(SyntaxError, LookupError, UnicodeError):
        encoding = tokenize.detect_encoding(BytesIO(data).readline)[0]
        if document.path.suffix == ".py" and not encoding.startswith("utf-8"):
            return document.text.encode(encoding)
    return data
