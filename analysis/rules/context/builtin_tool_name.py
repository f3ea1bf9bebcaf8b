from __future__ import annotations

from collections.abc import Iterator

from ...analysis import Analysis
from ...findings import Finding, Related, Severity
from ...values import Const
from ..rule import Example, Rule
from .attempts import checks_name_first

_START = """
            SCHEMA = {"description": "Read a note.", "parameters": {"type": "object", "properties": {}}}


            def register(ctx):"""


class BuiltinToolName(Rule):
    """A tool has the name of one of Hermes's own.

    Hermes logs a rejection and keeps its own tool, while the plugin still shows as loaded. The catalog's validation
    fails such a name too, even with `override=True`; a deliberate override is reported as info.

    Rename the tool. In an editor, Rename on its name changes the manifest, the schema and the code at once.
    """

    name = "builtin-tool-name"
    severity = Severity.ERROR
    examples = (
        Example(
            _START
            + """
                ctx.register_tool("read_file", "notes", SCHEMA, lambda args, **kwargs: "")
            #                     ^^^^^^^^^^^ builtin-tool-name
            """,
            _START
            + """
                ctx.register_tool("read_note", "notes", SCHEMA, lambda args, **kwargs: "")
            """,
        ),
    )

    def check(self, analysis: Analysis) -> Iterator[Finding]:
        builtin = analysis.contract.builtin_names(analysis.target.version).tools
        for tool in analysis.registered("tool"):
            if tool.name not in builtin or checks_name_first(tool):
                continue
            override = tool.value("override")
            if tool.served and ("registry" in tool.call.line.words or not analysis.registered("memory_provider")):
                continue  # It may have been put straight into Hermes's registry, as an override.
            if (tool.spread and not tool.served) or (
                override and not (isinstance(override, Const) and not override.value)
            ):
                message = f"'{tool.name}' overrides a built-in tool, so the catalog's validation will fail"
                yield self.finding(tool.name_site.span, message, severity=Severity.INFO)
                continue
            elsewhere = tool.name_site.line is not tool.call.line
            yield self.finding(
                tool.name_site.span,
                f"'{tool.name}' is the name of a built-in tool, so Hermes keeps its own and this one is never called",
                related=[Related(tool.call.span, "It is registered here")] if elsewhere else (),
            )
