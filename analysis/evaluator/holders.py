"""Find, by text alone, where code that has not run names a variable or attribute that holds `ctx`."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import takewhile
from typing import TYPE_CHECKING, NamedTuple

import libcst as cst

from ..python.block import Block
from ..python.line import Line, dotted_name
from ..python.source import Source
from ..values import Class, Function, Module, Partial, Passing, Value
from .definitions import locals_of, parameters_of

if TYPE_CHECKING:
    from .evaluator import Evaluator

READ = r"(?<![\w.]){}\.\w"
PASSED = r"[(,=]\s*{}\s*[,)]"


class Holder(NamedTuple):
    where: Block | Source
    name: str
    """Such as `ctx` or `self.ctx`."""


def has_run(evaluator: Evaluator, line: Line) -> bool:
    """Whether the evaluator has been through the function or module that a line stands in."""
    header = line.function
    return header is None or header.node in evaluator.entered


def late_lines(evaluator: Evaluator, holders: Iterable[Holder], template: str) -> Iterator[tuple[str, Line]]:
    """Each holder's name with the lines in callbacks that match the template for it."""
    for where, name in holders:
        evaluator.inputs.words.add(name)
        top = where.line if isinstance(where, Block) else None
        for line in where.search(_pattern(template, name)):
            if ("lambda" in line.words or not has_run(evaluator, line)) and not _is_shadowed(name, line, top):
                yield name, line


def find_holders(evaluator: Evaluator) -> list[Holder]:
    host, found = evaluator.host, []
    for scope, name in host.holders:
        block = scope.function.block if scope.function else None
        if where := block or (scope.path and evaluator.inputs.source(scope.path)):
            found.append(Holder(where, name))
    for instance in evaluator.instances if host.kept else ():
        for name, value in instance.attributes.items():
            for made in instance.of.ancestry() if instance.of and host.is_context(value) else ():
                if isinstance(made, Class) and made.block:
                    found.append(Holder(made.block, f"self.{name}"))
    for registration in evaluator.evaluation.registrations:
        for bound, _ in registration.arguments.values():
            if isinstance(bound, Partial):
                given = [*enumerate(bound.positional), *bound.keywords.items()]
                found += _receivers(bound.callee, [slot for slot, value in given if host.is_context(value)])
    found = list(dict.fromkeys(found))
    for holder in found:
        for name, line in late_lines(evaluator, [holder], PASSED):
            found += [receiver for receiver in _passed_to(evaluator, name, line) if receiver not in found]
    return found


def _passed_to(evaluator: Evaluator, name: str, line: Line) -> Iterator[Holder]:
    """The parameters of the module-level functions to which a line passes a holder."""
    module, header = evaluator.modules.by_path.get(line.source.path), line.function
    for call in line.find(cst.Call) if module else ():
        slots = [
            argument.keyword.value if argument.keyword else index
            for index, argument in enumerate(takewhile(lambda argument: not argument.star, call.args))
            if dotted_name(argument.value) == name
        ]
        first, *rest = dotted_name(call.func).split(".")
        if module and slots and first and not (header and first in locals_of(header.block)):
            callee = evaluator.lookup(module.scope, first)
            for part in rest:
                callee = callee.scope.own(part) if isinstance(callee, Module) else None
            yield from _receivers(callee, slots)


def _receivers(callee: Value | None, slots: list[int | str]) -> Iterator[Holder]:
    if isinstance(callee, Function) and callee.block:
        for index, (name, passing, _, _) in enumerate(callee.parameters):
            takes_it = passing is Passing.POSITIONAL_OR_KEYWORD and (index in slots or name in slots)
            if takes_it and name not in locals_of(callee.block):
                yield Holder(callee.block, name)


@lru_cache(maxsize=256)
def _pattern(template: str, holder: str) -> re.Pattern[str]:
    return re.compile(template.format(re.escape(holder)))


def _is_shadowed(holder: str, line: Line, top: Line | None) -> bool:
    """Whether the name is another variable on this line than it is in the block that `top` heads."""
    if "lambda" in line.words and any(parameter.name.value == holder for parameter in line.find(cst.Param)):
        return True
    for header in (line, *line.ancestors()):
        if header is top:
            break
        if "." in holder:
            if header.keyword == "class":
                return True
        elif header.keyword == "def":
            node = header.node
            if not isinstance(node, cst.FunctionDef) or holder in locals_of(header.block):
                return True
            if any(parameter.name == holder for parameter in parameters_of(header, node)):
                return True
    return False
