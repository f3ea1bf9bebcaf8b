"""Find the plugins that paths mean: a plugin's folder, a file in one, or a tree to search."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from pathlib import Path

from .contract import Contract
from .files import Files
from .folders import TEST_FOLDERS, is_foreign, is_private, manifest_name, surroundings
from .ignores import Ignores
from .plugin import Plugin
from .projects import PROJECT_FILES, SITE_FOLDERS, Project
from .text import Document

_NESTING = 3
"""How far below a plugin others are looked for: enough for `plugins/CATEGORY/NAME`, and no walk through its data."""
_HERMES_KEY = re.compile(
    r"\b(?:provides_(?:tools|hooks|middleware|locales)|requires_(?:env|hermes|plugins))\b"
    r"|^kind:\W*(?:standalone|backend|platform|exclusive|model-provider)\b",
    re.MULTILINE,
)
# The keys of Helm, Krew, Buildkite, Kubernetes-style, Bukkit, Mattermost and LangBot plugins.
_OTHER_KEY = re.compile(
    r"^(?:command|platformCommand|usage|downloaders|apiVersion|spec|configuration|api-version|main|server|execution):",
    re.MULTILINE,
)
_REGISTER = re.compile(r"^(?:async +)?def register *\(|^register *=|^from .* import [^#\n]*\bregister\b", re.MULTILINE)
_USES_HERMES = re.compile(
    r"\.register_(?:tool|hook|middleware|platform|skill|\w*command|\w+_provider|context_engine)\b"
    r"|\bdef register *\( *(?:ctx|context)\b|\bMemoryProvider\b|\bProviderProfile\b"
)


def find_plugins(
    paths: Iterable[Path], files: Files, excluded: Callable[[Path], bool] = lambda folder: False
) -> list[Plugin]:
    """Each plugin once, in a stable order. `excluded` prunes the folders met in a search, never those in `paths`."""
    roots: dict[str, Path] = {}
    for path in paths:
        for root in _roots(Path(os.path.abspath(path)), files, excluded):
            roots.setdefault(os.path.realpath(root), root)
    return [Plugin(root, files) for root in roots.values()]


def plugin_root(path: Path, files: Files, named: Collection[Path] = ()) -> Path | None:
    """The root of the plugin that a file belongs to. It searches upwards only, and needs a sign of Hermes.

    Without a manifest, a folder counts only if it lies in one called `plugins` or is among those that the user `named`.
    """
    for name in surroundings(path.parent):
        folder = Path(name)
        listing = files.listing(folder)
        if is_foreign(folder.name, listing):
            return None
        if manifest_name(listing):
            return folder if _has_our_manifest(folder, files) else None
        if roots := _pip_roots(folder, files):
            inside = [root for root in roots if path.is_relative_to(root)]
            return inside[0] if inside else roots[0] if path.name in PROJECT_FILES and path.parent == folder else None
    folder = path.parent
    expected = path.suffix == ".py" and (folder in named or folder.parent.name == "plugins")
    return folder if expected and not is_private(str(folder)) and _lacks_only_manifest(folder, files) else None


def _lacks_only_manifest(folder: Path, files: Files) -> bool:
    if not files.parsed(folder / "__init__.py", _has_register):
        return False
    return any(files.parsed(folder / name, _uses_hermes) for name in files.listing(folder) if name.endswith(".py"))


def _roots(path: Path, files: Files, excluded: Callable[[Path], bool]) -> list[Path]:
    if not path.is_dir():
        if files.document(path) is None:
            return []
        root = plugin_root(path, files) or _named_root(path.parent, files)
        return [root] if root else []
    if manifest_name(files.listing(path)) and not _is_other_product(path, files) and not is_private(str(path)):
        return [path, *_nested(path, files, excluded)]
    found = list(_search(path, files, excluded))
    root = None if found else plugin_root(path / "__init__.py", files) or _named_root(path, files)
    return [root] if root else found


def _named_root(folder: Path, files: Files) -> Path | None:
    """A folder that the user points at needs no manifest: its absence is the fault to report."""
    entry = folder / "__init__.py"
    if is_private(str(folder)) or manifest_name(files.listing(folder)):
        return None
    return folder if files.parsed(entry, _has_register) or files.parsed(entry, _uses_hermes) else None


def _search(top: Path, files: Files, excluded: Callable[[Path], bool]) -> Iterator[Path]:
    visited: set[str] = set()
    pending = [(top, Ignores.above(top, files))]
    while pending:
        folder, ignores = pending.pop()
        real = os.path.realpath(folder)
        listing = files.listing(folder)
        if real in visited or (folder != top and is_foreign(folder.name, listing)):
            continue
        visited.add(real)
        if _has_our_manifest(folder, files) or Plugin(folder, files).portable:
            yield folder
            yield from _nested(folder, files, excluded)
            continue
        yield from _pip_roots(folder, files)
        ignores = ignores.inside(folder, files)
        for name in reversed([name for name, is_folder in listing.items() if is_folder]):
            child = folder / name
            if not (ignores.ignored(child) or excluded(child) or _leads_away(child, files)):
                pending.append((child, ignores))


def _nested(root: Path, files: Files, excluded: Callable[[Path], bool]) -> Iterator[Path]:
    """More plugins in a plugin's folder, but not its tests' or its own packaged copy, which has the same name."""
    pending = [(root, 0)]
    for folder, depth in pending:
        for name, is_folder in files.listing(folder).items():
            if not is_folder or name.startswith(".") or name in TEST_FOLDERS:
                continue
            child = folder / name
            if is_foreign(name, files.listing(child)) or excluded(child) or child.is_symlink():
                continue
            if depth + 1 < _NESTING:
                pending.append((child, depth + 1))
            is_another = _has_our_manifest(child, files) and Plugin(child, files).name != Plugin(root, files).name
            if is_another and not _is_ignored(child, root, files):
                yield child


def _is_ignored(folder: Path, top: Path, files: Files) -> bool:
    ignores = Ignores.above(top, files)
    for name in folder.relative_to(top).parts:
        ignores, top = ignores.inside(top, files), top / name
        if ignores.ignored(top):
            return True
    return False


def _leads_away(folder: Path, files: Files) -> bool:
    """A link is followed to a plugin, a project or a category of plugins, and not into any other tree."""
    if not folder.is_symlink():
        return False
    listing = files.listing(folder)
    near = [listing, *(files.listing(folder / name) for name, is_folder in listing.items() if is_folder)]
    return not any(map(manifest_name, near)) and not _pip_roots(folder, files)


def _has_our_manifest(folder: Path, files: Files) -> bool:
    name = manifest_name(files.listing(folder))
    if name is None or is_private(str(folder)) or _is_other_product(folder, files):
        return False
    if files.parsed(folder / name, _has_hermes_key) or files.parsed(folder / "__init__.py", _has_register):
        return True
    if folder.parent.parent.name == ".hermes" or files.parsed(folder / name, _names_hermes):
        return True
    plugin = Plugin(folder, files)
    keys = plugin.manifest.data.keys() if plugin.manifest else ()
    if plugin.entry_points or (plugin.entry and all(key in Contract.builtin().manifest_keys for key in keys)):
        return True
    return any(files.parsed(path, _uses_hermes) for path in plugin.sources)


def _is_other_product(folder: Path, files: Files) -> bool:
    manifest = folder / (manifest_name(files.listing(folder)) or "")
    if not files.parsed(manifest, _has_other_key) or files.parsed(manifest, _has_hermes_key):
        return False
    return not any(files.parsed(path, _uses_hermes) for path in Plugin(folder, files).sources)


def _pip_roots(folder: Path, files: Files) -> list[Path]:
    """The plugins that the project in a folder declares: each at its manifest, else at the project or its package."""
    if folder.name in SITE_FOLDERS or not any(name in files.listing(folder) for name in PROJECT_FILES):
        return []
    project = Project(folder, files)
    modules = {point.module: project.module_path(point.module) for point in project.entry_points}
    roots = []
    for path in modules.values():
        packages = [parent for parent in path.parents if folder in parent.parents] if path else []
        manifest = next((package for package in packages if manifest_name(files.listing(package))), None)
        roots.append(manifest or (packages[0] if packages and len(modules) > 1 else folder))
    return list(dict.fromkeys(roots))


def _has_hermes_key(document: Document) -> bool:
    return bool(_HERMES_KEY.search(document.text))


def _names_hermes(document: Document) -> bool:
    return "hermes" in document.text.lower()


def _has_other_key(document: Document) -> bool:
    return bool(_OTHER_KEY.search(document.text))


def _has_register(document: Document) -> bool:
    return bool(_REGISTER.search(document.text))


def _uses_hermes(document: Document) -> bool:
    return bool(_USES_HERMES.search(document.text))
