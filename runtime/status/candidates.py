"""What lies in the places where Hermes looks for plugins, whether or not Hermes would see it."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator
from enum import Enum, auto
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from ...analysis.discovery import find_plugins
from ...analysis.files import Files
from ...analysis.folders import is_foreign, manifest_name
from ...analysis.plugin import Loader, Plugin
from ...analysis.projects import MEMORY_GROUP, PLUGIN_GROUP, EntryPoint, Project
from ...analysis.text import Document
from ..installation import Installation
from .home import Home


class Route(Enum):
    """How Hermes comes to use a plugin, or why it never does."""

    GENERAL = auto()
    MEMORY = auto()
    CONTEXT_ENGINE = auto()
    CRON = auto()
    MODEL_PROVIDER = auto()
    PORTABLE = auto()
    NO_MANIFEST = auto()
    TOO_DEEP = auto()


_CATEGORIES = {"memory": Route.MEMORY, "context_engine": Route.CONTEXT_ENGINE, "model-providers": Route.MODEL_PROVIDER}


class Candidate(NamedTuple):
    key: str
    name: str
    source: str
    """`bundled`, `user`, `project` or `pip`."""
    route: Route
    plugin: Plugin | None = None
    """None for an entry point."""
    listed: bool = False
    """Whether the general loader records it under its key, in place of any earlier plugin with that key."""
    flat: bool = True
    """False for a folder in a category."""

    @property
    def folder_name(self) -> str:
        """What a provider is selected by."""
        return self.plugin.root.name if self.plugin else self.name


def bundled(installation: Installation, files: Files) -> Iterator[Candidate]:
    root = installation.code / "plugins"
    general = Path(os.path.abspath(os.environ.get("HERMES_BUNDLED_PLUGINS") or root))
    for folder in _folders(general, files):
        if folder.name not in (*_CATEGORIES, "platforms"):
            yield from _top_level(folder, "bundled", files)
    for folder in _folders(general / "platforms", files):
        yield from _top_level(folder, "bundled", files)
    for category, route in _CATEGORIES.items():
        for folder in _folders(root / category, files):
            if plugin := _package(folder, files):
                yield Candidate(f"{category}/{folder.name}", plugin.name, "bundled", route, plugin)


def installed(home: Home, installation: Installation | None) -> Iterator[Candidate]:
    """All but the bundled ones, in override order."""
    for source, root in home.roots.items():
        for folder in _folders(root, home.files):
            yield from _top_level(folder, source, home.files)
    for site in installation.site_folders if installation else ():
        for point in _entry_points(site, site.stat().st_mtime_ns):
            general = point.group != MEMORY_GROUP
            yield Candidate(point.name, point.name, "pip", Route.GENERAL if general else Route.MEMORY, listed=general)


@lru_cache(maxsize=8)
def _entry_points(site: Path, changed: int) -> list[EntryPoint]:
    """Installing or removing a package changes its site folder."""
    return [point for point in Project(site, Files()).entry_points if point.group in (PLUGIN_GROUP, MEMORY_GROUP)]


def _top_level(folder: Path, source: str, files: Files) -> Iterator[Candidate]:
    if found := _described(folder, source, "", files):
        yield found
        return
    if found := _undescribed(folder, source, "", files):
        yield found
    for child in _folders(folder, files):
        if nested := _described(child, source, folder.name, files):
            yield nested
        elif source != "bundled" and not found:
            yield from filter(None, [_undescribed(child, source, folder.name, files)])
            for plugin in find_plugins([child], files):
                if plugin.manifest and plugin.root != child:
                    yield Candidate(plugin.name, plugin.name, source, Route.TOO_DEEP, plugin, flat=False)


def _described(folder: Path, source: str, category: str, files: Files) -> Candidate | None:
    """A folder with a manifest."""
    plugin = Plugin(folder, files)
    if manifest_name(files.listing(folder)) and plugin.manifest:
        name, listed = plugin.name, plugin.manifest.error is None
        route = _route(plugin, source, category) or Route.GENERAL
    elif plugin.portable and (package := files.parsed(folder / "plugin.json", _portable_name)):
        name, listed, route = package, True, Route.PORTABLE
    else:
        return None
    return Candidate(
        f"{category}/{folder.name}" if category else name, name, source, route, plugin, listed, not category
    )


def _undescribed(folder: Path, source: str, category: str, files: Files) -> Candidate | None:
    """Providers need no manifest. Anything else that has a `register` was meant to have one."""
    plugin = _package(folder, files) if source != "bundled" else None
    if plugin is None or plugin.entry is None:
        return None
    route = _route(plugin, source, category)
    if route is None and "register" not in plugin.entry.document.text:
        return None
    key = f"{category}/{folder.name}" if category else folder.name
    return Candidate(key, folder.name, source, route or Route.NO_MANIFEST, plugin, flat=not category)


def _route(plugin: Plugin, source: str, category: str) -> Route | None:
    if category == "model-providers" and source == "user":
        return Route.MODEL_PROVIDER
    if plugin.loader is Loader.CRON:
        return Route.CRON
    return Route.MEMORY if plugin.kind == "exclusive" else None


def _portable_name(document: Document) -> str | None:
    try:
        return str(json.loads(document.text)["name"])
    except (ValueError, LookupError, TypeError, RecursionError):
        return None


def _package(folder: Path, files: Files) -> Plugin | None:
    hidden = folder.name.startswith(("_", "."))
    return Plugin(folder, files) if not hidden and "__init__.py" in files.listing(folder) else None


def _folders(folder: Path, files: Files) -> list[Path]:
    inside = (folder / name for name, is_folder in files.listing(folder).items() if is_folder)
    return [child for child in inside if not is_foreign(child.name, files.listing(child))]
