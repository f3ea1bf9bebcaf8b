"""Forget what a function may have changed, when it is not run."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Set
from typing import TYPE_CHECKING

from .. import values
from ..python.block import Block
from ..python.line import Line
from ..values import Class, Const, Container, Function, Instance, Member, Partial, Unknown, Value, options
from .branches import join
from .containers import iterate, open_up
from .effects import definitions_in
from .methods import changing
from .scopes import Scope

if TYPE_CHECKING:
    from .evaluator import Evaluator


def spoil(evaluator: Evaluator, skipped: Function | Class, arguments: Iterable[Value] = ()) -> None:
    if skipped.site is None or skipped.scope is None:
        return
    block = skipped.site.line.block  # For a lambda, the statement around it.
    effects = evaluator.inputs.effects(block)
    unknown = Unknown(skipped.site)
    for name in effects.grown | effects.globals:
        home = skipped.scope.home(name) or skipped.scope.module
        if name in effects.globals:
            evaluator.store(home, home.names, name, join([home.own(name) or unknown, unknown]))
        _open_up(evaluator, home.own(name))
        if isinstance(skipped, Class):
            _open_up(evaluator, skipped.scope.own(name))
    for argument in arguments:
        if effects.grown:
            _open_up(evaluator, argument)
        if isinstance(argument, Instance):
            argument.open = True
            for name, value in list(argument.attributes.items()):
                if name in effects.grown:
                    _open_up(evaluator, value)
                # A flag may also be set by what the function calls.
                if name in effects.attributes or (isinstance(value, Const) and value.value in (None, False, True)):
                    evaluator.store(argument, argument.attributes, name, join([value, unknown]))
    evaluator.registries.open_for(block)


def hand_over(evaluator: Evaluator, value: Value) -> None:
    """Code that cannot be followed gets a value. It calls a function, fills an empty list or dict, and reads others."""
    if isinstance(value, Function):
        spoil(evaluator, value)
    elif isinstance(value, Partial) and isinstance(value.callee, Function):
        spoil(evaluator, value.callee, value.positional)
    elif isinstance(value, Member) and value.name in ("append", "add", "extend", "update"):
        _open_up(evaluator, value.owner)
    elif isinstance(value, Container) and not iterate(value) and getattr(value, "type", "") != "tuple":
        value.open = True


class Registries:
    """Opens the containers that a function may fill through any chain of calls, which are matched by name alone."""

    def __init__(self, evaluator: Evaluator) -> None:
        self._evaluator = evaluator
        self._modules: list[tuple[Scope, Mapping[str, list[Line]]]] = []
        self._followed: set[str] = set()
        self._attributes: set[str] = set()

    def open_for(self, skipped: Block) -> None:
        evaluator = self._evaluator
        for source in evaluator.evaluation.loaded[len(self._modules) :]:
            self._modules.append((evaluator.modules.by_path[source.path].scope, definitions_in(source)))
            self._followed.clear()
        pending = [evaluator.inputs.effects(skipped)]
        for effects in pending:
            self._attributes |= effects.grown_attributes
            names = effects.called - self._followed
            self._followed |= names
            for scope, definitions in self._modules if names else ():
                for name in sorted(definitions.keys() & names):
                    for header in definitions[name]:
                        pending.append(evaluator.inputs.effects(header.block))
                        self._open(scope, pending[-1].grown)
        if self._attributes:
            for scope, _ in self._modules:
                self._open(scope, self._attributes)
            for instance in evaluator.instances:
                for name in self._attributes & instance.attributes.keys():
                    _open_up(evaluator, instance.attributes[name])

    def _open(self, scope: Scope, names: Set[str]) -> None:
        for name in sorted(scope.names.keys() & names):
            _open_up(self._evaluator, scope.own(name))


def _open_up(evaluator: Evaluator, value: Value | None) -> None:
    for option in options(value) if value else ():
        if isinstance(option, Container):
            changing(evaluator, option)
            option.open = True
            if isinstance(option, values.Mapping):
                open_up(option)
