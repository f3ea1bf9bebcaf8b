"""One plugin as it lies in its files."""

from __future__ import annotations

import os
import re
from enum import StrEnum
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from .contract import Contract, marker_window
from .files import Files
from .folders import MANIFEST_NAMES, TEST_FOLDERS, holds, is_foreign, manifest_name, surroundings
from .manifest import Manifest, read_manifest
from .projects import MEMORY_GROUP, PLUGIN_GROUP, PROJECT_FILES, SITE_FOLDERS, EntryPoint, Project
from .python.source import Source
from .text import Span, create

__all__ = ["MANIFEST_NAMES", "Loader", "Marker", "Plugin"]

_TEST_FILE = re.compile(r"test_.*|.*_test\.py|conftest\.py")


class Loader(StrEnum):
    """The part of Hermes that imports a plugin. It decides which `ctx` the plugin gets."""

    GENERAL = "general"
    MEMORY = "memory"
    CONTEXT_ENGINE = "context-engine"
    CRON = "cron"
    MODEL_PROVIDER = "model-provider"
    ENTRY_POINT = "entry-point"


_CATEGORY_LOADERS = {
    "model-providers": Loader.MODEL_PROVIDER,
    "cron_providers": Loader.CRON,
    "context_engine": Loader.CONTEXT_ENGINE,
}


class Marker(NamedTuple):
    """A word near the top of the entry module from which Hermes guesses the plugin's kind."""

    kind: str
    span: Span


class Plugin:
    """A view for one analysis. Making one costs nothing: `Files` keeps what was read.

    `root` is the manifest's folder. A pip plugin without a manifest is rooted at its project or its package.
    """

    def __init__(self, root: Path, files: Files) -> None:
        self.root = root
        self.files = files

    def __repr__(self) -> str:
        return f"Plugin({str(self.root)!r})"

    @cached_property
    def manifest(self) -> Manifest | None:
        name = manifest_name(self.files.listing(self.root))
        return self.files.parsed(self.root / name, read_manifest) if name else None

    @cached_property
    def portable(self) -> bool:
        """Whether it is a `plugin.json` package, which runs no Python and so has nothing to check."""
        listing = self.files.listing(self.root)
        if "plugin.json" not in listing or manifest_name(listing):
            return False
        document = self.files.document(self.root / "plugin.json")
        return document is not None and "agent-plugins.org" in document.text

    @cached_property
    def name(self) -> str:
        stated = self.manifest and self.manifest.text("name")
        return stated or (self.entry_point.name if self.entry_point else self.root.name)

    @cached_property
    def kind(self) -> str:
        if (stated := self._stated_kind) is None:
            return self.marker.kind if self.marker else "standalone"
        return stated if stated in Contract.builtin().kinds else "standalone"

    @cached_property
    def marker(self) -> Marker | None:
        """It sets the kind only when the manifest has no `kind`, but the memory loader always needs it."""
        if self.entry is None or (detected := Contract.builtin().detect_kind(self._head)) is None:
            return None
        kind, word = detected
        start = self.entry.document.text.index(word)
        return Marker(kind, Span(self.entry.document, start, start + len(word)))

    @cached_property
    def loader(self) -> Loader:
        if self.entry_point:
            return Loader.MEMORY if self.entry_point.group == MEMORY_GROUP else Loader.ENTRY_POINT
        category = _CATEGORY_LOADERS.get(self.root.parent.name)
        if category and (category is Loader.MODEL_PROVIDER or self.bundled_in):
            return category
        if self.kind == "model-provider":
            return Loader.MODEL_PROVIDER
        if not self.marker and (self.kind == "exclusive" or self._stated_kind is None):
            if ".register_cron_scheduler(" in self._head or "CronScheduler):" in self._head:
                return Loader.CRON
            if self.kind == "exclusive" and re.search("ContextEngine|register_context_engine", self._head):
                return Loader.CONTEXT_ENGINE
        return Loader.MEMORY if self.kind == "exclusive" else Loader.GENERAL

    @cached_property
    def project(self) -> Project | None:
        """The nearest pip project at or above the plugin."""
        for folder in self._surroundings:
            if os.path.basename(folder) in SITE_FOLDERS:
                return None if self.manifest else Project(Path(folder), self.files)
            if holds(folder, *PROJECT_FILES):
                return Project(Path(folder), self.files)
        return None

    @cached_property
    def entry_points(self) -> list[EntryPoint]:
        """Those of a project in the plugin's folder, or those of a project above it that lead into the folder."""
        if (project := self.project) is None:
            return []
        if project.folder == self.root:
            return project.entry_points
        paths = ((point, project.module_path(point.module)) for point in project.entry_points)
        return [point for point, path in paths if path and path.is_relative_to(self.root)]

    @cached_property
    def entry_point(self) -> EntryPoint | None:
        """The entry point that loads the plugin, unless it is a folder that Hermes can load by itself."""
        if self.portable or (self.manifest and "__init__.py" in self.files.listing(self.root)):
            return None
        points = [point for point in self.entry_points if point.loads_plugin]
        return min(points, key=lambda point: (point.group != MEMORY_GROUP, point.group != PLUGIN_GROUP), default=None)

    @cached_property
    def entry(self) -> Source | None:
        """The module that Hermes imports to find `register`."""
        if self.entry_point and self.project:
            path = self.project.module_path(self.entry_point.module)
            return self.files.source(path) if path else None
        return None if self.portable else self.files.source(self.root / "__init__.py")

    @cached_property
    def entry_attribute(self) -> str:
        """The name in `entry` that gets `ctx`."""
        return (self.entry_point and self.entry_point.attribute) or "register"

    @property
    def anchor(self) -> Span:
        """Where to report what concerns the plugin as a whole."""
        if self.manifest:
            return self.manifest.top
        if self.entry_point:
            return self.entry_point.span
        return self.entry.document.line_span(0) if self.entry else create(self.root / MANIFEST_NAMES[0], "").span

    @cached_property
    def import_roots(self) -> list[Path]:
        """The folders that absolute imports resolve from. What lies there outside `repository` is not the plugin's."""
        if self.bundled_in:
            return [self.bundled_in]
        return self.project.import_roots if self.project and self.entry_points else []

    @cached_property
    def bundled_in(self) -> Path | None:
        """The folder of Hermes's code, for a plugin that ships with Hermes."""
        for folder in self._surroundings[1:3]:
            if os.path.basename(folder) == "plugins" and holds(os.path.dirname(folder), "hermes_cli/plugins.py"):
                return Path(folder).parent
        return None

    @cached_property
    def repository(self) -> Path:
        """The folder beyond which nothing is read. The search for it stops below the user's home or a Hermes home."""
        if self.bundled_in:
            return self.bundled_in / "plugins"
        folders = self._surroundings
        if len(folders) > 1 and os.path.basename(folders[-1]) in SITE_FOLDERS:
            return Path(folders[-2])
        # A folder just under the file system's root, such as /tmp, is shared by unrelated things.
        exported = (folder for folder in folders if folder.count(os.sep) > 1)
        if folders and holds(folders[-1], ".git"):
            return Path(folders[-1])
        return Path(next((folder for folder in exported if holds(folder, *PROJECT_FILES, ".gitignore")), self.root))

    @cached_property
    def sources(self) -> list[Path]:
        """The plugin's own Python files, without tests, environments, linked folders and nested plugins."""
        found, pending = [], [self.root]
        for folder in pending:
            for name, is_folder in self.files.listing(folder).items():
                if name.startswith("."):
                    continue
                if not is_folder:
                    if name.endswith(".py") and not _TEST_FILE.fullmatch(name):
                        found.append(folder / name)
                elif name not in TEST_FOLDERS and name != "__pycache__" and self._owns(folder / name):
                    pending.append(folder / name)
        return found

    def _owns(self, folder: Path) -> bool:
        listing = self.files.listing(folder)
        return not (is_foreign(folder.name, listing) or manifest_name(listing) or folder.is_symlink())

    @cached_property
    def _surroundings(self) -> list[str]:
        return list(surroundings(self.root))

    @cached_property
    def _stated_kind(self) -> str | None:
        return self.manifest.kind if self.manifest else None

    @cached_property
    def _head(self) -> str:
        return marker_window(self.entry.document.text) if self.entry else ""
