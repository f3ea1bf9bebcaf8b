"""The files that a plugin's import statements lead to."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from .analysis import Analysis, per_analysis
from .imports import Import, Names, absolute_imports, base_folder, statements_of, trail
from .paths import parent_of
from .python.source import Source


class Target(NamedTuple):
    statement: Import
    folder: Path
    """The folder that the module's name starts from."""
    paths: list[Path]
    """Its trail, and the submodules among the imported names."""


class Graph:
    """The files that the plugin's import statements can reach, those inside functions included."""

    def __init__(self, analysis: Analysis) -> None:
        self.plugin = plugin = analysis.plugin
        self.sources: list[Source] = []
        self.targets: dict[Source, list[Target]] = {}
        """Each file's imports of the plugin's own modules."""
        self.unresolved: list[Import] = []
        """The relative imports that lead nowhere."""
        self._inside = os.path.join(plugin.root if plugin.bundled_in else plugin.repository, "")
        self.by_path: dict[Path, Source | None] = {}
        self._trails: dict[tuple[Path, str], list[Path]] = {}
        for source in [plugin.entry, *analysis.evaluation.loaded]:
            if source:
                self._reach(source.path)
        for source in self.sources:
            self._follow(source)

    @cached_property
    def certain(self) -> list[Source]:
        """The files that importing the plugin runs, whatever happens."""
        found = [self.plugin.entry] if self.plugin.entry else []
        for source in found:
            paths = [path for one in self.targets[source] if one.statement.is_top_level for path in one.paths]
            found += [
                other for path in dict.fromkeys(paths) if (other := self.by_path.get(path)) and other not in found
            ]
        return found

    def is_own(self, found: Import) -> bool:
        return any(target.statement is found for target in self.targets[found.line.source])

    def _reach(self, path: Path) -> None:
        if path not in self.by_path:
            text = str(path)
            readable = text.endswith(".py") and text.startswith(self._inside)
            source = self.by_path[path] = self.plugin.files.source(path) if readable else None
            if source:
                self.sources.append(source)

    def _follow(self, source: Source) -> None:
        files = self.plugin.files
        targets = self.targets[source] = []
        for found, folder in self._starts(source):
            parts = found.parts
            if (paths := self._trails.get((folder, found.module))) is None:
                paths = self._trails[folder, found.module] = trail(folder, parts, files)
            if len(paths) < len(parts):
                self.unresolved += [found] if found.level else []
                continue
            if not paths or paths[-1].name == "__init__.py" or not paths[-1].suffix:
                for alias in found.names:
                    paths = paths + trail(folder, (*parts, alias.name), files)[len(parts) :]
            if found.level or self._is_meant(found, folder, paths):
                targets.append(Target(found, folder, paths))
                for path in paths:
                    self._reach(path)

    def _starts(self, source: Source) -> Iterator[tuple[Import, Path]]:
        """Each import with a folder in which it is found, or in which its author may expect it to be."""
        plugin, statements = self.plugin, statements_of(source)
        yield from ((found, base_folder(found)) for found in statements.relative)
        for folder in dict.fromkeys([*plugin.import_roots, parent_of(source.path), plugin.root]):
            listing = plugin.files.listing(folder)
            for top, imports in statements.absolute.items():
                if (f"{top}.py" in listing or listing.get(top)) and (folder != plugin.bundled_in or top == "plugins"):
                    yield from ((found, folder) for found in imports)
        # The plugin's own folder, taken for a package. Many are named after the library that they wrap.
        above, listing = parent_of(plugin.root), plugin.files.listing(plugin.root)
        for found in () if above in plugin.import_roots else statements.absolute.get(plugin.root.name, ()):
            if len(found.parts) > 1 or any(f"{alias.name}.py" in listing for alias in found.names):
                yield found, above

    def _is_meant(self, found: Import, folder: Path, paths: list[Path]) -> bool:
        """Whether an absolute import is after the plugin's own module, and not another of the same name."""
        files, depth = self.plugin.files, len(found.parts)
        module = paths[depth - 1]
        if not str(module).startswith(self._inside):
            return False
        submodules = {path.parent.name if path.name == "__init__.py" else path.stem for path in paths[depth:]}
        wanted = {alias.name for alias in found.names} - submodules - {"*"} if found.names else attributes_used(found)
        if not module.suffix or module == found.line.source.path:
            return bool(submodules) and not wanted
        if folder in self.plugin.import_roots and folder != self.plugin.root:
            return True
        # A module that imports its own name wraps the real one.
        source = files.source(module) if module.name != "__init__.py" else None
        if source and any(other.module == found.module for other in absolute_imports(source).get(found.top, ())):
            return False
        names = files.parsed(module, Names)
        return names is not None and all(map(names.binds, wanted))


def attributes_used(found: Import) -> list[str]:
    """What a file reads from a module that it imports whole."""
    source, bound = found.line.source, found.alias or found.module
    if (key := (attributes_used, bound)) not in source.memo:
        uses = re.compile(rf"(?<![\w.]){re.escape(bound)}\.(?!__)(\w+)")
        lines = (line for line in source.lines if bound in line.text and line.keyword not in ("import", "from"))
        source.memo[key] = list({name for line in lines for name in uses.findall(line.code)})
    return source.memo[key]


@per_analysis
def import_graph(analysis: Analysis) -> Graph:
    return Graph(analysis)
