from __future__ import annotations

import re
from collections.abc import Iterable
from functools import partial

from ...contract import Contract, Target
from ...findings import Finding, Fix, Severity
from ...manifest import Manifest, edits
from ...manifest.schema import Violation, violations
from .base import CATALOG, ManifestRule, example


class InvalidEnvName(ManifestRule):
    """A name in `requires_env` is not made of capital letters, digits and underscores, starting with a letter.

    The catalog's validation fails it. The fix rewrites the name, so the code that reads the variable must follow.
    """

    name = "invalid-env-name"
    severity = Severity.WARNING
    examples = (
        example(
            """
            requires_env: [notes-token]
            #              ^^^^^^^^^^^ invalid-env-name
            """,
            "requires_env: [NOTES_TOKEN]",
        ),
    )

    def inspect(self, manifest: Manifest, contract: Contract, target: Target) -> Iterable[Finding]:
        for fault in violations(manifest, contract):
            if fault.route[0] == "requires_env" and fault.keyword == "pattern":
                yield self.finding(
                    manifest.value(*fault.route),
                    f"'{fault.value}' in requires_env is not a name in UPPER_SNAKE_CASE, so it would fail {CATALOG}",
                    fixes=partial(_rename, manifest, fault),
                )


def _rename(manifest: Manifest, fault: Violation) -> list[Fix]:
    name = re.sub(r"[-.]", "_", fault.value.strip(" ${}")).upper()
    valid = re.search(fault.expected, name)
    return edits.offer(f"Change to '{name}'", edits.set_value(manifest, fault.route, name)) if valid else []
