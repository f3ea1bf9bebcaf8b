from __future__ import annotations

from collections.abc import Iterator
from functools import partial

import libcst as cst

from ...analysis import Analysis
from ...callables import Call, mismatches
from ...findings import Finding, Fix, Severity
from ...registrations import Argument, Registration
from ...text import insert
from ...values import Class, Const, Container, Function, Instance, Module, Value
from ..rule import Example, Rule
from ..samples import memory_provider
from .classes import PROFILE, UNCHECKED_KINDS, base_class, is_closed, lineage, wanted_base

_MARK = "    #                            ^^^^^ not-a-provider\n"


class NotAProvider(Rule):
    """A registrar of providers is given something that is no instance of its base class.

    The usual slip is to pass the class itself. Hermes ignores it with a line in the log, and does the same with a
    function or with an object that has the right methods and does not inherit from the base class. The memory and cron
    loaders take any object, so there only a class or a plain value is reported.

    Where the class needs no arguments, the fix makes an instance of it. It is safe.
    """

    name = "not-a-provider"
    severity = Severity.ERROR
    examples = (Example(memory_provider(registered="Notes") + _MARK, memory_provider(), fixed=True),)

    def check(self, analysis: Analysis) -> Iterator[Finding]:
        for found in analysis.evaluation.registrations:
            wanted = wanted_base(analysis.contract, found.kind)
            if wanted is None or len(found.arguments) != 1:
                continue
            (argument,) = found.arguments.values()
            if fault := _fault(analysis, found, argument.value, wanted):
                yield self.finding(
                    argument.site.span,
                    f"{fault} of {wanted.rpartition('.')[2]}, so Hermes cannot use it",
                    fixes=partial(_instantiate, analysis, argument, wanted),
                )


def _fault(analysis: Analysis, registration: Registration, value: Value, wanted: str) -> str | None:
    if isinstance(value, Class):
        return f"'{value.name}' is a class and not an instance"
    if isinstance(value, Function):
        return f"'{value.name}' is a function and not an instance"
    if isinstance(value, Const | Container):
        return f"'register_{registration.kind}' is given a plain value and not an instance"
    if registration.kind in UNCHECKED_KINDS:
        return None
    if isinstance(value, Module):
        return f"'register_{registration.kind}' is given a module and not an instance"
    if isinstance(value, Instance) and value.of:
        chain = lineage(analysis.contract, value.of)
        bases = [base.name for ancestor in chain if (base := base_class(analysis.contract, ancestor))]
        others = [ancestor for ancestor in chain if not base_class(analysis.contract, ancestor)]
        if wanted not in bases and is_closed(others):
            return f"'{value.of.name}' is not a subclass"
    return None


def _instantiate(analysis: Analysis, argument: Argument, wanted: str) -> Iterator[Fix]:
    own, site = argument
    if not isinstance(own, Class) or not isinstance(site.node, cst.Name | cst.Attribute) or wanted == PROFILE:
        return
    bases = (base_class(analysis.contract, ancestor) for ancestor in lineage(analysis.contract, own))
    constructor = analysis.evaluator.attribute(Instance(own, None), "__init__")
    if any(base and base.name == wanted for base in bases) and not mismatches(analysis, constructor, Call()):
        span = site.span
        yield Fix(f"Pass {span.text}()", [insert(span.document, span.end, "()")], safe=not own.fields)
