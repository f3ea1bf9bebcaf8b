"""What git ignores, worked out without running git."""

from __future__ import annotations

import re
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from .files import Files
from .folders import holds, surroundings
from .text import Document

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec


class Ignores(NamedTuple):
    """The patterns in force in one folder, each with the folder that it is relative to. Later ones win."""

    specs: tuple[tuple[Path, GitIgnoreSpec], ...] = ()

    @classmethod
    def above(cls, folder: Path, files: Files) -> Ignores:
        """What the rest of a folder's repository says. Nothing, if it ignores this folder, which was asked for."""
        folders = list(surroundings(folder))
        ignores = cls()
        if folders and holds(folders[-1], ".git"):
            for parent in reversed(folders[1:]):
                ignores = ignores.inside(Path(parent), files)
        return cls() if ignores.ignored(folder) else ignores

    def inside(self, folder: Path, files: Files) -> Ignores:
        listing = files.listing(folder)
        names = [name for name in (".git/info/exclude", ".gitignore") if name.partition("/")[0] in listing]
        own = tuple((folder, spec) for name in names if (spec := files.parsed(folder / name, _read)))
        return Ignores(own if ".git" in listing else self.specs + own)

    def ignored(self, folder: Path) -> bool:
        for base, spec in reversed(self.specs):
            verdict = spec.check_file(f"{folder.relative_to(base).as_posix()}/").include
            if verdict is not None:
                return verdict
        return False


def _read(document: Document) -> GitIgnoreSpec:
    from pathspec import GitIgnoreSpec

    patterns = []
    for line in document.text.splitlines():
        with suppress(ValueError, re.error):  # As git does, skip a malformed pattern and keep the others.
            patterns += GitIgnoreSpec.from_lines([line]).patterns
    return GitIgnoreSpec(patterns)
