"""Find, by text alone, where code that has not run names a variable or attribute that holds `ctx`."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import TYPE_CHECKING

import libcst as cst

from ..python.block import Block
from ..python.line import Line
from ..python.source import Source
from ..values import Class
from .definitions import locals_of, parameters_of

if TYPE_CHECKING:
    from .evaluator import Evaluator

READ = r"(?<![\w.]){}\.\w"
PASSED = r"[(,=]\s*{}\s*[,)]"


def function_around(line: Line) -> Line | None:
    return next((header for header in (line, *line.ancestors()) if header.keyword == "def"), None)


def has_run(evaluator: Evaluator, line: Line) -> bool:
    """Whether the evaluator has been through the function or module that a line stands in."""
    header = function_around(line)
    return header is None or header.node in evaluator.entered


def late_lines(evaluator: Evaluator, template: str) -> Iterator[tuple[str, Line]]:
    """Each holder of `ctx`, such as `ctx` or `self.ctx`, with the lines in callbacks that match the template for it."""
    for where, holder in _holders(evaluator):
        evaluator.inputs.words.add(holder)
        top = where.line if isinstance(where, Block) else None
        for line in where.search(_pattern(template, holder)):
            if ("lambda" in line.words or not has_run(evaluator, line)) and not _is_shadowed(holder, line, top):
                yield holder, line


def _holders(evaluator: Evaluator) -> dict[tuple[Block | Source, str], None]:
    host, found = evaluator.host, {}
    for scope, name in host.holders:
        block = scope.function.block if scope.function else None
        if where := block or (scope.path and evaluator.inputs.source(scope.path)):
            found[where, name] = None
    for instance in evaluator.instances if host.kept else ():
        for name, value in instance.attributes.items():
            for made in instance.of.ancestry() if instance.of and host.is_context(value) else ():
                if isinstance(made, Class) and made.block:
                    found[made.block, f"self.{name}"] = None
    return found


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
