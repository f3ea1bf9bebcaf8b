from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from ...findings import Finding, Severity
from ...values import Const
from ..rule import Example, Rule
from .base import CATALOG

if TYPE_CHECKING:
    from ...analysis import Analysis


class DeclaredBuiltinTool(Rule):
    """`provides_tools` names a built-in tool that the plugin replaces with `override=True`.

    That works once the user has granted it, but the catalog's validation admits no plugin that does so.
    """

    name = "declared-builtin-tool"
    severity = Severity.INFO
    examples = (
        Example(
            """
            --- plugin.yaml
            name: example
            version: "1.0.0"
            description: An example.
            capabilities: [tools.override]
            provides_tools: [todo]
            #                ^^^^ declared-builtin-tool
            --- __init__.py
            SCHEMA = {"description": "List the tasks.", "parameters": {"type": "object", "properties": {}}}

            def register(ctx):
                ctx.register_tool("todo", "example", SCHEMA, lambda args, **kwargs: "[]", override=True)
            """,
            """
            --- plugin.yaml
            name: example
            version: "1.0.0"
            description: An example.
            provides_tools: [team_todo]
            --- __init__.py
            SCHEMA = {"description": "List the tasks.", "parameters": {"type": "object", "properties": {}}}

            def register(ctx):
                ctx.register_tool("team_todo", "example", SCHEMA, lambda args, **kwargs: "[]")
            """,
        ),
    )

    def check(self, analysis: Analysis) -> Iterable[Finding]:
        overriding = {
            tool.name
            for tool in analysis.registered("tool")
            if (flag := tool.value("override")) and not (isinstance(flag, Const) and not flag.value)
        }
        for name, span, _ in analysis.manifest.declared("tool") if analysis.manifest and overriding else ():
            if name in overriding and name in analysis.contract.builtin_names(analysis.target.version).tools:
                yield self.finding(span, f"'{name}' is a built-in tool, so the plugin would fail {CATALOG}")
