"""Import statements, the files that they name and the names that those bind, read from text without a parse."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from .files import Files
from .paths import child_of, parent_of
from .python.line import Line
from .python.lines import STRINGS_AND_COMMENTS
from .python.source import Source
from .text import Document, Span, Unreadable

_STATEMENT = re.compile(r"^(?:import|from)\b")
_FURTHER_ON = re.compile(r"[;:][ \t]*(?=(?:import|from)\b)")
_CALL = re.compile(
    r"""(?:import_module|__import__)\(\s*(?:name=)?["'](\w[\w.]*)["']\s*(?:,\s*(?:package=)?__\w+__\s*)?\)"""
)
_CALLERS = frozenset(("import_module", "__import__"))
_BRANCHING = frozenset(("def", "lambda", "if", "elif", "else", "try", "except", "and", "or", "import"))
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
    is_call: bool = False
    """Whether it is written as `import_module("name")`."""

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
        for header in () if self.line.keyword == "def" else self.line.ancestors():
            if header.keyword == "def":
                return
            yield header

    @property
    def function(self) -> Line | None:
        return self.line.function

    @property
    def is_top_level(self) -> bool:
        return self.line.parent is None and self.line.keyword != "def"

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


class Statements:
    def __init__(self, source: Source) -> None:
        self.all: list[Import] = []
        self.relative: list[Import] = []
        self.absolute: dict[str, list[Import]] = {}
        for line in source.search(_STATEMENT):
            if _read not in line.memo:
                line.memo[_read] = _read(line)
            self.all += line.memo[_read]
        for found in [*self.all, *_further_on(source), *_calls(source)]:
            (self.relative if found.level else self.absolute.setdefault(found.top, [])).append(found)


def statements_of(source: Source) -> Statements:
    if Statements not in source.memo:
        source.memo[Statements] = Statements(source)
    return source.memo[Statements]


def imports_of(source: Source) -> list[Import]:
    """Those that start a line, at any depth."""
    return statements_of(source).all


def absolute_imports(source: Source) -> dict[str, list[Import]]:
    """By the first part of the module's name."""
    return statements_of(source).absolute


def _calls(source: Source) -> Iterator[Import]:
    text = source.document.text
    for line in source.search(_CALL) if "import_module(" in text or "__import__(" in text else ():
        # In the header of a clause or beside a condition, it is not plain when the call is made.
        if _CALLERS & line.words and _BRANCHING.isdisjoint(line.words):
            yield from (Import(line, 0, call[1], call.start(1), is_call=True) for call in _CALL.finditer(line.text))


def _further_on(source: Source) -> Iterator[Import]:
    """The statements after a semicolon, and those in a one-line `def`."""
    for line in source.search(_FURTHER_ON):
        if line.keyword in ("", "import", "from", "def") and "import" in line.words:
            code = STRINGS_AND_COMMENTS.sub(lambda found: "_" * len(found[0]), line.text)
            yield from (found for gap in _FURTHER_ON.finditer(code) for found in _read(line, gap.end()))


def _read(line: Line, offset: int = 0) -> list[Import]:
    head = _FROM.match(line.text, offset)
    aliases = []
    for found in _ALIAS.finditer(line.text, head.end() if head else offset + len("import")):
        if found[1]:
            break
        if found[2]:
            aliases.append(Alias(found[2], found[3] or found[2], found.start()))
    if head:
        return [Import(line, len(head[1]), head[2], head.start(1), aliases)] if aliases else []
    if not line.text.startswith("import", offset):
        return []
    return [Import(line, 0, name, start, alias=bound if bound != name else None) for name, bound, start in aliases]


def trail(folder: Path, parts: Sequence[str], files: Files) -> list[Path]:
    """What importing a dotted name from a folder opens, a path a part, as far as they exist.

    That is a module, a package's `__init__.py`, or the folder of a package that has none.
    """
    found = []
    for part in parts:
        listing = files.listing(folder)
        package = child_of(folder, part) if listing.get(part) else None
        if package and "__init__.py" in files.listing(package):
            found.append(child_of(package, "__init__.py"))
        elif f"{part}.py" in listing:
            return [*found, child_of(folder, f"{part}.py")]
        elif package:
            found.append(package)
        else:
            break
        folder = package
    return found


def module_names(folder: Path, files: Files) -> list[str]:
    """What could be imported from a folder."""
    listing = files.listing(folder)
    names = (name.removesuffix(".py") for name, is_folder in listing.items() if is_folder or name.endswith(".py"))
    return [name for name in names if name.isidentifier()]


def base_folder(found: Import) -> Path:
    """The folder that a relative import's dots mean."""
    folder = found.line.source.path
    for _ in range(found.level):
        folder = parent_of(folder)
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
