from __future__ import annotations

from collections.abc import Iterable
from functools import partial

from ...contract import Contract, Target
from ...findings import Finding, Severity
from ...manifest import Manifest, edits
from ...manifest.schema import violations
from ...spelling import closest, did_you_mean
from .base import CATALOG, ManifestRule, example
from .wrapped_config_schema import is_wrapped

_OTHER_NAMES = {"map": "dict", "mapping": "dict", "text": "str", "path": "str", "url": "str", "double": "float"}


class UnknownSettingType(ManifestRule):
    """A setting in `config_schema` has a `type` that Hermes does not know.

    The setting goes unchecked, and the catalog's validation fails the plugin. The fix writes the nearest type.
    """

    name = "unknown-setting-type"
    severity = Severity.WARNING
    examples = (
        example(
            """
            config_schema:
              folder: {type: path}
            #                ^^^^ unknown-setting-type
            """,
            """
            config_schema:
              folder: {type: str}
            """,
        ),
    )

    def inspect(self, manifest: Manifest, contract: Contract, target: Target) -> Iterable[Finding]:
        for route, keyword, value, _ in () if is_wrapped(manifest) else violations(manifest, contract):
            if route[0] == "config_schema" and keyword == "enum" and str(value).lower() not in contract.setting_types:
                guess = _OTHER_NAMES.get(str(value).lower()) or closest(str(value), contract.setting_types, 0.7)
                yield self.finding(
                    manifest.value(*route),
                    f"'{value}' is not a type that config_schema knows, so the plugin would fail {CATALOG}"
                    + did_you_mean(guess),
                    fixes=partial(edits.correction, manifest, route, guess),
                )
