"""One plugin as it lies in its files."""

from __future__ import annotations

from functools import cached_property
from pathlib import Path

from .files import Files
from .manifest import Manifest, read_manifest
from .python.source import Source

MANIFEST_NAMES = ("plugin.yaml", "plugin.yml")


class Plugin:
    """A view for one analysis. Making one costs nothing: `Files` keeps what was read."""

    def __init__(self, root: Path, files: Files) -> None:
        self.root = root
        self.files = files

    @cached_property
    def manifest(self) -> Manifest | None:
        name = next((name for name in MANIFEST_NAMES if name in self.files.listing(self.root)), None)
        return self.files.parsed(self.root / name, read_manifest) if name else None

    @cached_property
    def entry(self) -> Source | None:
        """The module that Hermes imports to find `register`."""
        return self.files.source(self.root / "__init__.py")

    @cached_property
    def repository(self) -> Path:
        """The folder beyond which nothing is read."""
        return next((folder for folder in (self.root, *self.root.parents) if (folder / ".git").exists()), self.root)
