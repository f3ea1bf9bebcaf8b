from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from ...analysis import Analysis
from ...callables.edits import elements, entry_text, insert_entry
from ...findings import Finding, Fix, Related, Severity
from ...manifest.edits import offer
from ...values import text_of
from ..callbacks import registered_here
from ..rule import Example, Rule
from .tool import Tool, tools


class MissingToolDescription(Rule):
    """A tool's schema has no description.

    The model chooses tools by the `description` in their schemas. The `description=` argument of `register_tool` is
    only for Hermes's own listings, and is not sent.

    Where that argument is a constant, a safe fix copies it into the schema.
    """

    name = "missing-tool-description"
    severity = Severity.WARNING
    examples = (
        Example(
            """
            PING = {"parameters": {"type": "object"}}
            #      ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^ missing-tool-description

            def register(ctx):
                ctx.register_tool("ping", "demo", PING, lambda args, **kwargs: "pong", description="Ping.")
            """,
            """
            PING = {"description": "Ping.", "parameters": {"type": "object"}}

            def register(ctx):
                ctx.register_tool("ping", "demo", PING, lambda args, **kwargs: "pong", description="Ping.")
            """,
            fixed=True,
        ),
    )

    def check(self, analysis: Analysis) -> Iterator[Finding]:
        for tool in tools(analysis):
            if not isinstance(tool.data, dict) or ... in tool.data or tool.is_wrapped or tool.parameters_passed:
                continue
            text = tool.data.get("description")
            if text is None or (isinstance(text, str) and not text.strip()):
                passed = tool.registration.arguments.get("description")
                yield self.finding(
                    tool.span("description"),
                    f"{tool.label} has no description in its schema, so the model is not told what it does"
                    + (". The description= argument is not sent to the model" if passed else ""),
                    related=registered_here(tool.registration)
                    + ([Related(passed.site.span, "This is only for Hermes's listings")] if passed else []),
                    fixes=partial(_copy_description, analysis, tool),
                )


def _copy_description(analysis: Analysis, tool: Tool) -> list[Fix]:
    schema, text = tool.mapping(), text_of(tool.registration.value("description"))
    keys = list(elements(schema)) if schema else []
    if not (schema and keys and text and text.strip()) or "description" in keys:
        return []
    if any(other is not tool and other.schema and other.schema.site == schema.site for other in tools(analysis)):
        return []
    before = next((key for key in keys if key != "name"), keys[0])
    edits = insert_entry(schema, before, entry_text(schema, "description", text))
    return offer("Copy the description into the schema", edits, safe=True)
