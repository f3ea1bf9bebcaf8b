from __future__ import annotations

from collections.abc import Iterable
from functools import partial

from ...contract import Contract, Target
from ...findings import Finding, Fix, Severity
from ...manifest import Manifest, Route, edits
from ...spelling import closest, did_you_mean
from .base import ManifestRule, example


class UnknownCapability(ManifestRule):
    """`capabilities` lists an id that the target does not have.

    Hermes drops it with a line in its log, so the user is never asked to grant it. The fix corrects a near miss,
    removes the entry, or requires the Hermes that has it.
    """

    name = "unknown-capability"
    severity = Severity.WARNING
    examples = (
        example(
            """
            capabilities: [tool.override]
            #              ^^^^^^^^^^^^^ unknown-capability
            """,
            "capabilities: [tools.override]",
        ),
    )

    def inspect(self, manifest: Manifest, contract: Contract, target: Target) -> Iterable[Finding]:
        for name, span, route in manifest.names("capabilities"):
            availability = contract.capabilities.get(name.strip())
            if availability is None:
                guess = closest(name, contract.capabilities, 0.75)
                yield self.finding(
                    span,
                    f"'{name}' is not one of Hermes's capabilities, so it is ignored{did_you_mean(guess)}",
                    fixes=partial(_repairs, manifest, route, guess),
                )
            # A release without capabilities has other ways to grant the first ones.
            elif availability != contract.manifest_keys["capabilities"].availability and (
                gap := target.shortfall(availability, Severity.WARNING)
            ):
                yield self.finding(
                    span,
                    f"'{name}' is a capability of Hermes {gap.needs}, and is ignored on {gap.where}",
                    severity=gap.severity,
                    fixes=partial(edits.require_hermes, manifest, gap.needs),
                )


def _repairs(manifest: Manifest, route: Route, guess: str | None) -> list[Fix]:
    return edits.correction(manifest, route, guess) + edits.offer("Remove the entry", edits.remove(manifest, route))
