"""The fix that the two rules about `is_async` share."""

from __future__ import annotations

import re

import libcst as cst

from ...analysis import Analysis
from ...findings import Fix
from ...manifest.edits import offer
from ...python.edits import add_import, set_keyword
from ...python.line import dotted_name
from ...text import Edit
from ...values import Function, Partial
from .tool import Tool, tools

# Other code may read such a variable too.
_NAMED_FLAG = re.compile(r"[\w.]+\s*(?::\s*bool\s*)?=\s*(?:True|False)\s*")


def set_async_flag(analysis: Analysis, tool: Tool, wanted: bool) -> list[Fix]:
    """Change the flag where it is written, as long as that is right for every tool that takes it from there."""
    title, call = f"Set is_async={wanted}", tool.registration.call
    flag = tool.registration.value("is_async")
    if (
        flag
        and flag.site
        and dotted_name(flag.site.node) in ("True", "False")
        and not _NAMED_FLAG.fullmatch(flag.site.line.code)
    ):
        affected = [other for other in tools(analysis) if _flag_site(other) == flag.site]
        if all(_agrees(other, wanted) for other in affected):
            return offer(title, [Edit(flag.site.span, str(wanted))], safe=all(map(_is_clear, affected)))
    if not isinstance(call.node, cst.Call):
        return []
    affected = [other for other in tools(analysis) if other.registration.call == call]
    named = any(each.keyword and each.keyword.value == "is_async" for each in call.node.args)
    if not named and any(other.registration.spread or _flag_site(other) for other in affected):
        return []
    if all(_agrees(other, wanted) for other in affected):
        return offer(title, set_keyword(call, "is_async", str(wanted)), safe=all(map(_is_clear, affected)))
    passed = tool.registration.arguments["handler"].site
    direct = all(_shows_its_kind(other) for other in affected)
    if not direct or not any(each.value is passed.node and not each.star for each in call.node.args):
        return []
    if not isinstance(passed.node, cst.Name | cst.Attribute | cst.Subscript):
        return []
    test = set_keyword(call, "is_async", f"inspect.iscoroutinefunction({passed.span.text})")
    return offer("Set is_async from the handler", [*add_import(call.line.source, "inspect"), *test])


def _shows_its_kind(tool: Tool) -> bool:
    """Whether `inspect.iscoroutinefunction` tells the truth about the handler."""
    plain = isinstance(tool.value, Function | Partial) and len(tool.frames) > 0
    return plain and _agrees(tool, tool.frames[0].signature.function.is_async)


def _flag_site(tool: Tool) -> object:
    flag = tool.registration.value("is_async")
    return flag and (flag.site or flag)


def _agrees(tool: Tool, wanted: bool) -> bool:
    return all(bool(result.coroutines) == wanted for result in tool.results)


def _is_clear(tool: Tool) -> bool:
    return all(result.coroutines or result.type for result in tool.results)
