from __future__ import annotations

import re
from collections.abc import Iterator
from functools import partial

from ...analysis import Analysis
from ...callables.edits import respell
from ...findings import Finding, Fix, Severity
from ...manifest import DECLARING_KEYS
from ...manifest.edits import offer, set_value
from ..rule import Example, Rule
from .tool import Tool, tools

MAX_LENGTH = 64
_REFUSED = re.compile(r"[^A-Za-z0-9_-]+")


class InvalidToolName(Rule):
    """A tool's name is one that model APIs refuse.

    Hermes takes any name. OpenAI, Anthropic and most others want 1 to 64 of `A-Z`, `a-z`, `0-9`, `_` and `-`, and
    refuse the whole request otherwise, so one such tool can stop every conversation.

    The fix puts `_` in place of other characters, in the manifest too. It is unsafe, because prompts, skills and
    users' settings may hold the old name.
    """

    name = "invalid-tool-name"
    severity = Severity.WARNING
    examples = (
        Example(
            """
            def register(ctx):
                ctx.register_tool("net.ping", "demo", {"description": "Ping."}, lambda args, **kwargs: "pong")
                #                 ^^^^^^^^^^ invalid-tool-name
            """,
            """
            def register(ctx):
                ctx.register_tool("net_ping", "demo", {"description": "Ping."}, lambda args, **kwargs: "pong")
            """,
            fixed=True,
        ),
    )

    def check(self, analysis: Analysis) -> Iterator[Finding]:
        for tool in tools(analysis):
            name = tool.registration.name
            if name is not None and (name or not tool.registration.conditional) and (fault := _fault(name)):
                yield self.finding(
                    tool.registration.name_site.span,
                    f"{tool.label} has {fault}, so most model APIs refuse every request that offers it",
                    fixes=partial(_rename, analysis, tool, name),
                )


def _fault(name: str) -> str | None:
    if refused := _REFUSED.search(name):
        return f"{refused[0][0]!r} in its name"
    if len(name) > MAX_LENGTH:
        return f"a name of more than {MAX_LENGTH} characters"
    return None if name else "an empty name"


def _rename(analysis: Analysis, tool: Tool, old: str) -> list[Fix]:
    new, site = _REFUSED.sub("_", old).strip("_"), tool.registration.name_site
    taken = {other.registration.name for other in tools(analysis)}
    if _fault(new) or new in taken or new in analysis.contract.builtin_names(analysis.target.version).tools:
        return []
    edits = respell(site, old, new)
    if not edits:
        return []
    schema = tool.mapping()
    if (repeated := schema and schema.get("name")) and repeated.site != site:
        edits += respell(repeated.site, old, new)
    manifest, key = analysis.manifest, DECLARING_KEYS["tool"]
    declared = manifest.data.get(key) if manifest else None
    if manifest and isinstance(declared, list) and old in declared:
        declaration = set_value(manifest, (key, declared.index(old)), new)
        edits = [*edits, *declaration] if declaration else []
    return offer(f"Rename to '{new}'", edits)
