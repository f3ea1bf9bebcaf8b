from __future__ import annotations

from collections.abc import Iterator

from ...analysis import Analysis
from ...findings import Finding, Related, Severity
from ...registrations import Registration
from ...values import Function, text_of
from ..rule import Example, Rule
from .uses import slash_name

_REPLACED = "the first is lost"
_EFFECTS = {
    "tool": _REPLACED,
    "command": _REPLACED,
    "cli_command": _REPLACED,
    "skill": _REPLACED,
    "platform": _REPLACED,
    "auxiliary_task": _REPLACED,
    "memory_provider": _REPLACED,
    "context_engine": "Hermes ignores the second",
    "hook": "it runs twice for each event",
    "system_prompt_section": "the plugin will not load",
    "approval_transport": "the plugin will not load",
}
_RAISING = ("system_prompt_section", "approval_transport")
_ONE_PER_PLUGIN = ("memory_provider", "context_engine")


class DuplicateRegistration(Rule):
    """`register` adds the same name twice.

    For a tool, command, skill or platform only one of the two survives, and nothing says so. A repeated prompt section
    or approval transport raises ValueError. A hook may have many callbacks, but the same one twice runs twice, and
    Hermes keeps only one memory provider and one context engine. Registrations under conditions are not compared.
    """

    name = "duplicate-registration"
    severity = Severity.WARNING
    examples = (
        Example(
            """
            def register(ctx):
                ctx.register_command("shout", lambda text: text.upper())
                ctx.register_command("shout", lambda text: text.lower())
            #                        ^^^^^^^ duplicate-registration
            """,
            """
            def register(ctx):
                ctx.register_command("shout", lambda text: text.upper())
                ctx.register_command("whisper", lambda text: text.lower())
            """,
        ),
    )

    def check(self, analysis: Analysis) -> Iterator[Finding]:
        seen: dict[object, Registration] = {}
        for found in analysis.evaluation.registrations:
            if found.kind not in _EFFECTS or found.conditional or found.served or (key := _key(found)) is None:
                continue
            first = seen.setdefault((found.kind, key), found)
            if first is not found:
                place = found.call if found.name_site == first.name_site else found.name_site
                yield self.finding(
                    place.span,
                    _message(first, found),
                    severity=Severity.ERROR if found.kind in _RAISING else None,
                    related=[Related(first.call.span, "It is first registered here")],
                )


def _key(registration: Registration) -> object:
    if registration.kind in _ONE_PER_PLUGIN:
        return ""
    if registration.name is None:
        return None
    if registration.kind == "hook":
        callback = registration.value("callback")
        return (registration.name, callback) if isinstance(callback, Function) else None
    return slash_name(registration.name) if registration.kind == "command" else registration.name


def _message(first: Registration, second: Registration) -> str:
    kind, effect = second.kind.replace("_", " "), _EFFECTS[second.kind]
    if second.kind in _ONE_PER_PLUGIN:
        return f"'register_{second.kind}' is called twice, so {effect}"
    if second.kind == "hook":
        return f"'{second.name}' is given the same callback twice, so {effect}"
    toolsets = {text_of(found.value("toolset")) for found in (first, second)}
    if second.kind == "tool" and len(toolsets) > 1:
        effect = "only one of the two is kept"
    return f"'{second.name}' names more than one {kind}, so {effect}"
