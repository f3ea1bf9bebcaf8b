from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import partial

from ...contract import Contract, Target
from ...findings import Finding, Fix, Related, Severity
from ...manifest import Manifest, edits
from ...manifest.nodes import Node
from .base import ManifestRule, example


class DuplicateKey(ManifestRule):
    """A mapping in the manifest has the same key twice.

    Up to Hermes 0.20.2 the earlier value is silently lost. By 0.22.0 the manifest is refused and the plugin disappears.
    The fix joins two top-level lists of names, or else removes the earlier entry.
    """

    name = "duplicate-key"
    severity = Severity.WARNING
    examples = (
        example(
            """
            tags: [notes]
            tags: [search]
            #<^^ duplicate-key
            """,
            "tags: [search, notes]",
        ),
    )

    def inspect(self, manifest: Manifest, contract: Contract, target: Target) -> Iterable[Finding]:
        change = contract.changes["duplicate_keys_rejected"]
        if target.has(change):
            severity, effect = Severity.ERROR, "so Hermes drops the plugin"
        else:
            severity, effect = (
                Severity.WARNING,
                f"so its earlier value is lost, and Hermes {change.first} drops the plugin",
            )
        for mapping in manifest.root.walk() if manifest.root else ():
            seen: dict[str, tuple[Node, Node]] = {}
            for key, value in mapping.pairs():
                if key.kind == "scalar" and not key.is_merge and (earlier := seen.get(key.text)):
                    yield self.finding(
                        manifest.span(key),
                        f"'{key.text}' is given twice, {effect}",
                        severity=severity,
                        related=[Related(manifest.span(earlier[0]), "It is first given here")],
                        fixes=partial(_repairs, manifest, mapping, *earlier),
                    )
                seen[key.text] = (key, value)


def _repairs(manifest: Manifest, mapping: Node, key: Node, value: Node) -> Iterator[Fix]:
    removal = edits.remove_overridden(manifest, mapping, key, value)
    if removal and mapping is manifest.root and value.kind == "list":
        names = [item.text for item in value.children]
        if all(item.kind == "scalar" for item in value.children):
            steps = (lambda _: removal, lambda now: edits.add_names(now, key.text, names))
            yield from edits.offer(f"Join the two '{key.text}' lists", edits.in_turn(manifest, steps))
    yield from edits.offer(f"Remove the earlier '{key.text}'", removal)
