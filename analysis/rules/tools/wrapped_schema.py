from __future__ import annotations

import re
from collections.abc import Iterator
from functools import partial

import libcst as cst

from ...analysis import Analysis
from ...callables.edits import hoist_entry, surround
from ...findings import Finding, Fix, Severity
from ...manifest.edits import offer
from ..callbacks import registered_here
from ..rule import Example, Rule
from .tool import Tool, tools

_READS_ENVELOPE = re.compile(r"""(?:\[|\.get\()["']function["']""")


class WrappedSchema(Rule):
    """A tool's schema is already inside the `{"type": "function", "function": ...}` envelope.

    Hermes adds that envelope itself. Wrapped twice, the tool reaches the model with no description and no
    parameters, and strict providers refuse the whole request.

    One fix removes the envelope where it is written; the other passes `schema["function"]`. Both are unsafe, because
    only you know what else uses the schema.
    """

    name = "wrapped-schema"
    severity = Severity.ERROR
    examples = (
        Example(
            """
            PING = {"type": "function", "function": {"description": "Ping."}}
            #                           ^^^^^^^^^^ wrapped-schema

            def register(ctx):
                ctx.register_tool("ping", "demo", PING, lambda args, **kwargs: "pong")
            """,
            """
            PING = {"description": "Ping."}

            def register(ctx):
                ctx.register_tool("ping", "demo", PING, lambda args, **kwargs: "pong")
            """,
            fixed=True,
        ),
    )

    def check(self, analysis: Analysis) -> Iterator[Finding]:
        for tool in tools(analysis):
            if tool.is_wrapped:
                yield self.finding(
                    tool.span("function", key=True),
                    f"{tool.label} has its schema wrapped in 'function', and Hermes wraps it again, "
                    "so the model sees no description and no parameters",
                    related=registered_here(tool.registration),
                    fixes=partial(_fixes, analysis, tool),
                )


def _fixes(analysis: Analysis, tool: Tool) -> Iterator[Fix]:
    envelope = tool.mapping()
    is_read = any(source.search(_READS_ENVELOPE) for source in analysis.evaluation.loaded)
    if envelope and not is_read and envelope.entries.keys() <= {"type", "function"}:
        yield from offer("Remove the envelope", hoist_entry(envelope, "function"))
    call, passed = tool.registration.call, tool.registration.arguments["schema"].site
    all_wrapped = all(other.is_wrapped for other in tools(analysis) if other.registration.call == call)
    written = isinstance(call.node, cst.Call) and any(
        each.value is passed.node and not each.star for each in call.node.args
    )
    if all_wrapped and written and isinstance(passed.node, cst.Name | cst.Attribute | cst.Subscript | cst.Call):
        yield from offer("Pass what is inside the envelope", surround(passed, "", '["function"]'))
