"""Which folders belong to a plugin's surroundings, and which are never looked into."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path

from .projects import SITE_FOLDERS

MANIFEST_NAMES = ("plugin.yaml", "plugin.yml")
TEST_FOLDERS = frozenset(("test", "tests"))
_FOREIGN = frozenset(
    (".git", ".hg", ".jj", ".svn", ".tox", ".nox", ".mypy_cache", ".pytest_cache", ".ruff_cache", "__pycache__")
) | {"node_modules", *SITE_FOLDERS}


def manifest_name(listing: Mapping[str, bool]) -> str | None:
    return next((name for name in MANIFEST_NAMES if name in listing), None)


def is_foreign(name: str, listing: Mapping[str, bool]) -> bool:
    """Whether a folder holds a tool's data or installed packages rather than the user's own work."""
    return name in _FOREIGN or "pyvenv.cfg" in listing or "conda-meta" in listing


def is_private(folder: str) -> bool:
    """Whether a folder is the root of the file system, the user's home or a Hermes home, and so no project."""
    inside = os.path.join(folder, "")
    return (
        os.path.dirname(folder) == folder
        or os.path.basename(folder) == ".hermes"
        or folder in _spellings(os.path.expanduser("~"), os.environ.get("HERMES_HOME"))
        or (os.path.exists(inside + "config.yaml") and os.path.exists(inside + "auth.json"))
    )


@cache
def _spellings(*folders: str | None) -> frozenset[str]:
    return frozenset(spell(folder) for folder in folders if folder for spell in (os.path.abspath, os.path.realpath))


def surroundings(root: Path) -> Iterator[str]:
    """A folder and those above it that may be its project, nearest first. As text, because pathlib is slow."""
    folder = str(root)
    while not is_private(folder):
        yield folder
        if os.path.basename(folder) in SITE_FOLDERS or os.path.lexists(os.path.join(folder, ".git")):
            return
        folder = os.path.dirname(folder)


def holds(folder: str, *names: str) -> bool:
    return any(os.path.lexists(os.path.join(folder, name)) for name in names)
