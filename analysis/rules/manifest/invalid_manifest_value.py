from __future__ import annotations

from collections.abc import Iterable
from functools import partial

from ...contract import Contract, Target
from ...findings import Finding, Severity
from ...manifest import DECLARING_KEYS, Manifest
from ...manifest.schema import REQUIRED_KEYS, Violation, violations
from .base import CATALOG, ManifestRule, example
from .shapes import complaint, repairs
from .wrapped_config_schema import is_wrapped

_EFFECTS = {
    "name": "so the plugin cannot be enabled by name",
    "version": "so Hermes shows something else",
    "description": "so Hermes shows something else",
    "manifest_version": "so `hermes plugins install` may refuse the plugin",
    "api_version": "so Hermes ignores it or its doctor warns",
    "requires_env": f"so the installer does not ask for it, and the plugin would fail {CATALOG}",
    "config_schema": f"so the plugin would fail {CATALOG}",
    "oauth": f"so the plugin would fail {CATALOG}",
}


class InvalidManifestValue(ManifestRule):
    """A value in the manifest does not have the type or shape that Hermes expects.

    Hermes mostly drops such a value with a line in its log, and the catalog's validation fails several of them. There
    are fixes for missing quotes, a string in place of a list, and a setting written as a bare type or default.
    """

    name = "invalid-manifest-value"
    severity = Severity.WARNING
    examples = (
        example(
            """
            requires_env: NOTES_TOKEN
            #             ^^^^^^^^^^^ invalid-manifest-value
            """,
            "requires_env: [NOTES_TOKEN]",
        ),
        example(
            """
            config_schema:
              limit: int
            #        ^^^ invalid-manifest-value
            """,
            """
            config_schema:
              limit: {type: int}
            """,
        ),
    )

    def inspect(self, manifest: Manifest, contract: Contract, target: Target) -> Iterable[Finding]:
        for fault in violations(manifest, contract):
            if not (_is_left_to_others(manifest, fault) or _is_authors_own(contract, target, fault)):
                message = f"{complaint(fault)}, {_EFFECTS.get(fault.route[0], 'so Hermes ignores it')}"
                yield self.finding(manifest.value(*fault.route), message, fixes=partial(repairs, manifest, fault))


def _is_left_to_others(manifest: Manifest, fault: Violation) -> bool:
    """Whether a rule that knows more reports it, or it is an empty value that Hermes takes for an absent one."""
    key = fault.route[0]
    return (
        key in DECLARING_KEYS.values()
        or (fault.keyword == "enum" and key != "python_runtime")
        or (fault.keyword == "pattern" and key == "requires_env")
        or (key == "config_schema" and is_wrapped(manifest))
        or (key in (*REQUIRED_KEYS, "requires_env", "config_schema") and not manifest.data[key])
    )


def _is_authors_own(contract: Contract, target: Target, fault: Violation) -> bool:
    """Whether the author has put a mapping of their own under a key that only a later Hermes reads."""
    key, *inner = fault.route
    is_mapping = not inner and isinstance(fault.value, dict)
    return is_mapping and key not in _EFFECTS and not target.has(contract.manifest_keys[str(key)].availability)
