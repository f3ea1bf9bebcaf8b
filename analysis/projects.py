"""What a pip project's metadata says about plugins: its entry points, and where its packages lie."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from .files import Files
from .text import Document, Span

PLUGIN_GROUP = "hermes_agent.plugins"
MEMORY_GROUP = "hermes_agent.memory_providers"
PROJECT_FILES = ("pyproject.toml", "setup.cfg", "setup.py")
SITE_FOLDERS = ("site-packages", "dist-packages")

_NAMESPACE = re.compile(r"hermes[_-]?(?:agent|cli)?[._](?:plugin|memory)", re.IGNORECASE)
_ASSIGNMENT = re.compile(r"\s*([^=\s][^=]*?)\s*=\s*(\S[^\[]*?)\s*(?:\[.*)?")


class EntryPoint(NamedTuple):
    group: str
    name: str
    target: str
    """`module` or `module:attribute`."""
    span: Span
    """The target."""
    group_span: Span
    unquoted: bool = False
    """Whether TOML takes the dot in the group's name for a table within a table."""

    @property
    def module(self) -> str:
        return self.target.partition(":")[0].strip()

    @property
    def attribute(self) -> str:
        return self.target.partition(":")[2].partition("[")[0].strip()

    @property
    def loads_plugin(self) -> bool:
        """True also in a misspelled group, which is a fault of its own."""
        return "capabilit" not in self.group


class Metadata(NamedTuple):
    entry_points: tuple[EntryPoint, ...] = ()
    """Those in any group that looks like one of Hermes's, so that a misspelled group can be reported."""
    package_folders: tuple[tuple[str, str], ...] = ()
    """Each package and the folder that the build takes it from. The name "" stands for every package."""


class Project:
    """A folder with a project file, or a `site-packages` folder."""

    def __init__(self, folder: Path, files: Files) -> None:
        self.folder = folder
        self.files = files
        listing = files.listing(folder)
        if folder.name in SITE_FOLDERS:
            paths = [folder / name / "entry_points.txt" for name in listing if name.endswith(".dist-info")]
        else:
            paths = [folder / name for name in PROJECT_FILES if name in listing]
        read = [metadata for path in paths if (metadata := files.parsed(path, _read))]
        self.entry_points = [point for metadata in read for point in metadata.entry_points]
        self.package_folders = [pair for metadata in read for pair in metadata.package_folders]

    @property
    def import_roots(self) -> list[Path]:
        chosen = [self.folder / folder for package, folder in self.package_folders if not package]
        usual = [self.folder / "src"] if self.files.listing(self.folder).get("src") else []
        return list(dict.fromkeys([*chosen, *usual, self.folder]))

    def module_path(self, module: str) -> Path | None:
        """The file that a dotted name means once the project is installed."""
        if not all(part.isidentifier() for part in module.split(".")):
            return None
        for package, folder in self.package_folders:
            if package and f"{module}.".startswith(f"{package}."):
                return self._module_below(self.folder / folder, module.split(".")[package.count(".") + 1 :])
        found = (self._module_below(root, module.split(".")) for root in self.import_roots)
        return next(filter(None, found), None)

    def _module_below(self, folder: Path, parts: list[str]) -> Path | None:
        path = folder.joinpath(*parts)
        if "__init__.py" in self.files.listing(path):
            return path / "__init__.py"
        single = path.with_name(f"{path.name}.py") if parts else None
        return single if single and self.files.is_file(single) else None


def _read(document: Document) -> Metadata:
    if not _NAMESPACE.search(document.text):
        return Metadata()
    read = {".toml": _read_toml, ".py": _read_setup_script}.get(document.path.suffix, _read_ini)
    declared, folders = read(document.text)
    inside = [
        (package, folder)
        for package, folder in folders.items()
        if isinstance(package, str) and isinstance(folder, str) and not re.match(r"[/\\]|\w:|.*\.\.", folder)
    ]
    return Metadata(tuple(_entry_points(document, declared)), tuple(inside))


def _entry_points(document: Document, declared: dict[Any, Any]) -> Iterator[EntryPoint]:
    for group, entries, unquoted in _groups(declared):
        group_span = locate(document, 0, f"({re.escape(group)})")
        for name, target in _pairs(entries):
            pattern = rf"""{re.escape(name)}["']?\s*=\s*["']?({re.escape(target)})"""
            yield EntryPoint(group, name, target, locate(document, group_span.end, pattern), group_span, unquoted)


def _groups(declared: dict[Any, Any]) -> Iterator[tuple[str, object, bool]]:
    for group, entries in declared.items():
        if isinstance(group, str) and _NAMESPACE.match(group):
            yield group, entries, False
        else:
            inner = {f"{group}.{key}": table for key, table in _table(entries).items() if isinstance(table, dict)}
            yield from ((name, table, True) for name, table in inner.items() if _NAMESPACE.match(name))


def _pairs(entries: object) -> list[tuple[str, str]]:
    if isinstance(entries, dict):
        return [pair for pair in entries.items() if all(isinstance(part, str) for part in pair)]
    lines = entries.splitlines() if isinstance(entries, str) else entries if isinstance(entries, list | tuple) else ()
    return [(found[1], found[2]) for line in lines if (found := _ASSIGNMENT.fullmatch(str(line)))]


def locate(document: Document, start: int, pattern: str) -> Span:
    """None of the parsers keeps positions, so a place is the first match outside comments."""
    for found in re.compile(f"#.*|{pattern}").finditer(document.text, start):
        if found[1] is not None:
            return Span(document, *found.span(1))
    return document.line_span(document.position(start).line)


def _table(data: Any, *keys: str) -> dict[Any, Any]:
    for key in keys:
        data = data.get(key) if isinstance(data, dict) else None
    return data if isinstance(data, dict) else {}


def _read_toml(text: str) -> tuple[dict[Any, Any], dict[Any, Any]]:
    import tomllib

    try:
        data = tomllib.loads(text)
    except (ValueError, RecursionError):
        return {}, {}
    folders = dict(_table(data, "tool", "setuptools", "package-dir"))
    where = _table(data, "tool", "setuptools", "packages", "find").get("where")
    if isinstance(where, list) and where:
        folders.setdefault("", where[0])
    return _table(data, "project", "entry-points") or _table(data, "tool", "poetry", "plugins"), folders


def _read_ini(text: str) -> tuple[dict[Any, Any], dict[Any, Any]]:
    import configparser

    parser = configparser.ConfigParser(delimiters="=", interpolation=None, strict=False)
    parser.optionxform = lambda optionstr: optionstr
    try:
        parser.read_string(text)
    except configparser.Error:
        return {}, {}
    sections = {name: dict(section) for name, section in parser.items()}
    lines = [line.rpartition("=") for line in sections.get("options", {}).get("package_dir", "").splitlines() if line]
    folders = {package.strip(): folder.strip() for package, _, folder in lines}
    return sections.get("options.entry_points", sections), folders


def _read_setup_script(text: str) -> tuple[dict[Any, Any], dict[Any, Any]]:
    import ast
    import warnings
    from contextlib import suppress

    unreadable = (SyntaxError, ValueError, TypeError, RecursionError, MemoryError)
    given: dict[str, Any] = {}
    with suppress(*unreadable), warnings.catch_warnings(action="ignore"):
        module = ast.parse(text)
        assignments = (node for node in module.body if isinstance(node, ast.Assign))
        constants = {ast.unparse(node.targets[0]): node.value for node in assignments}
        for node in ast.walk(module):
            if isinstance(node, ast.keyword) and node.arg in ("entry_points", "package_dir"):
                with suppress(*unreadable):
                    given[node.arg] = ast.literal_eval(constants.get(ast.unparse(node.value), node.value))
    points = given.get("entry_points")
    return _read_ini(points)[0] if isinstance(points, str) else _table(points), _table(given, "package_dir")
