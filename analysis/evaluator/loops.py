"""Run `for` and `while`."""

from __future__ import annotations

import re
from collections.abc import Iterator

import libcst as cst

from ..python.block import Block, per_block
from ..values import Const, Item, Sequence, Unknown
from .assignments import assign
from .branches import BREAK, CONTINUE, NEXT, RAISE, RETURN, join
from .expressions import evaluate
from .operators import truth
from .scopes import Frame

MAX_WHILE_TURNS = 500

_ACCUMULATED = re.compile(r"(\w+)\s*(?:[-+*/|%]=|=(?!=).*\b\1\b|=\s*(?:True|False)\b)")


@per_block
def _accumulators(loop: Block) -> list[str]:
    return [found[1] for line in loop.lines if (found := _ACCUMULATED.match(line.code))]


def _turn(frame: Frame, block: Block) -> int:
    scope, jumped = frame.scope, []
    outer, scope.jumped = scope.jumped, jumped
    flow = frame.evaluator.run_body(frame, block)
    scope.jumped = outer
    for name, value in jumped:
        frame.bind(name, join([scope.names.get(name) or value, value]))
    return flow


def _loop(frame: Frame, block: Block, turns: Iterator[Item], target: cst.BaseExpression | None) -> int:
    evaluator, exits, goes_on = frame.evaluator, 0, True
    branches = evaluator.branches
    later_turns = None
    for value, maybe in turns:
        frame.line = block.line
        evaluator.step(block.line)
        # A loop that retries, or fetches page after page, tells nothing new by going on.
        only_counts = type(value) is Const and not isinstance(value.value, str)
        if is_last := only_counts and later_turns is not None and evaluator.has_speculated_enough:
            value, maybe = frame.unknown(), True
        if maybe:
            branches.enter(block.line)
            if isinstance(value, Unknown):
                # One turn stands for any number, so a counter or flag must not keep the value of the first.
                for name in _accumulators(block):
                    if isinstance(frame.scope.names.get(name), Const):
                        frame.bind(name, frame.unknown())
        if target:
            assign(frame, target, value)
        flow = _turn(frame, block)
        if maybe:
            branches.leave_maybe()
            flow |= NEXT
        exits |= flow & (RETURN | BREAK | RAISE)
        if not flow & (NEXT | CONTINUE):
            goes_on = False
            break
        if flow & (RETURN | BREAK) and later_turns is None:
            later_turns = branches.enter(block.line, interruptible=True)
        if is_last:
            break
    after = (evaluator.run_body(frame, block.clauses[0]) if block.clauses else NEXT) if goes_on else 0
    if later_turns:
        branches.leave()
        branches.recall(later_turns)
    return exits & ~BREAK | after | (NEXT if exits & BREAK else 0)


def run_for(frame: Frame, block: Block) -> int:
    node = block.line.node
    assert isinstance(node, cst.For)
    iterable, site = evaluate(frame, node.iter), frame.site(node.iter)

    def turns() -> Iterator[Item]:
        done = len(iterable.items) if isinstance(iterable, Sequence) else 0
        yield from frame.evaluator.iterate(iterable, site)
        while isinstance(iterable, Sequence) and done < len(iterable.items):  # The body has added to its own list.
            yield iterable.items[done]
            done += 1

    return _loop(frame, block, turns(), node.target)


def run_while(frame: Frame, block: Block) -> int:
    node, guard = block.line.node, frame.evaluator.branches.guard
    assert isinstance(node, cst.While)

    def turns() -> Iterator[Item]:
        for _ in range(MAX_WHILE_TURNS):
            frame.line = block.line
            holds = truth(evaluate(frame, node.test))
            if holds is False:
                return
            if holds is None or frame.evaluator.branches.guard is not guard:
                break
            yield Item(Const(None))
        yield Item(frame.unknown(), True)

    return _loop(frame, block, turns(), None)
