from __future__ import annotations

import re
from collections.abc import Iterator
from functools import partial

import libcst as cst

from ...analysis import Analysis
from ...findings import Finding, Severity
from ...registrations import ContextUse
from ...spelling import closest, did_you_mean
from ..rule import Example, Rule
from .parts import indexings, misused_parts
from .uses import call_mismatches, correct_name, outcome, provider_registrars

_OTHER_VERBS = re.compile(r"^(?:add_|on_|(?=tool$|hook$|command$))")
_PLAIN_NAMES = {
    "register_slash_command": "register_command",
    "on": "register_hook",
    "call_tool": "dispatch_tool",
}
_ADVICE = {
    "config": "Read a setting with ctx.get_config(key)",
    "plugin_config": "Read a setting with ctx.get_config(key)",
    "settings": "Read a setting with ctx.get_config(key)",
    "logger": "Use logging.getLogger(__name__)",
    "log": "Use logging.getLogger(__name__)",
    "plugin_dir": "Use Path(__file__).parent",
    "register_provider": "A model provider calls providers.register_provider() when it is imported",
}


class UnknownCtxMember(Rule):
    """The plugin uses an attribute that `ctx` does not have in any Hermes.

    `ctx` has no fallback for other names, so this raises AttributeError. Inside `register` that stops the plugin from
    loading. A use behind `hasattr`, a `getattr` default or a `try` is taken to be deliberate, unless it is a near miss
    of a member that the plugin never tries.

    The same goes for what `ctx.manifest`, `ctx.llm` and `ctx.state` lack, and for indexing any of them or `ctx` as if
    it were a dict.

    The fix puts the nearest real member in its place. It is unsafe, because that is a guess.
    """

    name = "unknown-ctx-member"
    severity = Severity.ERROR
    examples = (
        Example(
            """
            def register(ctx):
                ctx.register_slash_command("shout", lambda text: text.upper())
            #       ^^^^^^^^^^^^^^^^^^^^^^ unknown-ctx-member
            """,
            """
            def register(ctx):
                ctx.register_command("shout", lambda text: text.upper())
            """,
            fixed=True,
        ),
    )

    def check(self, analysis: Analysis) -> Iterator[Finding]:
        for use, site, fault in misused_parts(analysis):
            yield self.finding(site.span, f"{fault}, so {outcome(analysis, use)}")
        for site in indexings(analysis):
            yield self.finding(site.span, f"ctx is not a dict, so this raises TypeError. {_ADVICE['config']}")
        members, uses = analysis.contract.members, analysis.evaluation.uses
        for use in uses:
            name = use.member
            # The contract lists only public names.
            if name in members or name.startswith("_") or name in provider_registrars(analysis):
                continue
            if _is_fallback(use) or (use.guarded and not (use.call and isinstance(use.site.node, cst.Name))):
                continue
            guess = _guess(analysis, use)
            if use.guarded and (not guess or _is_tested(use) or any(other.member == guess for other in uses)):
                continue
            ending = f". {_ADVICE[name]}" if name in _ADVICE else did_you_mean(guess)
            yield self.finding(
                use.site.span,
                f"'{name}' is not a member of ctx, so {outcome(analysis, use)}{ending}",
                severity=Severity.WARNING if use.guarded else analysis.target.unknown_severity,
                fixes=partial(correct_name, use.site, name, guess if guess and _fits(analysis, guess, use) else None),
            )


def _guess(analysis: Analysis, use: ContextUse) -> str | None:
    if use.member in _ADVICE:
        return None
    members = analysis.contract.members
    present = [name for name in members if analysis.target.has(members[name].availability)]
    word = _PLAIN_NAMES.get(use.member) or _OTHER_VERBS.sub("register_", use.member)
    return word if word in present else closest(use.member, present, 0.85)


def _fits(analysis: Analysis, name: str, use: ContextUse) -> bool:
    """Whether the name is all that is wrong, so that changing it mends the line."""
    member = analysis.contract.members[name]
    return not use.call or use.spread or (member.kind == "method" and not call_mismatches(analysis, member, use))


def _is_fallback(use: ContextUse) -> bool:
    """Whether it is tried only after `ctx` has turned out to lack another member."""
    return any(line.keyword == "except" and "AttributeError" in line.words for line in use.site.line.ancestors())


def _is_tested(use: ContextUse) -> bool:
    """Whether the file asks for the member by name, as code for another build of Hermes does."""
    text = use.site.line.source.document.text
    return f'"{use.member}"' in text or f"'{use.member}'" in text
