from __future__ import annotations

from collections.abc import Iterable
from functools import partial
from typing import TYPE_CHECKING

from ...findings import Finding, Fix, Severity
from ...manifest import DECLARING_KEYS, MISPLACED_KEYS, Manifest, edits
from ...plugin import Loader
from ..rule import Rule
from .base import CATALOG, example

if TYPE_CHECKING:
    from ...analysis import Analysis


class MisplacedDeclarations(Rule):
    """Names are listed under `hooks`, `tools` or `middleware` instead of the `provides_*` key.

    They declare nothing there, and the catalog's validation fails the plugin. Hermes's own plugins use `hooks`, and by
    0.22.0 the loader accepts it, but the validation still does not. Providers, which list their methods under `hooks`,
    are left alone. The fix renames the key or merges the lists; it is safe when all the names are registered.
    """

    name = "misplaced-declarations"
    severity = Severity.WARNING
    examples = (
        example(
            """
            hooks:
            #<^^^ misplaced-declarations
              - on_session_end
            """,
            """
            provides_hooks:
              - on_session_end
            """,
            code="""
            def register(ctx):
                ctx.register_hook("on_session_end", lambda **kwargs: None)
            """,
        ),
    )

    def check(self, analysis: Analysis) -> Iterable[Finding]:
        manifest = analysis.manifest
        for kind, key in MISPLACED_KEYS.items():
            if manifest is None or not manifest.data.get(key):
                continue
            listed = [name.name for name in manifest.misplaced(kind) if name.route[0] == key]
            missing = set(listed) - {name.name for name in manifest.declared(kind)}
            registered = {found.name for found in analysis.registered(kind) if not found.served}
            # Under `tools` an author may list programs, and under `hooks` a provider lists its methods.
            means_hooks = kind == "hook" and not _serves_methods(analysis) and missing & analysis.contract.hooks.keys()
            # A mapping holds more than names, and may stay once the registered ones are declared.
            is_settled = isinstance(manifest.data[key], dict) and bool(manifest.declared(kind))
            if missing & registered or (means_hooks and not is_settled):
                is_read = kind == "hook" and analysis.target.has(analysis.contract.changes["hooks_key_is_alias"])
                state = "only the loader and the doctor read it" if is_read else "it declares nothing"
                effect = f", and the plugin would fail {CATALOG}" if missing & registered else ""
                yield self.finding(
                    manifest.key(key),
                    f"'{key}' should be '{DECLARING_KEYS[kind]}': as it is, {state}{effect}",
                    fixes=partial(_repairs, analysis, manifest, kind, listed, registered),
                )


def _serves_methods(analysis: Analysis) -> bool:
    is_provider = analysis.plugin.loader in (Loader.MEMORY, Loader.CONTEXT_ENGINE)
    return is_provider or bool(analysis.registered("memory_provider", "context_engine")) or _lists_methods(analysis)


def _lists_methods(analysis: Analysis) -> bool:
    """Whether `hooks` has a name that only a provider's method has, wherever the provider itself may be."""
    contract = analysis.contract
    bases = (contract.base_classes.get(context.base_class) for context in contract.provider_contexts.values())
    methods = {name for base in bases if base for name in base.members} - contract.hooks.keys()
    return any(listed.name in methods for listed in analysis.manifest.names("hooks")) if analysis.manifest else False


def _repairs(
    analysis: Analysis, manifest: Manifest, kind: str, listed: list[str], registered: set[str | None]
) -> list[Fix]:
    key, proper = MISPLACED_KEYS[kind], DECLARING_KEYS[kind]
    real = [name for name in listed if name in registered]
    is_plain = manifest.data[key] == [name.name for name in manifest.names(key)] and not _serves_methods(analysis)
    if is_plain and (real == listed or not analysis.evaluation.sees_all(kind)):
        title = f"Merge '{key}' into '{proper}'" if proper in manifest.data else f"Rename '{key}' to '{proper}'"
        return edits.offer(title, edits.move_names(manifest, key, proper), safe=real == listed)
    if not real:
        return edits.offer(f"Remove '{key}', of which nothing is registered", edits.remove(manifest, (key,)))
    if not is_plain:
        return edits.offer(f"Declare them in '{proper}'", edits.add_names(manifest, proper, real), safe=True)
    steps: list[edits.Step] = [
        partial(edits.remove, route=name.route) for name in reversed(manifest.names(key)) if name.name not in real
    ]
    moved = edits.in_turn(manifest, [*steps, lambda now: edits.move_names(now, key, proper)])
    return edits.offer(f"Move the names that are registered to '{proper}'", moved)
