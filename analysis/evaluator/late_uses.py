"""Record `ctx.member` in the callbacks and methods that still hold `ctx`, without running them."""

from __future__ import annotations

from typing import TYPE_CHECKING

import libcst as cst

from ..python.line import Line, Site, dotted_name
from ..registrations import Argument, ContextUse
from .holders import READ, Holder, late_lines
from .scopes import Frame, Scope

if TYPE_CHECKING:
    from .evaluator import Evaluator


def note_late_uses(evaluator: Evaluator, holders: list[Holder]) -> None:
    host, uses = evaluator.host, evaluator.evaluation.uses
    known = {use.site.node for use in uses}
    for holder, line in late_lines(evaluator, holders, READ):
        stored = {target.target for target in (*line.find(cst.AssignTarget), *line.find(cst.AnnAssign))}
        calls = {call.func: call for call in line.find(cst.Call)}
        for node in line.find(cst.Attribute):
            member = node.attr.value
            if node.attr in known or node in stored or member in host.context.attributes:
                continue
            if dotted_name(node.value) == holder:
                known.add(node.attr)
                guarded = host.has_probed(member) or _is_guarded(line, holder)
                uses.append(ContextUse(member, Site(line, node.attr), conditional=True, guarded=guarded, deferred=True))
                if node in calls:
                    _add_arguments(uses[-1], Frame(evaluator, Scope("function", None, None), line), calls[node])


def _is_guarded(line: Line, holder: str) -> bool:
    if any(outer.keyword in ("try", "with", "except") for outer in line.ancestors()):
        return True
    header = line.function
    nearby = header.block.lines if header and "lambda" not in line.words else [line]
    return any(f"attr({holder}," in other.text for other in nearby)


def _add_arguments(use: ContextUse, frame: Frame, call: cst.Call) -> None:
    positional = []
    for argument in call.args:
        node = argument.value
        value = frame.evaluator.expression(frame, node) if isinstance(node, cst.SimpleString) else frame.unknown(node)
        if argument.keyword:
            use.keywords[argument.keyword.value] = Argument(value, frame.site(node))
        elif argument.star:
            use.spread = True
        elif not use.spread:
            positional.append(Argument(value, frame.site(node)))
    use.call, use.positional = frame.site(call), positional
