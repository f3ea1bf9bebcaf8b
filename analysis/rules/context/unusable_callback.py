from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from ...analysis import Analysis
from ...callables import uncallable
from ...contract.calls import callback_calls
from ...findings import Finding, Related, Severity
from ...values import Class, Const, Instance, Value, options, text_of
from ..host_calls import misfits, repairs
from ..rule import Example, Rule
from .uses import Invocation, invocations


class UnusableCallback(Rule):
    """A function given to `ctx` cannot take the call that Hermes makes of it, or is no function at all.

    A slash command's handler gets one string, the text after the name. A subcommand's `setup_fn` gets a parser and its
    `handler_fn` the parsed arguments. A platform's `adapter_factory` and `validate_config` get its configuration, and
    its `check_fn` nothing. Of these only a slash command's handler may be async. Nothing checks this when the plugin
    loads. Tools, hooks and middleware have rules of their own.

    The fixes add the missing parameter or remove a needless `async`. They are unsafe, because the plugin may call the
    function too.
    """

    name = "unusable-callback"
    severity = Severity.ERROR
    examples = (
        Example(
            """
            def greet():
            #   ^^^^^ unusable-callback
                return "Hello"


            def register(ctx):
                ctx.register_command("greet", greet)
            """,
            """
            def greet(raw_args):
                return "Hello"


            def register(ctx):
                ctx.register_command("greet", greet)
            """,
            fixed=True,
        ),
    )

    def check(self, analysis: Analysis) -> Iterator[Finding]:
        for invocation in invocations(analysis):
            _, _, member, arguments = invocation
            for name, calls in callback_calls(analysis.contract, member.name).items():
                if name not in arguments or invocation.slipped:
                    continue
                value, site = arguments[name]
                if uncallable(analysis, value) and not _is_allowed(invocation, name, value):
                    yield self.finding(site.span, f"'{name}' of {member.name}() is not callable, so {calls[0].loss}")
                for misfit in misfits(analysis, _constructor(analysis, value), calls):
                    defined = misfit.function.site or site
                    subject = name if misfit.function.name == "<lambda>" else misfit.function.name
                    yield self.finding(
                        defined.span,
                        f"'{subject}' {misfit.fault}",
                        severity=misfit.severity,
                        related=[] if defined.line is site.line else [Related(site.span, "It is given to Hermes here")],
                        fixes=partial(repairs, analysis, misfit),
                    )


def _constructor(analysis: Analysis, value: Value) -> Value:
    """What a class runs when it is called, if it has an `__init__` of its own. Any other value stays as it is."""
    if not isinstance(value, Class) or value.block is None or value.block.decorators:
        return value
    if not any(member.line.defines == "__init__" for member in value.block.body):
        return value
    return analysis.evaluator.attribute(Instance(value, None), "__init__") or value


def _is_allowed(invocation: Invocation, name: str, value: Value) -> bool:
    """A prompt section may be plain text, and an optional callback None."""
    required = any(parameter.name == name and parameter.required for parameter in invocation.member.parameters)
    return any(
        (name == "content" and text_of(option) is not None)
        or (not required and isinstance(option, Const) and option.value is None)
        for option in options(value)
    )
