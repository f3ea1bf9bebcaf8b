from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial

from ...analysis import Analysis
from ...callables import quoted
from ...contract import Member
from ...contract.calls import written_parameters
from ...findings import Finding, Fix, Severity
from ...manifest.edits import offer
from ...python.block import Block
from ...python.edits import append_statement, string_literal
from ..rule import Example, Rule
from .classes import ProviderClass, provider_classes

_START = """
            from agent.web_search_provider import WebSearchProvider


            class Almanac(WebSearchProvider):"""
_MIDDLE = """
                name = "almanac"
"""
_END = """

            def register(ctx):
                ctx.register_web_search_provider(Almanac())
            """


class MissingAbstractMember(Rule):
    """A provider or adapter leaves out a member that its base class declares abstract.

    Python refuses to make an instance of such a class, so the plugin fails to load or the platform never starts. The
    member must be in the class body: `self.name = ...` in `__init__` does not count. A class that is only a base for
    others in the plugin is not reported. A memory provider that offers tools needs `handle_tool_call` too.

    The fix adds the missing members with bodies that raise NotImplementedError, so it is unsafe.
    """

    name = "missing-abstract-member"
    severity = Severity.ERROR
    examples = (
        Example(
            _START
            + """
            #     ^^^^^^^ missing-abstract-member"""
            + _MIDDLE
            + _END,
            _START
            + _MIDDLE
            + """
                def is_available(self):
                    raise NotImplementedError
"""
            + _END,
            fixed=True,
        ),
    )

    def check(self, analysis: Analysis) -> Iterator[Finding]:
        for provider in provider_classes(analysis):
            own, base = provider.own, provider.base
            abstract = [member for member in base.abstract if analysis.target.has(member.availability)]
            missing = [
                member for member in abstract if not (provider.method(member.name) or provider.member(member.name))
            ]
            if missing and own.site and own.block and provider.is_fully_known and _is_concrete(analysis, provider):
                yield self.finding(
                    own.site.span,
                    f"'{own.name}' lacks {quoted(member.name for member in missing)}, which "
                    f"{provider.base_name} requires, so making an instance raises TypeError",
                    fixes=partial(_add_members, analysis, own.block, missing),
                )
            if own.site and _cannot_answer_its_tools(analysis, provider):
                yield self.finding(
                    own.site.span, f"'{own.name}' offers tools and lacks 'handle_tool_call', so each call of them fails"
                )


def _cannot_answer_its_tools(analysis: Analysis, provider: ProviderClass) -> bool:
    if provider.base_name != "MemoryProvider" or provider.method("handle_tool_call"):
        return False
    served = (tool for tool in analysis.registered("tool") if tool.served and "registry" not in tool.call.line.words)
    alone = provider.is_registered and len(analysis.registered("memory_provider")) == 1 and provider.is_fully_known
    return alone and any(tool.name for tool in served) and provider.member("handle_tool_call") is None


def _is_concrete(analysis: Analysis, provider: ProviderClass) -> bool:
    own = provider.own
    if provider.is_registered:
        return True
    if provider.is_inherited:
        return False
    # Its subclasses may be in files that are imported later, so look for a sign that it is made as it is.
    made = (f"{own.name}(", f"class {own.name}(")
    texts = {
        source.document.text for source in (*analysis.evaluation.loaded, *([own.site.line.source] if own.site else ()))
    }
    if any(text.count(made[0]) > text.count(made[1]) for text in texts):
        return True
    # A category's loader makes an instance of the subclass that `__init__.py` holds, when nothing is registered.
    return analysis.evaluation.register is None


def _add_members(analysis: Analysis, block: Block, members: Sequence[Member]) -> list[Fix]:
    code = "\n\n".join(_stub(analysis, member) for member in members)
    replaces_body = not block.body or block.body[-1].line.text.strip() in ("pass", "...")
    edits = append_statement(block, code if replaces_body else f"\n{code}")
    return offer(f"Add {quoted(member.name for member in members)}", edits)


def _stub(analysis: Analysis, member: Member) -> str:
    if member.kind != "method":
        return f"@property\ndef {member.name}(self):\n    return {string_literal(analysis.plugin.name)}"
    parameters = ", ".join(["self", *written_parameters(member.parameters)]).replace("=...", "=None")
    return f"{'async ' if member.is_async else ''}def {member.name}({parameters}):\n    raise NotImplementedError"
