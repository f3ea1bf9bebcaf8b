from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import ClassVar

from ...analysis import Analysis, per_analysis
from ...findings import Finding, Fix, Related, Severity
from ...manifest import DECLARING_KEYS, edits
from ...spelling import did_you_mean
from ..rule import Example, Rule
from .comparison import Comparison, comparisons, registering_call
from .renames import correct_near_miss


class _Undeclared(Rule):
    kind: ClassVar[str]
    severity = Severity.WARNING

    def check(self, analysis: Analysis) -> Iterator[Finding]:
        names, key, manifest = comparisons(analysis)[self.kind], DECLARING_KEYS[self.kind], analysis.manifest
        if not (manifest and names.undeclared):
            return
        listed = Related(manifest.key(key), f"{key} lacks it" if key in manifest.data else f"There is no {key} list")
        for name in names.undeclared:
            near_miss, unknown = names.near_misses.get(name), names.is_unknown(name)
            if near_miss and unknown:
                continue
            registration = names.registered[name][0]
            works = "" if unknown else "it works, but "
            yield self.finding(
                registration.name_site.span,
                f"{self.kind.capitalize()} '{name}' is registered but not declared in {key}: "
                f"{works}the plugin would fail the catalog's validation{did_you_mean(near_miss)}",
                related=[listed, *registering_call(registration)],
                fixes=partial(_fixes, names, name),
            )


def _fixes(names: Comparison, name: str) -> Iterator[Fix]:
    manifest = names.analysis.manifest
    assert manifest is not None
    yield from correct_near_miss(names, name)
    key, plain = DECLARING_KEYS[names.kind], _is_plain_omission(names, name)
    if plain and (everything := _declare_all(names.analysis)):
        yield everything
    if not names.is_unknown(name):
        yield from edits.offer(f"Declare '{name}' in {key}", edits.add_names(manifest, key, [name]), safe=plain)


def _is_plain_omission(names: Comparison, name: str) -> bool:
    return name not in names.near_misses and not names.is_unknown(name)


@per_analysis
def _declare_all(analysis: Analysis) -> Fix | None:
    missing = {
        kind: [name for name in names.undeclared if _is_plain_omission(names, name)]
        for kind, names in comparisons(analysis).items()
    }
    count = sum(map(len, missing.values()))
    changes = edits.declare(analysis.manifest, missing) if analysis.manifest and count > 1 else []
    return Fix(f"Declare all {count} missing names", changes, safe=True) if changes else None


class UndeclaredTool(_Undeclared):
    """`register` adds a tool that `provides_tools` does not list.

    The tool works, but `hermes plugins doctor` warns and the catalog's validation fails. A tool that is registered
    only under some condition must be listed too. One that a memory provider or context engine serves need not be.

    The fix declares this name, or all missing names at once. It is safe unless the name looks like a slip for one
    that is declared.
    """

    name = "undeclared-tool"
    kind = "tool"
    examples = (
        Example(
            """
            --- plugin.yaml
            name: dice
            version: "1.0.0"
            description: Rolls dice.
            --- __init__.py
            SCHEMA = {"description": "Roll a die.", "parameters": {"type": "object", "properties": {}}}

            def register(ctx):
                ctx.register_tool("roll", "dice", SCHEMA, lambda args, **kwargs: "4")
                #                 ^^^^^^ undeclared-tool
            """,
            """
            --- plugin.yaml
            name: dice
            version: "1.0.0"
            description: Rolls dice.
            provides_tools:
              - roll
            """,
            fixed=True,
        ),
    )


class UndeclaredHook(_Undeclared):
    """`register` adds a hook that `provides_hooks` does not list.

    The callback runs, but `hermes plugins doctor` warns and the catalog's validation fails.

    The fix declares this name, or all missing names at once, and is safe.
    """

    name = "undeclared-hook"
    kind = "hook"
    examples = (
        Example(
            """
            --- plugin.yaml
            name: audit
            version: "1.0.0"
            description: Logs tool calls.
            provides_hooks: [pre_tool_call]
            --- __init__.py
            def log(tool_name, **kwargs):
                print(tool_name)

            def register(ctx):
                for hook in ("pre_tool_call", "post_tool_call"):
                    #                         ^^^^^^^^^^^^^^^^ undeclared-hook
                    ctx.register_hook(hook, log)
            """,
            """
            --- plugin.yaml
            name: audit
            version: "1.0.0"
            description: Logs tool calls.
            provides_hooks: [pre_tool_call, post_tool_call]
            """,
            fixed=True,
        ),
    )


class UndeclaredMiddleware(_Undeclared):
    """`register` adds middleware that `provides_middleware` does not list.

    The middleware runs, but the catalog's validation fails. Hermes's loader ignores the list, so it does no harm on
    any version.

    The fix declares this name, or all missing names at once, and is safe.
    """

    name = "undeclared-middleware"
    kind = "middleware"
    examples = (
        Example(
            """
            --- plugin.yaml
            name: audit
            version: "1.0.0"
            description: Logs tool calls.
            --- __init__.py
            def register(ctx):
                ctx.register_middleware("tool_request", lambda tool_name, **kwargs: print(tool_name))
                #                       ^^^^^^^^^^^^^^ undeclared-middleware
            """,
            """
            --- plugin.yaml
            name: audit
            version: "1.0.0"
            description: Logs tool calls.
            provides_middleware:
              - tool_request
            """,
            fixed=True,
        ),
    )
