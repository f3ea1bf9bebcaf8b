"""Find the plugin's own modules and run each once. Every other module is known only by name."""

from __future__ import annotations

import os
import sys
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from ..paths import child_of, parent_of
from ..plugin import Loader
from ..python.line import Site
from ..python.syntax import hides_names
from ..values import Const, Entry, External, Instance, Item, Mapping, Module, Sequence, Unknown, Value, options, text_of
from .branches import NEXT
from .containers import iterate
from .scopes import Frame, Scope

if TYPE_CHECKING:
    from .evaluator import Evaluator

_NOT_EVERYWHERE = frozenset(("fcntl", "msvcrt", "pwd", "grp", "resource", "termios", "tty", "pty", "winreg"))


def _slug(name: str) -> str:
    return name.replace("-", "_").replace(".", "_")


class Modules:
    def __init__(self, evaluator: Evaluator) -> None:
        self.evaluator = evaluator
        self.plugin = evaluator.plugin
        self.inputs = evaluator.inputs
        self.by_path: dict[Path, Module] = {}
        self._by_name: dict[str, Value] = {}
        self._added_roots: list[Path] = []
        self._risky: set[Path] = set()
        self._own_folders: dict[Path, bool] = {}

    def entry(self, path: Path) -> Module:
        """Import the plugin as Hermes does."""
        point = self.plugin.entry_point
        if point and isinstance(module := self.absolute(point.module, None), Module) and module.scope.path == path:
            return module
        if self.plugin.loader is Loader.MEMORY:
            return self.load(path, f"_hermes_user_memory.{self.plugin.root.name}")
        return self.load(path, f"hermes_plugins.{_slug(self.plugin.name)}")

    def own_path(self, path: Path) -> Path | None:
        """The path made plain, if it lies in the plugin's repository. A link that leads out does not."""
        path = Path(os.path.normpath(path))
        if path not in self._own_folders:
            inside = path.is_absolute() and "\0" not in str(path) and path.is_relative_to(self.plugin.repository)
            self._own_folders[path] = inside and any(
                os.path.realpath(path).startswith(bound) or os.path.realpath(path) == bound[:-1]
                for bound in self._bounds
            )
        return path if self._own_folders[path] else None

    @cached_property
    def _bounds(self) -> list[str]:
        return [os.path.join(os.path.realpath(folder), "") for folder in (self.plugin.repository, self.plugin.root)]

    def add_root(self, folder: Value, site: Site) -> None:
        for option in options(folder):
            if self.evaluator.host.recording:
                self.evaluator.evaluation.search_path_edits.append((site, option))
            named = option.value if isinstance(option, Const) else None
            if isinstance(named, str | Path) and (path := self.own_path(Path(named))):
                self._added_roots.insert(0, path)

    def alias(self, name: Value, module: Value) -> None:
        """What a store into `sys.modules` does."""
        if (text := text_of(name)) is not None and isinstance(module, Module | Instance):
            self._by_name[text] = module

    def loaded(self, name: str) -> Value | None:
        return self._by_name.get(name)

    def outside(self, name: str, site: Site | None) -> External:
        top = name.partition(".")[0]
        self.evaluator.import_risks += top not in sys.stdlib_module_names or top in _NOT_EVERYWHERE
        return External(name.removeprefix("builtins.").replace("typing_extensions", "typing"), site)

    def unknown_import(self, site: Site) -> Value:
        self.evaluator.import_risks += 1
        return Unknown(site)

    def absolute(self, name: str, site: Site | None) -> Value:
        parts = name.split(".")
        if parts[0] in sys.stdlib_module_names:
            return self.outside(name, site)
        for length in range(len(parts), 0, -1):
            known = self._by_name.get(".".join(parts[:length]))
            if known and (found := self._descend(known, parts[length:])):
                return self._imported(found)
        if parts[0] in ("hermes_plugins", "plugins") and len(parts) > 1 and _slug(parts[1]) in self._own_names:
            folders = [(self.plugin.root, parts[2:], parts[:2])]
        else:
            folders = [(root, parts, []) for root in self._roots_with(parts[0])]
        for folder, rest, prefix in folders:
            if self._locate(folder, rest):
                module = (
                    self.load(self._package(folder), ".".join(prefix)) if prefix else self._step(folder, rest[0], "")
                )
                if found := module and self._descend(module, rest if prefix else rest[1:]):
                    return self._imported(found)
        return self.outside(name, site)

    def relative(self, importer: Scope, level: int, name: str, site: Site) -> Value | None:
        """None where there is no such module."""
        assert importer.path is not None
        folder, package = parent_of(importer.path), text_of(importer.own("__package__")) or ""
        for _ in range(level - 1):
            folder, package = parent_of(folder), package.rpartition(".")[0]
        if level > 1 and not self._is_inside(str(folder)):
            return self.unknown_import(site)
        parts = name.split(".") if name else []
        start = self.by_path.get(self._package(folder))
        # A module loaded by its file name has no package whose `__init__.py` has run.
        if start is None and parts:
            start, parts = self._step(folder, parts[0], package), parts[1:]
        elif start is None:
            start = self.load(self._package(folder), package)
        found = start and self._descend(start, parts)
        return self._imported(found) if found else None

    def member(self, scope: Scope, name: str, site: Site) -> Value | None:
        """An attribute of a module, which may be a submodule that is yet to be imported."""
        if found := scope.own(name) or self._descend(Module(scope), [name]):
            return self._imported(found) if isinstance(found, Module) else found
        if name.startswith("__"):
            return Unknown(site)
        if (fallback := scope.own("__getattr__")) and self.evaluator.stack.count(getattr(fallback, "node", None)) < 2:
            return self.evaluator.call(fallback, [Const(name, site)], site=site)
        return Unknown(site) if scope.open else None

    def as_mapping(self, scope: Scope) -> Mapping:
        entries = {name: Entry(Const(name), scope.own(name) or Unknown()) for name in list(scope.names)}
        return Mapping(entries, open=scope.open)

    def load(self, path: Path, name: str | None = None) -> Module:
        """`path` is a Python file, or a folder that has no `__init__.py`."""
        if path in self.by_path:
            return self.by_path[path]
        evaluator, name = self.evaluator, name or path.stem
        scope = Scope("module", None, evaluator.branches.guard)
        scope.path = path
        module = self.by_path[path] = self._by_name[name] = Module(scope)
        is_package = path.name == "__init__.py" or path.suffix != ".py"
        package = name if is_package else name.rpartition(".")[0]
        scope.names.update(__name__=Const(name), __package__=Const(package), __file__=Const(str(path)))
        if is_package:
            folder = path.parent if path.suffix == ".py" else path
            scope.names["__path__"] = evaluator.made(Sequence("list", [Item(Const(str(folder)))]))
        if path.suffix != ".py" or (source := self.inputs.source(path)) is None:
            return module
        evaluation = evaluator.evaluation
        if evaluator.host.recording:
            evaluation.loaded.append(source)
        scope.open = hides_names(source)
        if source.body:
            risks, aside, evaluator.aside = evaluator.import_risks, evaluator.aside, None
            ended = evaluator.run_suite(Frame(evaluator, scope, source.body[0].line), source.body)
            evaluator.aside = aside
            if not ended & NEXT:
                scope.open = True
                evaluator.import_risks += 1
                at_import = evaluator.host.recording and not evaluator.stack
                evaluation.fails |= at_import and evaluator.branches.guard is None
            if evaluator.import_risks > risks:
                self._risky.add(path)
        return module

    def _imported(self, module: Value) -> Value:
        self.evaluator.import_risks += isinstance(module, Module) and module.scope.path in self._risky
        return module

    def _roots_with(self, top: str) -> list[Path]:
        """Where a top-level name of the plugin's own may come from.

        This is wider than Python's search, so that a plugin with a wrong import, or one that counts on being
        installed, is still understood. The rules on imports judge the import itself.
        """
        roots = [*self._added_roots, *self.plugin.import_roots, self.plugin.root]
        if top not in self._hermes_modules:
            roots += self._likely_roots
        listing, file = self.inputs.listing, f"{top}.py"
        return [root for root in roots if (listing(root).get(top) or file in listing(root)) and self._holds(root, top)]

    def _is_inside(self, path: str) -> bool:
        return os.path.join(os.path.normpath(path), "").startswith(os.path.join(self.plugin.repository, ""))

    def _holds(self, root: Path, top: str) -> bool:
        return root is self.plugin.root or self._is_inside(str(child_of(root, top)))

    @cached_property
    def _own_names(self) -> set[str]:
        return {_slug(self.plugin.name), _slug(self.plugin.root.name)}

    @cached_property
    def _hermes_modules(self) -> frozenset[str]:
        return self.evaluator.contract.builtin_names(self.evaluator.version).modules

    @cached_property
    def _likely_roots(self) -> list[Path]:
        root, repository = self.plugin.root, self.plugin.repository
        above = [folder for folder in root.parents if folder.is_relative_to(repository.parent)]
        return [root / "src", *above, *(folder / "src" for folder in above[:-1])]

    def _package(self, folder: Path) -> Path:
        return child_of(folder, "__init__.py") if "__init__.py" in self.inputs.listing(folder) else folder

    def _locate(self, folder: Path, parts: list[str]) -> bool:
        """Whether a dotted name leads to a module, found without running the packages on the way."""
        for index, part in enumerate(parts):
            listing = self.inputs.listing(folder)
            if not listing.get(part):
                return index == len(parts) - 1 and f"{part}.py" in listing
            folder = child_of(folder, part)
        return not parts or any(name.endswith(".py") for name in self.inputs.listing(folder))

    def _step(self, folder: Path, name: str, package: str) -> Module | None:
        listing, dotted = self.inputs.listing(folder), f"{package}.{name}" if package else name
        if listing.get(name):
            path = self._package(child_of(folder, name))
            if path.suffix == ".py" or f"{name}.py" not in listing:
                return self.load(path, dotted)
        return self.load(child_of(folder, f"{name}.py"), dotted) if f"{name}.py" in listing else None

    def _descend(self, package: Value, parts: list[str]) -> Value | None:
        for part in parts:
            names = package.scope.names if isinstance(package, Module) else getattr(package, "attributes", {})
            name = text_of(names.get("__name__")) or ""
            found = self._by_name.get(f"{name}.{part}") if name else None
            for item in iterate(names["__path__"]) if "__path__" in names and not found else ():
                if (folder := text_of(item.value)) and self._is_inside(folder):
                    found = found or self._step(Path(folder), part, name)
            if found is None:
                return None
            package = found
        return package
