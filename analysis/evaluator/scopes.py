"""Where names live, and where the evaluator stands."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import libcst as cst

from ..python.block import Block, per_block
from ..python.line import Line, Site
from ..values import Class, External, Function, Item, Unknown, Value

if TYPE_CHECKING:
    from .branches import Guard
    from .evaluator import Evaluator


@per_block
def read_when_made(block: Block) -> frozenset[str]:
    """The names that a definition may read at once: those in defaults, and in a class's own body."""
    line = block.line
    if line.keyword == "def":
        return line.words - {line.defines} if "=" in line.text else frozenset()
    inner = (read_when_made(part) for child in block.body for part in (child, *child.clauses))
    return frozenset().union(line.words if line.keyword == "class" or line.parent else (), *inner) - {line.defines}


class Lazy(Value):
    """A binding whose statement is parsed and evaluated only if its value is needed."""

    def __init__(self, frame: Frame, line: Line, work_out: Callable[[Frame], Value]) -> None:
        self._frame = frame
        self._line = line
        self._work_out = work_out
        self._value: Value | None = None
        self.guard = frame.evaluator.branches.guard

    def reads(self, name: str) -> bool:
        """Whether it is still put off, and would read a name."""
        return self._value is None and name in read_when_made(self._line.block)

    def force(self) -> Value:
        if self._value is None:
            self._value = Unknown(Site(self._line))  # What a definition that needs itself gets.
            evaluator = self._frame.evaluator
            with evaluator.catching_up(self.guard):
                self._value = self._work_out(Frame(evaluator, self._frame.scope, self._line))
        return self._value


class Scope:
    path: Path | None = None
    """A module's file, or the folder of a package that has none."""
    function: Function | None = None
    """The function whose call this is."""
    owner: Class | None = None
    """The class whose body this is."""
    open = False
    """Whether it may have names that the evaluator did not see bound."""
    jumped: list[tuple[str, Value]] | None = None
    """In a turn of a loop, what names held at each `continue` or `break`. The rest of the turn never sees that."""
    pending: Callable[[], object] | None = None
    """Runs a class's body, which waits until a member is asked for."""

    def __init__(self, kind: Literal["module", "class", "function"], parent: Scope | None, guard: Guard | None) -> None:
        self.kind = kind
        self.parent = parent
        self.guard = guard
        self.module: Scope = parent.module if parent else self
        self.names: dict[str, Value] = {}
        self.outer: dict[str, Scope] = {}
        """The home of each name that is declared `global` or `nonlocal`."""
        self.annotated: list[str] = []
        """The names that have an annotation, in order: a record class's fields."""

    def complete(self) -> None:
        if self.pending:
            run, self.pending = self.pending, None
            run()

    def own(self, name: str) -> Value | None:
        if self.pending:
            self.complete()
        value = self.names.get(name)
        return value.force() if type(value) is Lazy else value

    def catch_up_before_rebinding(self, name: str) -> None:
        for value in list(self.names.values()):
            if type(value) is Lazy and value.reads(name):
                value = value.force()
            if type(value) is Class and value.scope.pending and value.block and name in read_when_made(value.block):
                value.scope.complete()

    def home(self, name: str) -> Scope | None:
        """The scope that a name is read from."""
        scope = self
        while scope is not None:
            if name in scope.names:
                return scope
            scope = scope.outer.get(name) or scope.parent
        return None

    def enclosing(self) -> Scope:
        """The scope that functions defined here close over. They do not see a class's names."""
        return self.parent.enclosing() if self.kind == "class" and self.parent else self

    def mentions_own(self, line: Line) -> bool:
        """Whether a line names something of the plugin's own, so that running it later could give another result."""
        return any(map(self.is_own, line.words))

    def is_own(self, name: str) -> bool:
        home = self.home(name)
        return home is not None and type(home.names[name]) is not External


class Frame:
    """One run of a module, class or function body, and the line that it has reached."""

    def __init__(self, evaluator: Evaluator, scope: Scope, line: Line) -> None:
        self.evaluator = evaluator
        self.scope = scope
        self.line = line
        self.returns: list[Value] = []
        self.yields: list[Item] = []

    def site(self, node: cst.CSTNode | None = None) -> Site:
        return tuple.__new__(Site, (self.line, node))  # Twice as fast as `Site(...)`, on the hottest path.

    def unknown(self, node: cst.CSTNode | None = None, type: str | None = None) -> Unknown:
        return Unknown(Site(self.line, node), type)

    def bind(self, name: str, value: Value) -> None:
        home = self.scope.outer.get(name, self.scope)
        if home.kind == "module" and name in home.names:
            self.evaluator.step(self.line, len(home.names) >> 5)
            home.catch_up_before_rebinding(name)
        if type(value) is Lazy and self.evaluator.branches.guard is None:
            home.names[name] = value  # Most of what importing does, and there is nothing to note about it.
        else:
            self.evaluator.store(home, home.names, name, value)
