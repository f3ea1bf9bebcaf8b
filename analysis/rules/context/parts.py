"""Mistakes one step beyond a member of `ctx`, and `ctx` taken for a dict."""

from __future__ import annotations

import re
from collections.abc import Iterator

import libcst as cst

from ...analysis import Analysis, per_evaluation
from ...callables import body_of
from ...contract.calls import parts_of
from ...contract.target import DEFAULT
from ...python.line import Line, Site
from ...registrations import ContextUse
from ...values import Function

_INDEXED = re.compile(r"\w\[")
_PROBES = ("isinstance", "hasattr", "getattr")


def misused_parts(analysis: Analysis) -> list[tuple[ContextUse, Site, str]]:
    """Each with what is wrong, as a clause. A later Hermes may have given these objects more."""
    return _misused_parts(analysis) if analysis.target.version <= DEFAULT else []


@per_evaluation
def _misused_parts(analysis: Analysis) -> list[tuple[ContextUse, Site, str]]:
    return [
        (use, Site(use.site.line, node), fault)
        for use in {use.site: use for use in analysis.evaluation.uses if not use.guarded}.values()
        if (known := parts_of(analysis.contract, use.member)) and not _is_careful(use.site.line)
        for node, fault in _faults(use, known)
    ]


def _faults(use: ContextUse, known: list[str]) -> Iterator[tuple[cst.CSTNode, str]]:
    line, name = use.site
    owner = next((node for node in line.find(cst.Attribute) if node.attr is name), None)
    for index in line.find(cst.Subscript):
        if index.value is owner:
            yield index, f"'{use.member}' of ctx is not a dict"
    for node in (node for node in line.find(cst.Attribute) if node.value is owner):
        part = node.attr.value
        if (
            part not in known
            and not part.startswith("_")
            and all(f".{part} =" not in each.text for each in _near(line))
        ):
            yield node.attr, f"'{part}' is not a member of ctx.{use.member}"
        elif (use.member, part) == ("manifest", "path"):
            joins = (each for each in line.find(cst.BinaryOperation) if isinstance(each.operator, cst.Divide))
            if any(each.left is node and isinstance(each.right, cst.BaseString) for each in joins):
                yield node.attr, "'path' of ctx.manifest is a str and not a Path"


def indexings(analysis: Analysis) -> Iterator[Site]:
    """Each `ctx[...]` in `register` itself."""
    register = analysis.evaluation.register
    body = body_of(register) if isinstance(register, Function) else None
    if body is None or body.block is None:
        return
    for holder in (name for header, name in analysis.evaluation.holders if header is body.header):
        for line in body.block.search(_INDEXED):
            if f"{holder}[" in line.code and line in body.lines and not (body.bindings(holder) or _is_careful(line)):
                for name, outer, *_ in body.occurrences(line, holder):
                    if isinstance(outer, cst.Subscript) and outer.value is name:
                        yield Site(line, outer)


def _is_careful(line: Line) -> bool:
    tried = any(outer.keyword in ("try", "with") for outer in line.ancestors())
    return tried or any(not each.words.isdisjoint(_PROBES) for each in _near(line))


def _near(line: Line) -> list[Line]:
    return line.function.block.lines if line.function else [line]
