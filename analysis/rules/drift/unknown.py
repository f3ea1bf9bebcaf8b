from __future__ import annotations

import re
from collections.abc import Iterator
from functools import partial
from typing import ClassVar

from ...analysis import Analysis
from ...contract import Shortfall
from ...findings import Finding, Fix, Related, Severity
from ...import_graph import import_graph
from ...manifest import DECLARING_KEYS, edits
from ...registrations import Registration
from ...spelling import closest, did_you_mean
from ...text import Span
from ...values import text_of
from ..rule import Example, Rule
from .comparison import NEAR_MISS, Comparison, comparisons, registering_call
from .renames import redeclare, rename

_FIRES = re.compile(r"""\binvoke_hook\(\s*(?:hook_name\s*=\s*)?(?:["']([^"']*)|(\w+))""")


class _Unknown(Rule):
    kind: ClassVar[str]
    severity = Severity.ERROR

    def check(self, analysis: Analysis) -> Iterator[Finding]:
        names = comparisons(analysis)[self.kind]
        known = names.known if names.registered or names.declared else None
        for name in names.registered | names.declared if known else ():
            if known and name not in known:
                yield from self._never_fired(names, name)
            elif known and (shortfall := analysis.target.shortfall(known[name].availability)):
                yield from self._too_new(names, name, shortfall)

    def _never_fired(self, names: Comparison, name: str) -> Iterator[Finding]:
        subject, key = f"{self.kind.capitalize()} '{name}'", DECLARING_KEYS[self.kind]
        guess = _guess(names, name)
        registration = None if names.waits_for_hermes(name) else _surest(names.registered[name])
        if registration and self.kind == "hook" and _is_fired_by_plugin(names.analysis, name):
            severity, guess = Severity.WARNING, None
            message = f"{subject} is fired only by this plugin, which works, but Hermes's doctor rejects it as unknown"
        elif registration:
            severity = Severity.WARNING if registration.conditional else names.analysis.target.unknown_severity
            message = f"{subject} is unknown to Hermes, so its callback will never run"
        elif name not in names.declared:
            return
        elif names.is_provider_method(name):
            severity, guess = Severity.INFO, None
            message = f"{subject} is a provider's method, which works, but Hermes's doctor rejects it in {key}"
        else:
            severity = Severity.WARNING
            message = f"{subject} is unknown to Hermes, so declaring it has no effect"
            message += " and fails Hermes's doctor" if self.kind == "hook" else ""
        if ":" in name and self.kind == "hook":
            message, guess = f"{message}. Names with a colon belong to gateway hooks, which have a HOOK.yaml", None
        span, related = _places(names, name, registration)
        fixes = partial(_fixes, names, name, guess)
        yield self.finding(span, message + did_you_mean(guess), severity=severity, related=related, fixes=fixes)

    def _too_new(self, names: Comparison, name: str, shortfall: Shortfall) -> Iterator[Finding]:
        unguarded = [found for found in names.registered.get(name, ()) if not (found.guarded and found.conditional)]
        if registration := _surest(unguarded):
            span, related = _places(names, name, registration)
            yield self.finding(
                span,
                f"{self.kind.capitalize()} '{name}' needs Hermes {shortfall.needs}, "
                f"so its callback will never run on {shortfall.where}",
                severity=shortfall.severity,
                related=related,
                fixes=partial(edits.require_hermes, names.analysis.manifest, shortfall.needs),
            )


def _is_fired_by_plugin(analysis: Analysis, name: str) -> bool:
    """Hermes keeps a callback under any name, and `invoke_hook` takes any name."""
    evaluator = analysis.evaluator
    for source in import_graph(analysis).sources:
        for literal, variable in (found for line in source.search(_FIRES) for found in _FIRES.findall(line.text)):
            constant = evaluator.lookup(evaluator.module(source.path).scope, variable) if variable else None
            if name in (literal, text_of(constant)):
                return True
    return False


def _surest(registrations: list[Registration]) -> Registration | None:
    return min(registrations, key=lambda found: found.conditional, default=None)


def _guess(names: Comparison, name: str) -> str | None:
    target, known = names.analysis.target, names.known or {}
    if (meant := names.near_misses.get(name)) in known:
        return meant
    reworded = name.lower().replace("before", "pre").replace("after", "post")
    fired = [one for one in known if target.has(known[one].availability)]
    return reworded if reworded in fired else closest(reworded, fired, NEAR_MISS)


def _places(names: Comparison, name: str, registration: Registration | None) -> tuple[Span, list[Related]]:
    declared = names.declared.get(name, [])
    if registration is None:
        return declared[0].span, []
    related = [Related(one.span, "It is declared here") for one in declared]
    return registration.name_site.span, related + registering_call(registration)


def _fixes(names: Comparison, name: str, guess: str | None) -> Iterator[Fix]:
    if guess and (name in names.registered or guess in names.registered):
        yield from rename(names, name, guess)
    if name not in names.registered:
        yield from edits.offer(f"Remove '{name}' from {DECLARING_KEYS[names.kind]}", redeclare(names, name, None))
        if guess and guess not in names.registered and name not in names.unregistered:
            yield from rename(names, name, guess)


class UnknownHook(_Unknown):
    """A hook's name is one that Hermes does not fire, or that the target version does not fire yet.

    Hermes logs a warning, keeps the callback and never calls it, while the plugin shows as loaded. A registration
    that first looks in Hermes's `VALID_HOOKS` is left alone.

    The fix corrects a misspelled name in both files, or raises `requires_hermes`. Both are unsafe.
    """

    name = "unknown-hook"
    kind = "hook"
    examples = (
        Example(
            """
            def register(ctx):
                ctx.register_hook("post_tool_cal", lambda tool_name, **kwargs: print(tool_name))
                #                 ^^^^^^^^^^^^^^^ unknown-hook
            """,
            """
            def register(ctx):
                ctx.register_hook("post_tool_call", lambda tool_name, **kwargs: print(tool_name))
            """,
            fixed=True,
        ),
        Example(
            """
            def register(ctx):
                ctx.register_hook("on_stream_end", lambda **kwargs: print("done"))
                #                 ^^^^^^^^^^^^^^^ unknown-hook: needs Hermes 0.20.1
            """,
            """
            def register(ctx):
                ctx.register_hook("post_llm_call", lambda **kwargs: print("done"))
            """,
            hermes="0.19.0",
        ),
    )


class UnknownMiddleware(_Unknown):
    """A kind of middleware is one that Hermes does not have, or that the target version does not have yet.

    Hermes logs a warning, keeps the callback and never calls it. Its doctor and the catalog's validation both pass.

    The fix corrects a misspelled name in both files, or raises `requires_hermes`. Both are unsafe.
    """

    name = "unknown-middleware"
    kind = "middleware"
    examples = (
        Example(
            """
            def register(ctx):
                ctx.register_middleware("tool_requests", lambda tool_name, **kwargs: print(tool_name))
                #                       ^^^^^^^^^^^^^^^ unknown-middleware
            """,
            """
            def register(ctx):
                ctx.register_middleware("tool_request", lambda tool_name, **kwargs: print(tool_name))
            """,
            fixed=True,
        ),
    )
