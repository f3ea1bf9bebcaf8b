from __future__ import annotations

from collections.abc import Collection, Iterator

from ...analysis import Analysis
from ...contract.calls import reserved_provider_names
from ...findings import Finding, Related, Severity
from ...python.line import Site
from ...registrations import DECLARED_KINDS, Registration
from ...values import text_of
from ..rule import Example, Rule
from .attempts import checks_name_first
from .uses import slash_name


class ReservedName(Rule):
    """A command, auxiliary task or provider has a name that Hermes keeps for one of its own.

    A slash command is skipped with a line in the log, aliases such as `/q` included. A `hermes` subcommand clashes
    with the built-in one in the argument parser. An auxiliary task raises ValueError. A speech or transcription
    provider, or the prefix of a context reference, is ignored. Choose another name.
    """

    name = "reserved-name"
    severity = Severity.ERROR
    examples = (
        Example(
            """
            def register(ctx):
                ctx.register_command("status", lambda text: "All is well")
            #                        ^^^^^^^^ reserved-name
            """,
            """
            def register(ctx):
                ctx.register_command("garden-status", lambda text: "All is well")
            """,
        ),
    )

    def check(self, analysis: Analysis) -> Iterator[Finding]:
        for found in analysis.evaluation.registrations:
            name, site = _name(analysis, found)
            if name is None or found.kind in DECLARED_KINDS:
                continue
            reserved, fault = _reserved(analysis, found.kind)
            if _filed_as(found.kind, name) in reserved and not checks_name_first(found):
                elsewhere = site.line is not found.call.line
                yield self.finding(
                    site.span,
                    f"'{name}' is the name of a built-in {fault}",
                    related=[Related(found.call.span, "It is registered here")] if elsewhere else (),
                )


def _name(analysis: Analysis, found: Registration) -> tuple[str | None, Site]:
    provider = found.value("provider") if found.kind == "context_reference" else None
    if provider and (prefix := analysis.evaluator.attribute(provider, "prefix")):
        return text_of(prefix), prefix.site or found.name_site
    return found.name, found.name_site


def _reserved(analysis: Analysis, kind: str) -> tuple[Collection[str], str]:
    names = analysis.contract.builtin_names(analysis.target.version)
    if kind == "command":
        return names.slash_commands, "slash command, so Hermes skips this one"
    if kind == "cli_command":
        return names.cli_commands, "subcommand of hermes, so one of the two is lost or crashes"
    if kind == "auxiliary_task":
        return names.auxiliary_tasks, "auxiliary task, so registering it raises ValueError"
    return reserved_provider_names(analysis.contract, kind), f"{kind.replace('_', ' ')}, so Hermes ignores this one"


def _filed_as(kind: str, name: str) -> str:
    if kind == "command":
        return slash_name(name)
    return name if kind in ("cli_command", "auxiliary_task") else name.strip().lower()
