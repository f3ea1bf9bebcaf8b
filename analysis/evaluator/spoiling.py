"""Forget what code may have changed, when it is not run."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from ..python.line import Line
from ..values import Class, Const, Container, Function, Instance, Mapping, Member, Partial, Unknown, Value, options
from .branches import Owner, Table, join
from .containers import iterate, open_up
from .effects import Effects, definitions_in
from .methods import changing
from .scopes import Scope

if TYPE_CHECKING:
    from .evaluator import Evaluator


class Spoiler:
    """What skipped functions call is matched to definitions by name alone, at any depth, and adds up."""

    def __init__(self, evaluator: Evaluator) -> None:
        self._evaluator = evaluator
        self._modules: list[Scope] = []
        self._defined: set[str] = set()
        self._called: set[str] = set()
        self._definitions: dict[str, list[tuple[Scope, Line]]] = {}
        """Those that no skipped code has called yet."""
        self._grown_attributes: set[str] = set()
        self._assigned_attributes: set[str] = set()
        self._globals: dict[tuple[Scope, str], None] = {}

    def skip(self, skipped: Function | Class, arguments: Iterable[Value] = ()) -> None:
        if skipped.site is None or skipped.scope is None:
            return
        # For a lambda, the block is the statement around it.
        effects = self._evaluator.inputs.effects(skipped.site.line.block)
        for name in sorted(effects.grown | effects.globals):
            home = skipped.scope.home(name) or skipped.scope.module
            if name in effects.globals:
                self._forget(home, home.names, name, home.own(name))
            self._open(home.own(name))
            if isinstance(skipped, Class):
                self._open(skipped.scope.own(name))
        self._follow(effects)
        self._spoil_shared_state()
        for argument in arguments:
            if isinstance(argument, Instance):
                self._spoil_receiver(argument, effects)
            elif effects.grown or (isinstance(argument, Mapping) and not effects.called.isdisjoint(self._defined)):
                self._open(argument)

    def hand_over(self, value: Value) -> None:
        """Outside code gets a value. It calls a function, fills an empty list or dict, and only reads any other."""
        if isinstance(value, Function):
            self.skip(value)
        elif isinstance(value, Partial) and isinstance(value.callee, Function):
            self.skip(value.callee, value.positional)
        elif isinstance(value, Member) and value.name in ("append", "add", "extend", "update"):
            self._open(value.owner)
        elif isinstance(value, Container) and not iterate(value) and getattr(value, "type", "") != "tuple":
            value.open = True

    def add_to(self, container: Container) -> None:
        changing(self._evaluator, container)
        container.open = True

    def bind_unknown_name(self, scope: Scope) -> None:
        """It may be that of any constant in the module or class."""
        scope.complete()
        scope.open = True
        for name in [name for name in scope.names if not name.startswith("__")]:
            if isinstance(old := scope.own(name), Const):
                self._forget(scope, scope.names, name, old)

    def _follow(self, effects: Effects) -> None:
        evaluator, pending = self._evaluator, []
        for source in evaluator.evaluation.loaded[len(self._modules) :]:
            self._modules.append(scope := evaluator.modules.by_path[source.path].scope)
            for name, headers in definitions_in(source).items():
                found = pending if name in self._called else self._definitions.setdefault(name, [])
                found += [(scope, header) for header in headers]
                self._defined.add(name)
        self._take(effects, pending)
        for scope, header in pending:
            called = evaluator.inputs.effects(header.block)
            self._take(called, pending)
            self._globals |= {(scope, name): None for name in sorted(scope.names.keys() & called.globals)}
            if header.defines != "__init__":
                self._assigned_attributes |= called.attributes
            for name in sorted(scope.names.keys() & called.grown):
                self._open(scope.own(name))

    def _take(self, caller: Effects, pending: list[tuple[Scope, Line]]) -> None:
        self._grown_attributes |= caller.grown_attributes
        for name in sorted(caller.called - self._called):
            self._called.add(name)
            pending += self._definitions.pop(name, ())

    def _spoil_shared_state(self) -> None:
        grown, assigned = self._grown_attributes, self._assigned_attributes
        for scope, name in self._globals:
            if isinstance(old := scope.own(name), Const):
                self._forget(scope, scope.names, name, old)
        for scope in self._modules if grown else ():
            for name in sorted(scope.names.keys() & grown):
                self._open(scope.own(name))
        for instance in self._evaluator.instances if grown or assigned else ():
            for name, value in list(instance.attributes.items()):
                if name in grown:
                    self._open(value)
                if name in assigned and _is_flag(value):
                    self._forget(instance, instance.attributes, name, value)

    def _spoil_receiver(self, receiver: Instance, effects: Effects) -> None:
        receiver.open = True
        for name, value in list(receiver.attributes.items()):
            if name in effects.grown:
                self._open(value)
            if name in effects.attributes or name in self._assigned_attributes or _is_flag(value):
                self._forget(receiver, receiver.attributes, name, value)

    def _forget(self, owner: Owner, table: Table, name: str, old: Value | None) -> None:
        self._evaluator.store(owner, table, name, join([old, Unknown(old.site)]) if old else Unknown())

    def _open(self, value: Value | None) -> None:
        for option in options(value) if value else ():
            if isinstance(option, Container):
                self.add_to(option)
                if isinstance(option, Mapping):
                    open_up(option)


def _is_flag(value: Value) -> bool:
    return isinstance(value, Const) and value.value in (None, False, True)
