from __future__ import annotations

import re
from collections.abc import Iterable
from functools import partial

from ...contract import Clause, Contract, Target, read_clauses
from ...findings import Finding, Fix, Severity
from ...manifest import Manifest, edits
from .base import CATALOG, ManifestRule, example


class InvalidHermesRequirement(ManifestRule):
    """A clause of `requires_hermes` is one that Hermes cannot read, or names a date instead of a version.

    Hermes knows `>=`, `>`, `<=`, `<`, `==` and `!=`, joined by commas. It ignores anything else, such as `~=` or `^`,
    and the catalog's validation fails it. A date is a floor that no release reaches. The fix writes `>=`.
    """

    name = "invalid-hermes-requirement"
    severity = Severity.WARNING
    examples = (
        example(
            """
            requires_hermes: "^0.20.1"
            #                ^^^^^^^^^ invalid-hermes-requirement
            """,
            'requires_hermes: ">=0.20.1"',
        ),
    )

    def inspect(self, manifest: Manifest, contract: Contract, target: Target) -> Iterable[Finding]:
        span, clauses = manifest.value("requires_hermes"), read_clauses(manifest.requires_hermes)
        checked = contract.manifest_keys["requires_hermes"].availability
        for clause in clauses:
            if clause.version is None:
                yield self.finding(
                    span,
                    f"'{clause.text}' in requires_hermes is no clause that Hermes can read, so it is ignored and "
                    f"would fail {CATALOG}",
                    fixes=partial(_as_floor, manifest, clauses, clause),
                )
            elif clause.is_date and clause.floor:
                yield self.finding(
                    span,
                    f"'{clause.text}' in requires_hermes is a date, and Hermes compares it with a version such as "
                    f"{target.version}, so from {checked.first} it skips the plugin",
                    severity=Severity.ERROR if target.has(checked) else None,
                )


def _as_floor(manifest: Manifest, clauses: list[Clause], faulty: Clause) -> list[Fix]:
    found = re.fullmatch(r"(?:~=|[~^]|=>|>=|==?)?\s*v?([0-9]+(?:\.[0-9]+)*)(?:\.[x*])?", faulty.text)
    if found is None:
        return []
    requirement = ",".join(f">={found[1]}" if clause is faulty else clause.text for clause in clauses)
    return edits.offer(f"Change to '{requirement}'", edits.set_value(manifest, ("requires_hermes",), requirement))
