"""Forget what a function may have changed, when it is not run."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

from ..python.block import Block, per_block
from ..values import Class, Const, Container, Function, Instance, Unknown, Value, options
from .branches import join
from .methods import changing

if TYPE_CHECKING:
    from .evaluator import Evaluator

_GROWN = re.compile(r"(\w+)(?:\.(?:append|add|extend|update|insert|setdefault)\(|\[[^=]*\]\s*=(?!=)|\s*[+|]=)")
_DEF = re.compile(r"^(?:async\s+)?def\b")
_SET = re.compile(r"\.(\w+)\s*(?::[^=]*)?=(?!=)")


class _Effects(NamedTuple):
    grown: frozenset[str]
    """The names and attributes of the containers that it adds to."""
    attributes: frozenset[str]
    globals: frozenset[str]


@per_block
def _effects(block: Block) -> _Effects:
    text = "\n".join(line.code for line in block.lines)
    declared = (line.words for line in block.lines if line.keyword in ("global", "nonlocal"))
    return _Effects(frozenset(_GROWN.findall(text)), frozenset(_SET.findall(text)), frozenset().union(*declared))


def spoil(evaluator: Evaluator, skipped: Function | Class, arguments: Iterable[Value] = ()) -> None:
    if skipped.block is None or skipped.scope is None:
        return
    effects = _effects(skipped.block)
    evaluator.inputs.functions.update(line.node for line in skipped.block.search(_DEF))
    unknown = Unknown(skipped.site)

    def open_up(value: Value | None) -> None:
        for option in options(value) if value else ():
            if isinstance(option, Container):
                changing(evaluator, option)
                option.open = True

    for name in effects.grown | effects.globals:
        home = skipped.scope.home(name) or skipped.scope.module
        if name in effects.globals:
            evaluator.store(home, home.names, name, join([home.own(name) or unknown, unknown]))
        open_up(home.own(name))
    for argument in arguments:
        if effects.grown:
            open_up(argument)
        if isinstance(argument, Instance):
            argument.open = True
            for name, value in list(argument.attributes.items()):
                if name in effects.grown:
                    open_up(value)
                # A flag may also be set by what the function calls.
                if name in effects.attributes or (isinstance(value, Const) and value.value in (None, False, True)):
                    evaluator.store(argument, argument.attributes, name, join([value, unknown]))
