from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import partial
from typing import TYPE_CHECKING

from ...contract import Contract
from ...findings import Finding, Fix, Severity
from ...import_graph import import_graph
from ...manifest import DECLARING_KEYS, Manifest, edits
from ...manifest.schema import REQUIRED_KEYS, value_violations
from ...plugin import Loader
from ...spelling import closest
from ..rule import Rule
from .base import example

if TYPE_CHECKING:
    from ...analysis import Analysis

_NAMES_MANIFEST = re.compile(r"""["'/]plugin\.ya?ml["']""")
_WORTH_SPELLING = (
    *REQUIRED_KEYS,
    *DECLARING_KEYS.values(),
    "capabilities",
    "config_schema",
    "kind",
    "python_dependencies",
    "requires_env",
    "requires_hermes",
    "requires_plugins",
)


class IneffectiveKey(Rule):
    """A manifest key looks as if it did something, and Hermes never reads it.

    It is a slip for a real key, such as `provides_tool`, or a key from another plugin system, such as `entry_point`,
    `dependencies` or `commands`. Where it only repeats what happens anyway, it is info. Keys of your own for other
    purposes are not reported, nor is one that the plugin's own code reads from the file. The fix renames the key where
    its value fits the real one, or else removes it.
    """

    name = "ineffective-key"
    severity = Severity.WARNING
    examples = (
        example(
            """
            require_env: [NOTES_TOKEN]
            #<^^^^^^^^^ ineffective-key
            """,
            "requires_env: [NOTES_TOKEN]",
        ),
        example(
            """
            entry_point: main.py
            #<^^^^^^^^^ ineffective-key
            """,
            "",
        ),
    )

    def check(self, analysis: Analysis) -> Iterable[Finding]:
        manifest, contract = analysis.manifest, analysis.contract
        if manifest is None:
            return
        for key, value in manifest.data.items():
            if not isinstance(key, str) or key in contract.manifest_keys or value in (None, "", [], {}):
                continue
            facts = contract.inert_keys.get(key, {})
            meant = facts.get("use") or (None if facts else _misspelled(key, manifest))
            if meant == "python_dependencies" and facts and analysis.plugin.loader is Loader.MEMORY:
                meant = "pip_dependencies"  # The one that `hermes memory setup` installs.
            if (facts or meant) and not _is_read_by_plugin(analysis, key):
                advice = f"the key that it reads is '{meant}'" if meant else facts["advice"]
                harmless = (meant and meant in manifest.data) or _is_harmless(analysis, manifest, key)
                yield self.finding(
                    manifest.key(key),
                    f"'{key}' has no effect, because Hermes never reads it: {advice}",
                    severity=Severity.INFO if harmless else None,
                    fixes=partial(_repairs, manifest, contract, key, meant),
                )


def _misspelled(key: str, manifest: Manifest) -> str | None:
    # A longer word is another word: `provides_toolsets`.
    absent = (real for real in _WORTH_SPELLING if real not in manifest.data and abs(len(real) - len(key)) <= 1)
    return closest(key, absent, 0.85)


def _is_read_by_plugin(analysis: Analysis, key: str) -> bool:
    """Whether a file of the plugin names the manifest and looks the key up in something."""
    texts = (source.document.text for source in import_graph(analysis).sources if source.search(_NAMES_MANIFEST))
    return any(re.search(rf"""(?:\[|\.get\()\s*["']{re.escape(key)}["']""", text) for text in texts)


def _is_harmless(analysis: Analysis, manifest: Manifest, key: str) -> bool:
    """Whether what the key says comes true without it."""
    facts = analysis.contract.inert_keys.get(key, {})
    if "lists" in facts:
        kinds = ("command", "cli_command") if "command" in facts["lists"] else (facts["lists"],)
        return bool(analysis.registered(*kinds)) or not analysis.evaluation.complete
    return "agrees" in facts and re.fullmatch(facts["agrees"], manifest.text(key) or "") is not None


def _repairs(manifest: Manifest, contract: Contract, key: str, meant: str | None) -> Iterator[Fix]:
    if meant and not any(value_violations(meant, manifest.data[key], contract)):
        yield from edits.offer(f"Rename '{key}' to '{meant}'", edits.rename_key(manifest, (key,), meant))
    yield from edits.offer(f"Remove '{key}'", edits.remove(manifest, (key,)))
