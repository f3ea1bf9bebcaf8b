"""What the rules of this family share: which `ctx` a plugin gets, and its calls with their arguments named."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import NamedTuple

import libcst as cst

from ...analysis import Analysis, per_analysis, per_evaluation
from ...callables.signatures import Call, Mismatch, Signature
from ...contract import Availability, Member, ProviderContext
from ...findings import Finding, Fix
from ...plugin import Loader
from ...python.line import Site
from ...registrations import Argument, ContextUse
from ...text import Edit
from ...values import Const, Function, Parameter, Passing, options, text_of
from ..callbacks import correct_string

_CATEGORIES = {Loader.MEMORY: "memory", Loader.CONTEXT_ENGINE: "context_engine", Loader.CRON: "cron"}


class Invocation(NamedTuple):
    """A call of a method that `ctx` has."""

    use: ContextUse
    call: Site
    member: Member
    arguments: Mapping[str, Argument]
    """By the name of the parameter that gets each."""

    @property
    def slipped(self) -> bool:
        """Whether a required argument is missing, so that the others may not be where they were meant to go."""
        return any(each.required and each.name not in self.arguments for each in self.member.parameters)


@per_evaluation
def invocations(analysis: Analysis) -> list[Invocation]:
    found = []
    for use in analysis.evaluation.uses:
        member = analysis.contract.members.get(use.member)
        if use.call and member and member.kind == "method":
            named = dict(zip(member.slots, use.positional, strict=False))
            found.append(Invocation(use, use.call, member, named | use.keywords))
    return found


def judge_invocations(analysis: Analysis, judge: Callable[[Analysis, Invocation], Iterable[Finding]]) -> list[Finding]:
    """For a judge whose silence depends on the evaluation alone: a call that it has passed is not put to it again."""
    memo = analysis.evaluation.memo
    verdicts = [(each, [*judge(analysis, each)]) for each in memo.get(judge, invocations(analysis))]
    memo[judge] = [each for each, findings in verdicts if findings]
    return [finding for _, findings in verdicts for finding in findings]


def accepted(analysis: Analysis, member: Member) -> list[Parameter]:
    parameters = [Parameter(found.name, found.passing, found.required) for found in member.parameters]
    if member.name != "register_platform":
        return parameters
    # Its `**entry_kwargs` go on to a dataclass, which refuses what it does not know.
    named = {found.name: found for found in parameters if found.passing is not Passing.VAR_KEYWORD}
    extra = [name for name in analysis.contract.platform_fields if name not in named]
    return [*named.values(), *(Parameter(name, Passing.KEYWORD_ONLY, False) for name in extra)]


def call_mismatches(analysis: Analysis, member: Member, use: ContextUse) -> list[Mismatch]:
    """Why a method refuses the arguments of a call."""
    signature = Signature(Function(member.name, None, accepted(analysis, member)))
    return signature.mismatches(Call(len(use.positional), (*use.keywords,)))


@per_analysis
def reduced_context(analysis: Analysis) -> ProviderContext | None:
    """The `ctx` of a category's own loader, for a plugin that really is a provider of that category."""
    if (category := _CATEGORIES.get(analysis.plugin.loader)) is None:
        return None
    context = analysis.contract.provider_contexts[category]
    return context if any(use.member == context.works[0] for use in analysis.evaluation.uses) else None


def provider_registrars(analysis: Analysis) -> list[str]:
    """The methods through which the category loaders take a provider. Some exist on no other `ctx`."""
    return [context.works[0] for context in analysis.contract.provider_contexts.values()]


def reach(context: ProviderContext, member: str) -> Availability | None:
    """From when a member does its work on a reduced `ctx`. None means never."""
    if member in context.works:
        return Availability()
    return context.forwards if member.startswith("register_") and member != "register_cli_command" else None


def outcome(analysis: Analysis, use: ContextUse) -> str:
    """What follows when a use of `ctx` raises, as a clause."""
    if use.deferred:
        return "this code fails when it runs"
    if context := reduced_context(analysis):
        forwarded = use.member not in context.works and reach(context, use.member)
        if forwarded and analysis.target.has(forwarded):
            return "Hermes skips this registration"
        return "the rest of register() is skipped"
    if use.guarded:
        return "the call fails"
    return "the plugin will not load" + (" when this line runs" if use.conditional else "")


def strings(argument: Argument | None) -> Iterator[tuple[str, Site]]:
    """Each string that an argument is known to be, with the place where it is written."""
    for option in options(argument.value) if argument else ():
        if argument and (text := text_of(option)) is not None:
            yield text, option.site or argument.site


def is_true(argument: Argument | None) -> bool:
    return argument is not None and isinstance(argument.value, Const) and bool(argument.value.value)


def correct_name(site: Site, old: str, new: str | None) -> list[Fix]:
    """The fix that changes a name, where it is written out as a word or a string of its own."""
    if new and isinstance(site.node, cst.Name) and site.node.value == old:
        return [Fix(f"Change to '{new}'", [Edit(site.span, new)])]
    return correct_string(site, old, new)


def slash_name(name: str) -> str:
    """A slash command's name as Hermes files it."""
    return name.lower().strip().lstrip("/").replace(" ", "-")
