"""A plugin's import statements and the files that they lead to, read from the text without a parse."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple

from .analysis import Analysis, per_analysis
from .files import Files, Unreadable
from .python.line import Line
from .python.source import Source
from .text import Document, Span

_STATEMENT = re.compile(r"^(?:import|from)\b")
_FROM = re.compile(r"from\s*(\.*)([\w.]*)[\s\\]*\bimport\b")
_ALIAS = re.compile(r"#[^\r\n]*|(;)|([\w.]+|\*)(?:\s+as\s+(\w+))?")
_IMPORT_FAILURE = re.compile(r"ImportError|ModuleNotFoundError|\b(?:Base)?Exception\b|^except\s*:")
_OPEN_NAMESPACE = re.compile(r"def __getattr__\(\s*(?!self)|import \*|globals\(\)|sys\.modules\[|__path__")
_BINDS_NEXT = re.compile(r"\b(?:def|class|as|type)\s+$|\b(?:import|global|for)\s[\w\s,.()]*$")
_TARGETS = re.compile(r"(?:^|[;:=(])[\s\w,()\[\]*]*$")
_ENDS_TARGET = re.compile(r"[ \t]*(?:[:,)\]#\r\n]|=(?!=)|\Z)")


class Alias(NamedTuple):
    name: str
    bound: str
    start: int
    """In the line's text."""


class Import(NamedTuple):
    """`import a, b` is two of these."""

    line: Line
    level: int
    """The number of leading dots."""
    module: str
    start: int
    """Where the module, dots included, starts in the line's text."""
    names: Sequence[Alias] = ()
    """What follows `from module import`."""
    alias: str | None = None
    """What follows `import module as`."""

    @property
    def top(self) -> str:
        return self.module.partition(".")[0]

    @property
    def parts(self) -> tuple[str, ...]:
        return tuple(self.module.split(".")) if self.module else ()

    @property
    def span(self) -> Span:
        return self.span_of(self.start, self.level + len(self.module))

    def span_of(self, start: int, length: int) -> Span:
        whole = self.line.span
        return Span(whole.document, whole.start + start, whole.start + start + length)

    @property
    def headers(self) -> Iterator[Line]:
        """The clauses that it stands in, up to its function."""
        for header in self.line.ancestors():
            if header.keyword == "def":
                return
            yield header

    @property
    def function(self) -> Line | None:
        return next((header for header in self.line.ancestors() if header.keyword == "def"), None)

    @property
    def catcher(self) -> Line | None:
        """The `try` or `with` that would catch its failure."""
        for header in self.headers:
            handlers = [clause.line for clause in header.block.clauses] if header.keyword == "try" else []
            if header.keyword == "with" and "suppress" in header.words:
                handlers = [header]
            if any(_IMPORT_FAILURE.search(handler.code.partition(" as ")[0]) for handler in handlers):
                return header
        return None

    @property
    def guarded(self) -> bool:
        """Whether it may be skipped, or may fail without harm."""
        branches = ("if", "elif", "else", "except", "case")
        return self.catcher is not None or any(header.keyword in branches for header in self.headers)


class _Statements:
    def __init__(self, source: Source) -> None:
        self.all: list[Import] = []
        self.relative: list[Import] = []
        self.absolute: dict[str, list[Import]] = {}
        for line in source.search(_STATEMENT):
            if _read not in line.memo:
                line.memo[_read] = _read(line)
            self.all += line.memo[_read]
        for found in self.all:
            (self.relative if found.level else self.absolute.setdefault(found.top, [])).append(found)


def _statements(source: Source) -> _Statements:
    if _Statements not in source.memo:
        source.memo[_Statements] = _Statements(source)
    return source.memo[_Statements]


def imports_of(source: Source) -> list[Import]:
    """Those that start a line, at any depth."""
    return _statements(source).all


def absolute_imports(source: Source) -> dict[str, list[Import]]:
    """By the first part of the module's name."""
    return _statements(source).absolute


def _read(line: Line) -> list[Import]:
    head = _FROM.match(line.text)
    aliases = []
    for found in _ALIAS.finditer(line.text, head.end() if head else len("import")):
        if found[1]:
            break
        if found[2]:
            aliases.append(Alias(found[2], found[3] or found[2], found.start()))
    if head:
        return [Import(line, len(head[1]), head[2], head.start(1), aliases)] if aliases else []
    if line.keyword != "import":
        return []
    return [Import(line, 0, name, start, alias=bound if bound != name else None) for name, bound, start in aliases]


@lru_cache(maxsize=8192)
def _child(folder: Path, name: str) -> Path:
    return folder / name


@lru_cache(maxsize=8192)
def _parent(path: Path) -> Path:
    return path.parent


def trail(folder: Path, parts: Sequence[str], files: Files) -> list[Path]:
    """What importing a dotted name from a folder opens, a path a part, as far as they exist.

    That is a module, a package's `__init__.py`, or the folder of a package that has none.
    """
    found = []
    for part in parts:
        listing = files.listing(folder)
        package = _child(folder, part) if listing.get(part) else None
        if package and "__init__.py" in files.listing(package):
            found.append(_child(package, "__init__.py"))
        elif f"{part}.py" in listing:
            return [*found, _child(folder, f"{part}.py")]
        elif package:
            found.append(package)
        else:
            break
        folder = package
    return found


def base_folder(found: Import) -> Path:
    """The folder that a relative import's dots mean."""
    folder = found.line.source.path
    for _ in range(found.level):
        folder = _parent(folder)
    return folder


def relative_name(importer: Path, path: Path) -> str | None:
    """How one file names another, or a folder, in a relative import. None where a part is no identifier."""
    target = path.parent if path.name == "__init__.py" else path.with_suffix("")
    steps = Path(os.path.relpath(target, importer.parent)).parts
    names = [step for step in steps if step != ".."]
    return "." * (1 + len(steps) - len(names)) + ".".join(names) if all(map(str.isidentifier, names)) else None


class Names:
    """Which names a file's text may bind. It errs towards yes, and is cheap on files that are never cut into lines."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self._found: dict[str, bool] = {}

    @cached_property
    def open(self) -> bool:
        """Whether names or submodules may appear that the text does not show."""
        return isinstance(self.document, Unreadable) or bool(_OPEN_NAMESPACE.search(self.document.text))

    def binds(self, name: str) -> bool:
        if name not in self._found:
            uses = re.finditer(rf"{re.escape(name)}\b", self.document.text)
            self._found[name] = any(self._is_binding(use) for use in uses)
        return self._found[name]

    def _is_binding(self, use: re.Match[str]) -> bool:
        text = self.document.text
        before = text[max(text.rfind("\n", 0, use.start()) + 1, use.start() - 500) : use.start()].lstrip("\ufeff")
        if before[-1:].isalnum() or before.endswith(("_", ".")):
            return False
        after = text[use.end() : use.end() + 500]
        return bool(_BINDS_NEXT.search(before) or (_TARGETS.search(before) and _ENDS_TARGET.match(after)))


def defined_names(source: Source) -> set[str | None]:
    """The names of a file's plain top-level definitions. It is quick after an edit; `Names` knows the other ways."""
    if defined_names not in source.memo:
        lines = (block.line for block in source.body)
        source.memo[defined_names] = {line.defines or line.text[:80].partition(" ")[0].rstrip(":") for line in lines}
    return source.memo[defined_names]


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
        self._inside = os.path.join(plugin.repository, "")
        self.by_path: dict[Path, Source | None] = {}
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
            paths = [path for one in self.targets[source] if not one.statement.line.parent for path in one.paths]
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
            paths = trail(folder, parts := found.parts, files)
            if len(paths) < len(parts):
                self.unresolved += [found] if found.level else []
                continue
            if not paths or paths[-1].name == "__init__.py" or not paths[-1].suffix:
                for alias in found.names:
                    paths += trail(folder, (*parts, alias.name), files)[len(parts) :]
            if found.level or self._is_meant(found, folder, paths):
                targets.append(Target(found, folder, paths))
                for path in paths:
                    self._reach(path)

    def _starts(self, source: Source) -> Iterator[tuple[Import, Path]]:
        """Each import with a folder in which it is found, or in which its author may expect it to be."""
        plugin, statements = self.plugin, _statements(source)
        yield from ((found, base_folder(found)) for found in statements.relative)
        for folder in dict.fromkeys([*plugin.import_roots, _parent(source.path), plugin.root]):
            listing = plugin.files.listing(folder)
            for top, imports in statements.absolute.items():
                if f"{top}.py" in listing or listing.get(top):
                    yield from ((found, folder) for found in imports)
        # The plugin's own folder, taken for a package. Many are named after the library that they wrap.
        above, listing = _parent(plugin.root), plugin.files.listing(plugin.root)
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
        wanted = {alias.name for alias in found.names} - submodules - {"*"} if found.names else _attributes_used(found)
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


def _attributes_used(found: Import) -> list[str]:
    source, bound = found.line.source, found.alias or found.module
    if (key := (_attributes_used, bound)) not in source.memo:
        uses = re.compile(rf"(?<![\w.]){re.escape(bound)}\.(?!__)(\w+)")
        lines = (line for line in source.lines if bound in line.text and line.keyword not in ("import", "from"))
        source.memo[key] = list({name for line in lines for name in uses.findall(line.code)})
    return source.memo[key]


@per_analysis
def import_graph(analysis: Analysis) -> Graph:
    return Graph(analysis)
