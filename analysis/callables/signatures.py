"""Which function a callable value runs, and whether a call fits its parameters."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from enum import Enum
from typing import TYPE_CHECKING, NamedTuple

from ..values import (
    BY_KEYWORD,
    BY_POSITION,
    Const,
    Container,
    Either,
    Function,
    Instance,
    Module,
    Parameter,
    Partial,
    Passing,
    Value,
)

if TYPE_CHECKING:
    from ..analysis import Analysis

_MAX_LAYERS = 20


class Call(NamedTuple):
    """The shape of a call, without its values."""

    positional: int = 0
    keywords: tuple[str, ...] = ()


class Problem(Enum):
    """Why Python refuses a call. Each value completes a sentence that starts with the function."""

    SURPLUS = "takes too few positional arguments"
    REPEATED = "gets two values for {}"
    MISSING = "requires {}"
    UNEXPECTED = "does not accept {}"


class Mismatch(NamedTuple):
    function: Function
    problem: Problem
    names: Sequence[str] = ()

    @property
    def reason(self) -> str:
        return self.problem.value.format(quoted(self.names))


class Signature(NamedTuple):
    """A function, with what a bound method or `functools.partial` has already given it."""

    function: Function
    positional: tuple[Value, ...] = ()
    keywords: tuple[tuple[str, Value], ...] = ()

    @property
    def slots(self) -> list[Parameter]:
        """The parameters that a caller's positional arguments go to, in order."""
        return [found for found in self.function.parameters if found.passing in BY_POSITION][len(self.positional) :]

    @property
    def parameters(self) -> list[Parameter]:
        """The parameters that are left for the caller."""
        given = dict(self.keywords)
        others = [found for found in self.function.parameters if found.passing not in BY_POSITION]
        return [found._replace(required=False) if found.name in given else found for found in self.slots + others]

    def collector(self, passing: Passing) -> str | None:
        """The name of the `*` or the `**` parameter."""
        return next((found.name for found in self.function.parameters if found.passing is passing), None)

    def given(self, name: str) -> Value | None:
        """The value that a parameter is bound to before the call."""
        for parameter, value in zip(self.function.parameters, self.positional, strict=False):
            if parameter.name == name and parameter.passing in BY_POSITION:
                return value
        return dict(self.keywords).get(name)

    def mismatches(self, call: Call) -> list[Mismatch]:
        """Every reason why the call raises TypeError. Empty when it binds."""
        spare = len(self.positional) + call.positional
        keywords = [*call.keywords, *(name for name, _ in self.keywords if name not in call.keywords)]
        missing, repeated, collects = [], [], False
        for name, passing, required, _ in self.function.parameters:
            if passing is Passing.VAR_POSITIONAL:
                spare = 0
            elif passing is Passing.VAR_KEYWORD:
                collects = True
            else:
                named = name in keywords and passing in BY_KEYWORD
                if named:
                    keywords.remove(name)
                if spare and passing in BY_POSITION:
                    spare -= 1
                    if named:
                        repeated.append(name)
                elif required and not named:
                    missing.append(name)
        found = [Mismatch(self.function, Problem.SURPLUS)] if spare else []
        if repeated:
            found.append(Mismatch(self.function, Problem.REPEATED, repeated))
        if missing:
            found.append(Mismatch(self.function, Problem.MISSING, missing))
        if keywords and not collects:
            found.append(Mismatch(self.function, Problem.UNEXPECTED, keywords))
        return found


def signatures(analysis: Analysis, value: Value | None, depth: int = 0) -> list[Signature]:
    """One for each function that calling the value may run first. What is unknown is left out."""
    if isinstance(value, Function):
        return [Signature(value)]
    if depth == _MAX_LAYERS:
        return []
    if isinstance(value, Partial):
        return [
            Signature(function, (*positional, *value.positional), tuple((dict(keywords) | value.keywords).items()))
            for function, positional, keywords in signatures(analysis, value.callee, depth + 1)
        ]
    if isinstance(value, Instance):
        return signatures(analysis, analysis.evaluator.attribute(value, "__call__"), depth + 1)
    if isinstance(value, Either):
        # Between a function and a wrapper around it, the choice is made by looking at the function, as we cannot.
        if not {inner for option in value.options for inner in _wrapped_by(option)}.isdisjoint(value.options):
            return []
        return [found for option in value.options for found in signatures(analysis, option, depth + 1)]
    return []


def _wrapped_by(wrapper: Value) -> list[Value]:
    """The callables that were given to whatever made this one."""
    given: list[Value | None] = []
    if isinstance(wrapper, Partial):
        given += wrapper.positional
    elif isinstance(wrapper, Function):
        given += wrapper.defaults.values()
        if wrapper.scope and (maker := wrapper.scope.function):
            given += (wrapper.scope.names.get(parameter.name) for parameter in maker.parameters)
    return [value for value in given if isinstance(value, Function | Partial)]


def uncallable(analysis: Analysis, value: Value) -> bool:
    """Whether it is certain that the value cannot be called."""
    if isinstance(value, Either):
        return all(uncallable(analysis, option) for option in value.options)
    if isinstance(value, Instance):
        return analysis.evaluator.attribute(value, "__call__") is None
    return isinstance(value, Const | Container | Module)


def quoted(names: Iterable[str], joint: str = "and") -> str:
    """Names as a message lists them: `'a', 'b' and 'c'`."""
    *others, last = [f"'{name}'" for name in names] or [""]
    return f"{', '.join(others)} {joint} {last}" if others else last
