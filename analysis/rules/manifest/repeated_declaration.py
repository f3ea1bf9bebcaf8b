from __future__ import annotations

from collections.abc import Iterable

from ...contract import Contract, Target
from ...findings import Finding, Related, Severity
from ...manifest import DECLARING_KEYS, Manifest, edits
from ...text import Span
from .base import ManifestRule, example


class RepeatedDeclaration(ManifestRule):
    """A `provides_*` list has the same name twice. It does no harm, and the fix removes the repetition."""

    name = "repeated-declaration"
    severity = Severity.INFO
    examples = (
        example(
            """
            provides_hooks: [on_session_end, on_session_end]
            #                                ^^^^^^^^^^^^^^ repeated-declaration
            """,
            "provides_hooks: [on_session_end]",
            code="""
            def register(ctx):
                ctx.register_hook("on_session_end", lambda **kwargs: None)
            """,
        ),
    )

    def inspect(self, manifest: Manifest, contract: Contract, target: Target) -> Iterable[Finding]:
        for key in DECLARING_KEYS.values():
            first: dict[str, Span] = {}
            for name, span, route in manifest.names(key):
                if name in first:
                    yield self.finding(
                        span,
                        f"'{name}' is already in {key}, so this entry has no effect",
                        related=[Related(first[name], "It is first listed here")],
                        fixes=lambda route=route: edits.offer(
                            "Remove the repetition", edits.remove(manifest, route), safe=True
                        ),
                    )
                first.setdefault(name, span)
