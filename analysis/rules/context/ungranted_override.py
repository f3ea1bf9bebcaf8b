from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from ...analysis import Analysis
from ...findings import Finding, Fix, Severity
from ...manifest.edits import add_names, offer
from ..rule import Example, Rule
from .uses import invocations, is_true, outcome

CAPABILITY = "tools.override"
_MANIFEST = """
            --- plugin.yaml
            name: notes
            version: "1.0.0"
            description: Keeps notes.
            requires_hermes: ">=0.20.2"
            provides_tools: [read_note]"""


class UngrantedOverride(Rule):
    """A tool is registered with `override=True`, and the manifest does not ask for the capability `tools.override`.

    Hermes raises unless the user has allowed the plugin to override tools, even when no other tool has that name.
    Listing the capability makes Hermes ask the user for it. A call inside a `try` or behind `has_capability` is not
    reported, nor is one in a plugin that ships with Hermes.

    The fix adds the capability. It is unsafe, because dropping `override` may be the better repair.
    """

    name = "ungranted-override"
    severity = Severity.WARNING
    examples = (
        Example(
            """
            SCHEMA = {"description": "Read a note.", "parameters": {"type": "object", "properties": {}}}


            def register(ctx):
                ctx.register_tool("read_note", "notes", SCHEMA, override=True, handler=lambda args, **kwargs: "")
            #                                                            ^^^^ ungranted-override"""
            + _MANIFEST
            + "\n",
            _MANIFEST
            + """
            capabilities:
              - tools.override
            """,
        ),
    )

    def check(self, analysis: Analysis) -> Iterator[Finding]:
        for use, _, member, arguments in invocations(analysis):
            if member.name != "register_tool" or use.guarded or not is_true(arguments.get("override")):
                continue
            if _needs_grant(analysis) and not (use.conditional and _asks_first(analysis)):
                yield self.finding(
                    arguments["override"].site.span,
                    f"'override=True' needs the capability '{CAPABILITY}', which the manifest does not ask for. "
                    f"Unless the user sets allow_tool_override, {outcome(analysis, use)}",
                    fixes=partial(_declare, analysis),
                )


def _needs_grant(analysis: Analysis) -> bool:
    manifest = analysis.manifest
    if analysis.plugin.bundled_in or not analysis.target.has(
        analysis.contract.changes["override_needs_operator_grant"]
    ):
        return False
    if manifest and (manifest.error or any(found.name == CAPABILITY for found in manifest.names("capabilities"))):
        return False
    return not any(point.name.endswith(f".{CAPABILITY}") for point in analysis.plugin.entry_points)


def _asks_first(analysis: Analysis) -> bool:
    return any(use.member == "has_capability" for use in analysis.evaluation.uses)


def _declare(analysis: Analysis) -> list[Fix]:
    edits = add_names(analysis.manifest, "capabilities", [CAPABILITY]) if analysis.manifest else []
    return offer(f"Ask for '{CAPABILITY}' in the manifest", edits)
