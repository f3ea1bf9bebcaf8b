from __future__ import annotations

import re
from collections.abc import Iterable
from functools import partial

from ...contract import Contract, Target
from ...findings import Finding, Severity
from ...manifest import Manifest, edits
from .base import CATALOG, ManifestRule, example
from .invalid_dependency import is_requirement


class UnboundedDependency(ManifestRule):
    """An entry of `python_dependencies` has no upper bound, or is a direct URL.

    All plugins share Hermes's environment, so a new major release of the package can break this one. Hermes's doctor
    and the catalog both warn of it. Where there is a lower bound, the fix stops before its next major version.
    """

    name = "unbounded-dependency"
    severity = Severity.WARNING
    examples = (
        example(
            """
            python_dependencies:
              - requests>=2.31
            #   ^^^^^^^^^^^^^^ unbounded-dependency
            """,
            """
            python_dependencies:
              - "requests>=2.31,<3"
            """,
        ),
    )

    def inspect(self, manifest: Manifest, contract: Contract, target: Target) -> Iterable[Finding]:
        for text, span, route in manifest.names("python_dependencies"):
            wanted = text.partition(";")[0]
            if "@" in wanted and is_requirement(text):
                yield self.finding(span, f"'{text}' is installed from a URL, of which {CATALOG} warns")
            elif not re.search("<|==|~=", wanted) and is_requirement(text):
                bounded = re.sub(
                    r">=?\s*([0-9]{1,9})[\w.]*", lambda low: f"{low[0]},<{int(low[1]) + 1}", wanted, count=1
                )
                guess = bounded + text[len(wanted) :] if bounded != wanted else None
                yield self.finding(
                    span,
                    f"'{text}' has no upper bound, so a later release can break the plugin and Hermes's doctor warns",
                    fixes=partial(edits.correction, manifest, route, guess),
                )
