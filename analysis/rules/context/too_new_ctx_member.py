from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from ...analysis import Analysis
from ...contract import Availability
from ...findings import Finding, Severity
from ...manifest.edits import require_hermes
from ...python.line import Site
from ...registrations import ContextUse
from ..rule import Example, Rule
from .uses import invocations, outcome, provider_registrars, reach, reduced_context


class TooNewCtxMember(Rule):
    """The plugin uses a member of `ctx`, or an argument of one, that came with a later Hermes than the target.

    An older Hermes raises AttributeError or TypeError there. It is an error on a version that you chose or have
    installed, a warning on the default one, and info when only an older release that the manifest admits lacks it.
    A use behind `hasattr`, a `getattr` default, a version test or a `try` is not reported.

    The fix raises `requires_hermes`. It is unsafe, because it shuts out users of older releases.
    """

    name = "too-new-ctx-member"
    severity = Severity.ERROR
    examples = (
        Example(
            """
            def register(ctx):
                greeting = ctx.get_config("greeting", "Hello")
            #                  ^^^^^^^^^^ too-new-ctx-member
                ctx.register_command("greet", lambda name: f"{greeting}, {name}")
            """,
            """
            def register(ctx):
                greeting = ctx.get_config("greeting", "Hello") if hasattr(ctx, "get_config") else "Hello"
                ctx.register_command("greet", lambda name: f"{greeting}, {name}")
            """,
            hermes="0.19.0",
        ),
    )

    def check(self, analysis: Analysis) -> Iterator[Finding]:
        contract, target, reduced = analysis.contract, analysis.target, reduced_context(analysis)
        for use in analysis.evaluation.uses:
            member = contract.members.get(use.member)
            if member is None or use.guarded or member.availability.present(target.floor):
                continue
            if use.member not in provider_registrars(analysis) and (not reduced or reach(reduced, use.member)):
                yield from self._judge(analysis, use, use.site, f"'{use.member}'", member.availability)
        for use, _, member, arguments in invocations(analysis):
            if use.guarded or target.lacks(member.availability):
                continue
            dated = {parameter.name: parameter.availability for parameter in member.parameters}
            if member.name == "register_platform":
                dated.update(contract.platform_fields)
            for name, argument in arguments.items():
                if name in dated and not dated[name].present(target.floor):
                    yield from self._judge(analysis, use, argument.site, f"'{name}' of {member.name}()", dated[name])

    def _judge(
        self, analysis: Analysis, use: ContextUse, site: Site, subject: str, availability: Availability
    ) -> Iterator[Finding]:
        if gap := analysis.target.shortfall(availability):
            yield self.finding(
                site.span,
                f"{subject} is only available {availability}, so {outcome(analysis, use)} on {gap.where}",
                severity=gap.severity,
                fixes=partial(require_hermes, analysis.manifest, gap.needs),
            )
