"""The state of one evaluation, and the operations through which its parts call each other."""

from __future__ import annotations

import builtins
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import TypeVar

import libcst as cst

from .. import values
from ..contract import Contract, Version
from ..plugin import Loader, Plugin
from ..python.line import Line, Site
from ..python.syntax import first_error
from ..registrations import Argument, Evaluation
from ..text import Unreadable
from ..values import (
    Class,
    Const,
    Either,
    External,
    Function,
    Instance,
    Item,
    Module,
    Namespace,
    Unknown,
    Value,
    text_of,
)
from . import assignments, attributes, calls, containers, deferred, expressions, statements
from .arguments import Call
from .branches import LOADED_EARLIER, Branches, Guard, Owner, Table, join
from .definitions import locals_of
from .host import Host
from .inputs import Inputs
from .modules import Modules
from .scopes import Frame, Lazy, Scope
from .spoiling import Spoiler

MAX_STEPS = 100_000
"""A step is a statement or a turn of a loop. A large public plugin takes a few thousand."""

Made = TypeVar("Made", bound=Value)

_numbers = count(1)
_BUILT_IN = frozenset(dir(builtins))


class OutOfSteps(Exception):
    pass


class Evaluator:
    """An abstract interpreter that imports a plugin and calls its `register`, and runs none of it.

    After `run`, rules may go on asking through `attribute`, `call`, `evaluate`, `lookup` and `module`.
    """

    SPECULATION = 120
    """The steps that a call with no way to `ctx` may spend under unknown conditions before it is cut short."""

    def __init__(self, plugin: Plugin, contract: Contract, version: Version) -> None:
        self.inputs = Inputs(plugin)
        self.contract = contract
        self.version = version
        self.number = next(_numbers)
        self.evaluation = Evaluation()
        self.branches = Branches()
        self.host = Host(self)
        self.modules = Modules(self)
        self.spoiler = Spoiler(self)
        self.stack: list[object] = []
        """The functions that are running."""
        self.entered: set[object] = set()
        self.functions: dict[Line, Function] = {}
        self.lambdas: list[Function] = []
        self.instances: list[Instance] = []
        self.import_risks = 0
        """Counts the imports that may have failed, so that `except ImportError` is run only where it can be."""
        self._born_empty: list[values.Container] = []
        self._ran_unseen_code = False
        self.last_call_raised = False
        self.subclasses_watched = False
        """Whether defining a class may run an `__init_subclass__` or a metaclass of the plugin's."""
        self.aside: tuple[Guard | None] | None = None
        """Inside a call that has no way to `ctx`, the guard under which it began."""
        self.speculated = 0
        self.fruitless: set[object] = set()
        """The functions that have used up an allowance of speculation."""
        self._steps = 0
        self._line: Line | None = None
        self._running = False
        self._is_catching_up = False

    @property
    def plugin(self) -> Plugin:
        return self.inputs.plugin

    def holds_for(self, plugin: Plugin, contract: Contract, version: Version) -> bool:
        """Whether this finished evaluation is also that of the plugin as it is now. If so, it becomes that."""
        same_host = contract is self.contract and version == self.version
        return same_host and not self.host.recording and self.inputs.still_hold(plugin)

    def run(self) -> Evaluation:
        entry, evaluation = self.plugin.entry, self.evaluation
        if entry is not None and self.host.recording:
            failure = self._attempt(lambda: self._load_and_register(entry.path))
            if isinstance(failure, str) and self._line:
                evaluation.register = evaluation.register or Unknown()
                self.host.gap(Site(self._line), failure)
        evaluation.broken = any(
            isinstance(source.document, Unreadable) or first_error(source) for source in evaluation.loaded
        )
        self.host.recording, self._steps = False, 0
        return evaluation

    def _load_and_register(self, path: Path) -> None:
        register: Value | None = self.modules.entry(path)
        if self._line is None:
            return
        site = Site(self._line)
        for name in self.plugin.entry_attribute.split("."):
            register = register and self.attribute(register, name, site)
        self.evaluation.register = register
        if register and not isinstance(register, Module | Const) and self.plugin.loader is not Loader.MODEL_PROVIDER:
            self.last_call_raised = False
            self.call(register, [self.host.context], site=register.site or site)
            self.evaluation.fails |= self.last_call_raised and not isinstance(register, Either)
            deferred.look_ahead(self)

    def _attempt(self, work: Callable[[], Made | None]) -> Made | str | None:
        """The result, or why there is none."""
        if self._running:
            return work()
        self._running = True
        try:
            return work()
        except OutOfSteps:
            return f"following the code took more than {MAX_STEPS:,} steps"
        except RecursionError:
            return "the code is nested too deeply"
        finally:
            self._running, self.aside, self.branches.guard = False, None, None
            self.stack.clear()

    def _answer(self, work: Callable[[], Made]) -> Made | Unknown:
        result = self._attempt(work)
        return result if isinstance(result, Value) else Unknown()

    # What rules ask. The evaluator's own parts use these too.

    def module(self, path: Path) -> Module:
        result = self._answer(lambda: self.modules.load(path))
        return result if isinstance(result, Module) else self.modules.by_path[path]

    def lookup(self, scope: Scope, name: str, site: Site | None = None) -> Value:
        if (home := scope.home(name)) is not None:
            return (home.own(name) if self._running else self._answer(lambda: home.own(name) or Unknown())) or Unknown()
        return External(name, site) if name in _BUILT_IN else Unknown(site)

    def attribute(self, owner: Value, name: str, site: Site | None = None) -> Value | None:
        """None where it is certainly absent."""
        if self._running and site:
            return attributes.attribute(self, owner, name, site)
        result = self._attempt(lambda: attributes.attribute(self, owner, name, site or self._site_of(owner)))
        return Unknown() if isinstance(result, str) else result

    def evaluate(self, node: cst.BaseExpression, line: Line, scope: Scope) -> Value:
        return self._answer(lambda: expressions.evaluate(Frame(self, scope, line), node))

    def call(
        self,
        callee: Value,
        positional: Iterable[Value] = (),
        keywords: Mapping[str, Value] | None = None,
        *,
        site: Site | None = None,
    ) -> Value:
        call = Call(self, site or self._site_of(callee))
        call.positional = [Argument(value, call.site) for value in positional]
        call.keywords = {name: Argument(value, call.site) for name, value in (keywords or {}).items()}
        return self._answer(lambda: calls.invoke(callee, call))

    def function_scope(self, function: Function) -> Scope:
        """A scope for looking into a function without running it: its parameters and locals are unknown."""
        scope = Scope("function", function.scope, None)
        names = [parameter.name for parameter in function.parameters]
        scope.names = dict.fromkeys([*names, *(locals_of(function.block) if function.block else ())], Unknown())
        return scope

    def _site_of(self, value: Value) -> Site:
        if value.site:
            return value.site
        assert self._line is not None
        return Site(self._line)

    # What only the evaluator's own parts use.

    expression = staticmethod(expressions.evaluate)
    assign = staticmethod(assignments.assign)
    invoke = staticmethod(calls.invoke)
    run_suite = staticmethod(statements.run_suite)
    run_body = staticmethod(statements.run_body)

    def step(self, line: Line, cost: int = 1) -> None:
        self._line = line
        self._steps += cost
        if self.aside is not None and self.branches.guard is not self.aside[0]:
            self.speculated += cost
        if self._steps > MAX_STEPS:
            raise OutOfSteps

    @property
    def has_speculated_enough(self) -> bool:
        is_speculating = self.aside is not None and self.branches.guard is not self.aside[0]
        return is_speculating and self.speculated > self.SPECULATION

    @contextmanager
    def catching_up(self, guard: Guard | None) -> Iterator[None]:
        """Run a statement that was put off, under the condition that it stood under."""
        now = self.branches.guard, self._is_catching_up
        self.branches.guard, self._is_catching_up = guard, True
        try:
            yield
        finally:
            self.branches.guard, self._is_catching_up = now

    def store(self, owner: Owner, table: Table, name: str, value: Value) -> None:
        inert = type(value) in (Lazy, Const, External)
        if self.stack and not inert and not (isinstance(owner, Scope) and owner.kind == "function"):
            self.host.keep(value)
        self.branches.write(owner, table, name, value)

    def made(self, value: Made) -> Made:
        """Note the condition under which a new object exists."""
        if value.guard is None and not isinstance(value, Const) and not getattr(value, "literal", None):
            value.guard = self.branches.guard
        if isinstance(value, Instance):
            self.instances.append(value)
        elif isinstance(value, values.Sequence | values.Mapping) and next(values.parts(value), None) is None:
            self._born_empty.append(value)
            value.open |= self._ran_unseen_code and self._is_catching_up
        return value

    def run_unseen_code(self) -> None:
        """A module of the plugin's own may have run, and so filled any registry."""
        self._ran_unseen_code = True
        for container in self._born_empty:
            container.open = True

    def iterate(self, value: Value, site: Site) -> list[Item]:
        if isinstance(value, Namespace):
            value = self.modules.as_mapping(value.scope)
        elif isinstance(value, Instance) and value.of and not value.row:
            value = self.call(self.attribute(value, "__iter__", site) or Unknown(site), site=site)
        items = containers.iterate(value)
        self.step(site.line, len(items) >> 3)
        return items

    def item(self, owner: Value, key: Value, site: Site) -> Value:
        """`owner[key]`"""
        name = text_of(key)
        if isinstance(owner, Either):
            return join([self.item(option, key, site) for option in containers.present(owner)])
        if isinstance(owner, Namespace):
            return (name and self.modules.member(owner.scope, name, site)) or Unknown(site)
        if isinstance(owner, External) and owner.name == "sys.modules":
            return (name and self.modules.loaded(name)) or Unknown(site, origin=LOADED_EARLIER if name else None)
        if isinstance(owner, Class) and owner.members is not None:
            return (name and owner.scope.own(name)) or Unknown(site)
        if isinstance(owner, Class) or (isinstance(owner, External) and owner.name.startswith("typing.")):
            return owner
        if isinstance(owner, Instance) and owner.of and not owner.row:
            return self.call(self.attribute(owner, "__getitem__", site) or Unknown(site), [key], site=site)
        if isinstance(owner, values.Mapping) and owner.factory:
            return self.call(values.Member(owner, "setdefault", site), [key, self.call(owner.factory)], site=site)
        return containers.subscript(owner, key, site)
