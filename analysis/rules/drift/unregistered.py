from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import ClassVar

from ...analysis import Analysis
from ...findings import Finding, Fix, Related, Severity
from ...manifest import DECLARING_KEYS, edits
from ...spelling import did_you_mean
from ..rule import Example, Rule
from .comparison import Comparison, comparisons
from .renames import correct_near_miss, redeclare


class _Unregistered(Rule):
    kind: ClassVar[str]
    consequence: ClassVar[str]
    severity = Severity.WARNING

    def check(self, analysis: Analysis) -> Iterator[Finding]:
        names, register = comparisons(analysis)[self.kind], analysis.evaluation.register
        for name in names.unregistered:
            if names.is_unknown(name):
                continue
            related = [Related(register.site.span, "register() is defined here")] if register and register.site else []
            if near_miss := names.near_misses.get(name):
                related.append(Related(names.registered[near_miss][0].name_site.span, f"'{near_miss}' is registered"))
            guess = None if near_miss and names.is_unknown(near_miss) else near_miss
            yield self.finding(
                names.declared[name][0].span,
                f"{self.kind.capitalize()} '{name}' is declared but register() never adds it, "
                f"so {self.consequence}{did_you_mean(guess)}",
                related=related,
                fixes=partial(_fixes, names, name),
            )


def _fixes(names: Comparison, name: str) -> Iterator[Fix]:
    from .tool_writer import register_tool

    yield from correct_near_miss(names, name)
    if names.is_unknown(names.near_misses.get(name, name)):
        return
    removal = edits.offer(f"Remove '{name}' from {DECLARING_KEYS[names.kind]}", redeclare(names, name, None))
    addition = register_tool(names.analysis, name) if names.kind == "tool" else None
    if addition is None:
        yield from removal
    elif addition.uses_existing_code:
        yield from (addition.fix, *removal)
    else:
        yield from (*removal, addition.fix)


class UnregisteredTool(_Unregistered):
    """`provides_tools` lists a tool that `register` never adds.

    The model is not offered the tool, and Hermes's doctor and the catalog's validation warn. Nothing is reported for
    a tool that is registered under some condition or served by a provider, or when the analysis is incomplete.

    One fix removes the declaration. Another adds the registration, with the schema and handler that the plugin has
    under that name, or else with new ones to fill in. A third corrects a near miss. All are unsafe, since only the
    author knows which file is right.
    """

    name = "unregistered-tool"
    kind = "tool"
    consequence = "the model will not be offered it"
    examples = (
        Example(
            """
            --- plugin.yaml
            name: dice
            version: "1.0.0"
            description: Rolls dice.
            provides_tools: [roll]
            #                ^^^^ unregistered-tool
            --- __init__.py
            ROLL = {"name": "roll", "description": "Roll a die.", "parameters": {"type": "object", "properties": {}}}

            def roll(args, **kwargs):
                return "4"

            def register(ctx):
                pass
            """,
            """
            --- __init__.py
            ROLL = {"name": "roll", "description": "Roll a die.", "parameters": {"type": "object", "properties": {}}}

            def roll(args, **kwargs):
                return "4"

            def register(ctx):
                ctx.register_tool(name="roll", toolset="dice", schema=ROLL, handler=roll)
            """,
            fixed=True,
        ),
    )


class UnregisteredHook(_Unregistered):
    """`provides_hooks` lists a hook that `register` never adds.

    Declaring a hook does not subscribe to it, and Hermes's doctor and the catalog's validation warn. Nothing is
    reported for a hook that is registered under some condition, for a provider's own method, or when the analysis is
    incomplete.

    The fix removes the declaration and is unsafe, since the registration may be what is missing.
    """

    name = "unregistered-hook"
    kind = "hook"
    consequence = "nothing of this plugin will run when it fires"
    examples = (
        Example(
            """
            --- plugin.yaml
            name: audit
            version: "1.0.0"
            description: Logs tool calls.
            provides_hooks:
              - pre_tool_call
              - on_session_end
            #   ^^^^^^^^^^^^^^ unregistered-hook
            --- __init__.py
            def register(ctx):
                ctx.register_hook("pre_tool_call", lambda tool_name, **kwargs: print(tool_name))
            """,
            """
            --- plugin.yaml
            name: audit
            version: "1.0.0"
            description: Logs tool calls.
            provides_hooks:
              - pre_tool_call
            """,
            fixed=True,
        ),
    )


class UnregisteredMiddleware(_Unregistered):
    """`provides_middleware` lists middleware that `register` never adds.

    Declaring middleware does not install it, and the catalog's validation warns.

    The fix removes the declaration and is unsafe, since the registration may be what is missing.
    """

    name = "unregistered-middleware"
    kind = "middleware"
    consequence = "calls will not pass through this plugin"
    examples = (
        Example(
            """
            --- plugin.yaml
            name: audit
            version: "1.0.0"
            description: Logs tool calls.
            provides_middleware: [tool_request, llm_request]
            #                                   ^^^^^^^^^^^ unregistered-middleware
            --- __init__.py
            def register(ctx):
                ctx.register_middleware("tool_request", lambda tool_name, **kwargs: print(tool_name))
            """,
            """
            --- plugin.yaml
            name: audit
            version: "1.0.0"
            description: Logs tool calls.
            provides_middleware: [tool_request]
            """,
            fixed=True,
        ),
    )
