from __future__ import annotations

import re
from collections.abc import Iterable
from functools import partial

from ...contract import Contract, Target
from ...findings import Finding, Severity
from ...manifest import Manifest, edits
from ...spelling import did_you_mean
from .base import CATALOG, ManifestRule, example


class InvalidDependency(ManifestRule):
    """An entry of `python_dependencies` is not a pip requirement.

    It cannot be installed, and the catalog's validation fails the plugin. The fix turns a single `=` into `==`.
    """

    name = "invalid-dependency"
    severity = Severity.WARNING
    examples = (
        example(
            """
            python_dependencies: [httpx=0.28.1]
            #                     ^^^^^^^^^^^^ invalid-dependency
            """,
            'python_dependencies: ["httpx==0.28.1"]',
        ),
    )

    def inspect(self, manifest: Manifest, contract: Contract, target: Target) -> Iterable[Finding]:
        for text, span, route in manifest.names("python_dependencies"):
            if not is_requirement(text):
                pinned = re.sub(r"(?<=\w)\s*=\s*(?=\d)", "==", text)
                guess = pinned if is_requirement(pinned) else None
                yield self.finding(
                    span,
                    f"'{text}' is not a pip requirement, so it would fail {CATALOG}{did_you_mean(guess)}",
                    fixes=partial(edits.correction, manifest, route, guess),
                )


def is_requirement(text: str) -> bool:
    from packaging.requirements import InvalidRequirement, Requirement

    try:
        Requirement(text.strip())
    except (InvalidRequirement, RecursionError):
        return False
    return True
