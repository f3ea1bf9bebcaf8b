from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from ...analysis import Analysis
from ...callables.schemas import site_at
from ...findings import Finding, Severity
from ...spelling import closest, did_you_mean
from ..callbacks import correct_string, registered_here
from ..rule import Example, Rule
from .tool import tools


class UnknownRequiredArgument(Rule):
    """A name in a schema's `required` list is not one of its properties.

    Hermes drops the name before the model sees the schema. The argument that was meant stays optional, or is not
    offered at all.

    Where a property has a similar name, an unsafe fix corrects the spelling.
    """

    name = "unknown-required-argument"
    severity = Severity.WARNING
    examples = (
        Example(
            """
            TEXT = {
                "type": "object",
                "properties": {"text": {"type": "string"}},
                "required": ["txt"],
                #            ^^^^^ unknown-required-argument
            }

            def register(ctx):
                schema = {"description": "Echo.", "parameters": TEXT}
                ctx.register_tool("echo", "demo", schema, lambda args, **kwargs: args["text"])
            """,
            """
            TEXT = {
                "type": "object",
                "properties": {"text": {"type": "string"}},
                "required": ["text"],
            }

            def register(ctx):
                schema = {"description": "Echo.", "parameters": TEXT}
                ctx.register_tool("echo", "demo", schema, lambda args, **kwargs: args["text"])
            """,
            fixed=True,
        ),
    )

    def check(self, analysis: Analysis) -> Iterator[Finding]:
        seen = set()
        for tool in tools(analysis):
            for route, name, properties in tool.review.unknown_required:
                site = tool.schema and site_at(tool.schema, route)
                if (site, name) in seen:
                    continue
                seen.add((site, name))
                listed = tool.data
                for step in route[:-1]:
                    listed = listed[step]
                guess = closest(name, (key for key in properties if isinstance(key, str) and key not in listed))
                yield self.finding(
                    tool.span(*route),
                    f"'{name}' is required but is not a property, so Hermes drops it and the model need not send it"
                    + did_you_mean(guess),
                    related=registered_here(tool.registration),
                    fixes=partial(correct_string, site, name, guess),
                )
