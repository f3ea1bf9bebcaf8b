from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from ...analysis import Analysis
from ...callables import Call, signatures, uncallable
from ...findings import Finding, Fix, Severity
from ...imports import imports_of
from ...python.edits import add_first_parameter
from ...values import Function, Module
from ..rule import Example, Rule
from .entry import called_register


class UncallableRegister(Rule):
    """`register` cannot be called with `ctx` as its only argument.

    It takes no argument, needs a second one, or is no function, as when `from . import register` imports a module
    of that name. The call raises TypeError and Hermes disables the plugin.

    Where the function has no parameter, the fix adds `ctx` and is safe.
    """

    name = "uncallable-register"
    severity = Severity.ERROR
    examples = (
        Example(
            """
            def register():
            #   ^^^^^^^^ uncallable-register
                print("loaded")
            """,
            """
            def register(ctx):
                print("loaded")
            """,
            fixed=True,
        ),
    )

    def check(self, analysis: Analysis) -> Iterator[Finding]:
        register, entry = called_register(analysis), analysis.plugin.entry
        if register is None or entry is None or analysis.evaluation.broken:
            return
        if uncallable(analysis, register):
            what = "a module, not a function" if isinstance(register, Module) else "not a function"
            bindings = (found.line for found in imports_of(entry) for name in found.names if name.bound == "register")
            place = next(bindings, None) or register.site
            span = place.span if place else entry.document.line_span(0)
            yield self.finding(span, f"'register' is {what}, so Hermes will fail to load the plugin")
        for signature in signatures(analysis, register):
            function = signature.function
            if function.site and (mismatches := signature.mismatches(Call(positional=1))):
                yield self.finding(
                    function.site.span,
                    f"'{function.name}' {mismatches[0].reason}, but Hermes passes ctx and nothing else, "
                    "so the plugin will fail to load",
                    fixes=partial(_fixes, function),
                )


def _fixes(function: Function) -> Iterator[Fix]:
    if function.block and not function.parameters and function.owner is None:
        yield Fix("Add the parameter 'ctx'", [add_first_parameter(function.block.line, "ctx")], safe=True)
