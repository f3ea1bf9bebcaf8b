"""Run statements. Each function returns the ways in which its statement can end."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from collections.abc import Sequence as Several
from functools import partial
from typing import Any

import libcst as cst

from ..python.block import Block
from ..values import Const, Instance, Sequence, Unknown, Value
from . import imports
from .assignments import assign, assign_lazily, augment, delete
from .branches import BREAK, CONTINUE, NEXT, RAISE, RETURN
from .definitions import define
from .expressions import evaluate
from .loops import run_for, run_while
from .narrowing import split
from .operators import compare, truth
from .scopes import Frame

_LEAVES = RETURN | BREAK | CONTINUE
_IMPORT_ERRORS = ("ImportError", "ModuleNotFoundError")
_ASSIGNED = re.compile(r"(\w+)\s*(?::[^=]*)?=(?!=)")


def run_suite(frame: Frame, blocks: Several[Block]) -> int:
    evaluator, exits, opened = frame.evaluator, 0, 0
    for block in blocks:
        if block.line.is_docstring and not block.body:
            continue  # No site may point at it, since an edit there keeps the evaluation.
        line = frame.line = block.line
        evaluator.step(line)
        flow = _COMPOUND.get(line.keyword, _simple)(frame, block)
        if flow != NEXT:
            exits |= flow & ~NEXT
            if not flow & NEXT:
                break
            if flow & _LEAVES:
                evaluator.branches.enter(line)
                opened += 1
    else:
        exits |= NEXT
    for _ in range(opened):
        evaluator.branches.leave_maybe()
    return exits


def run_body(frame: Frame, block: Block) -> int:
    """What stands after a clause's colon, on the same line or below."""
    frame.line = block.line
    return run_suite(frame, block.body) if block.body else _run_line(frame)


def _run_line(frame: Frame) -> int:
    for statement in frame.line.statements:
        if (handler := _SMALL.get(type(statement))) and (flow := handler(frame, statement) or NEXT) != NEXT:
            return flow
    return NEXT


def _simple(frame: Frame, block: Block) -> int:
    line = block.line
    if not block.body and (not line.words or (frame.scope.kind == "module" and assign_lazily(frame))):
        return NEXT
    if line.node is None:
        return _unreadable(frame, block)
    flow = _run_line(frame)
    return flow | run_suite(frame, block.body) if block.body else flow


def _unreadable(frame: Frame, block: Block) -> int:
    """Go on past a half-typed line, so that the rest of the file keeps its findings."""
    line = block.line
    frame.evaluator.host.gap(frame.site(), "this line cannot be read")
    if assigned := _ASSIGNED.match(line.text):
        frame.bind(assigned[1], frame.unknown())
    for clause in (block, *block.clauses):
        with frame.evaluator.branches.maybe(line, catches=True):
            run_suite(frame, clause.body)
    return NEXT


def _readable(run: Callable[[Frame, Block], int]) -> Callable[[Frame, Block], int]:
    def checked(frame: Frame, block: Block) -> int:
        whole = block.line.node is not None and all(clause.line.node is not None for clause in block.clauses)
        return run(frame, block) if whole else _unreadable(frame, block)

    return checked


def _choose(frame: Frame, block: Block, clauses: Several[Block], test: Callable[[Any], bool | None]) -> int:
    """Run the first clause whose test holds, or each one that may be the first."""
    possible = []
    known: dict[str, Value] = {}
    for clause in clauses:
        node, frame.line = clause.line.node, clause.line
        if possible:
            before = {name: frame.scope.names.get(name) for name in known}
            with frame.evaluator.branches.maybe(block.line):
                holds = test(node)
            known = {name: value for name, value in known.items() if frame.scope.names.get(name) is before[name]}
        else:
            holds = test(node)
        if holds is None and type(node) is cst.If and (parted := split(frame, node.test)) and parted.name not in known:
            possible.append(partial(_run_clause, frame, clause, {**known, parted.name: parted.holds}))
            known = {**known, parted.name: parted.fails}
        elif holds is not False:
            possible.append(partial(_run_clause, frame, clause, known))
        if holds:
            break
    else:
        possible.append(partial(_run_clause, frame, None, known))
    return possible[0]() if len(possible) == 1 else frame.evaluator.branches.one_of(block.line, frame.scope, possible)


def _run_clause(frame: Frame, clause: Block | None, known: dict[str, Value]) -> int:
    for name, value in known.items():
        frame.bind(name, value)
    return run_body(frame, clause) if clause else NEXT


def _if(frame: Frame, block: Block) -> int:
    def test(node: cst.If | cst.Else) -> bool | None:
        return truth(evaluate(frame, node.test)) if isinstance(node, cst.If) else True

    return _choose(frame, block, (block, *block.clauses), test)


def _match(frame: Frame, block: Block) -> int:
    assert isinstance(block.line.node, cst.Match)
    subject = evaluate(frame, block.line.node.subject)

    def matches(pattern: cst.MatchPattern) -> bool | None:
        if isinstance(pattern, cst.MatchValue | cst.MatchSingleton):
            return compare("Equal", subject, evaluate(frame, pattern.value))
        if isinstance(pattern, cst.MatchOr):
            answers = [matches(element.pattern) for element in pattern.patterns]
            return True if True in answers else None if None in answers else False
        if isinstance(pattern, cst.MatchAs) and pattern.pattern is None:
            if pattern.name:
                frame.bind(pattern.name.value, subject)
            return True
        frame.evaluator.host.lose(subject, frame.site(), "`ctx` goes into a pattern")
        for capture in (*frame.line.find(cst.MatchAs), *frame.line.find(cst.MatchStar)):
            if capture.name:
                frame.bind(capture.name.value, frame.unknown(capture))
        return None

    def test(node: cst.CSTNode | None) -> bool | None:
        holds = matches(node.pattern) if isinstance(node, cst.MatchCase) else None
        if holds is False or not isinstance(node, cst.MatchCase) or node.guard is None:
            return holds
        guard = truth(evaluate(frame, node.guard))
        return holds if guard else guard

    return _choose(frame, block, block.body, test)


def _try(frame: Frame, block: Block) -> int:
    evaluator = frame.evaluator
    clauses = {clause.line.keyword: clause for clause in block.clauses}
    handlers = [clause for clause in block.clauses if clause.line.keyword == "except"]
    import_risks = evaluator.import_risks
    raised, guard = False, None

    def body() -> int:
        nonlocal raised, guard
        guard = evaluator.branches.guard
        flow = run_body(frame, block)
        raised = bool(flow & RAISE)
        if flow & NEXT and "else" in clauses:
            flow = flow & ~NEXT | run_body(frame, clauses["else"])
        return flow & ~RAISE if handlers else flow

    def handle(clause: Block) -> int:
        node, frame.line = clause.line.node, clause.line
        assert guard is not None
        evaluator.branches.recall(guard)
        if isinstance(node, cst.ExceptHandler | cst.ExceptStarHandler) and node.name:
            assign(frame, node.name.name, frame.unknown())
        return run_body(frame, clause)

    def alternatives() -> Iterator[Callable[[], int]]:
        yield body
        import_failed = evaluator.import_risks > import_risks
        for clause in handlers:
            about_imports = not clause.line.words.isdisjoint(_IMPORT_ERRORS)
            only_imports = about_imports and "," not in clause.line.text
            if raised or import_failed or not only_imports:
                yield partial(handle, clause)
        if any(clause.line.words & {"ImportError", "Exception"} or len(clause.line.words) == 1 for clause in handlers):
            evaluator.import_risks = import_risks

    flow = evaluator.branches.one_of(block.line, frame.scope, alternatives(), catches=True) if handlers else body()
    if "finally" in clauses:
        last = run_body(frame, clauses["finally"])
        flow = last & ~NEXT | (flow if last & NEXT else 0)
    return flow or RAISE


def _with(frame: Frame, block: Block) -> int:
    node, evaluator = block.line.node, frame.evaluator
    assert isinstance(node, cst.With)
    swallows = False
    for item in node.items:
        manager = entered = evaluate(frame, item.item)
        if isinstance(manager, Sequence):  # A generator of the plugin's own, under `contextmanager`.
            entered, swallows = manager.items[0].value if manager.items else frame.unknown(), True
        elif isinstance(manager, Instance) and manager.of:
            enter = evaluator.attribute(manager, "__enter__", frame.site()) or frame.unknown()
            entered, swallows = evaluator.call(enter, site=frame.site(item.item)), True
        elif isinstance(manager, Unknown) and manager.origin == "contextlib.suppress":
            swallows = True
        if item.asname:
            assign(frame, item.asname.name, entered)
    if not swallows:
        return run_body(frame, block)
    guard = evaluator.branches.enter(block.line, catches=True)
    flow = run_body(frame, block)
    evaluator.branches.leave()
    evaluator.branches.recall(guard)
    return flow & ~RAISE | NEXT


def _expression(frame: Frame, node: cst.Expr) -> None:
    if type(node.value) is not cst.GeneratorExp:  # Nothing ever asks it for an item.
        evaluate(frame, node.value)


def _assign(frame: Frame, node: cst.Assign) -> None:
    value = evaluate(frame, node.value)
    for target in node.targets:
        assign(frame, target.target, value)


def _annotated(frame: Frame, node: cst.AnnAssign) -> None:
    if isinstance(node.target, cst.Name) and "ClassVar" not in frame.line.words:
        frame.scope.annotated.append(node.target.value)
    if node.value:
        assign(frame, node.target, evaluate(frame, node.value))


def _return(frame: Frame, node: cst.Return) -> int:
    value: Value = evaluate(frame, node.value) if node.value else Const(None, frame.site(node))
    frame.returns.append(value)
    return RETURN


def _raise(frame: Frame, node: cst.Raise) -> int:
    frame.evaluator.import_risks += not frame.line.words.isdisjoint(_IMPORT_ERRORS)
    return RAISE


def _declare(frame: Frame, node: cst.Global | cst.Nonlocal) -> None:
    scope = frame.scope
    for item in node.names:
        name = item.name.value
        home = scope.module if isinstance(node, cst.Global) else scope.parent and scope.parent.home(name)
        if home and home is not scope:
            scope.outer[name] = home


_SMALL: dict[type, Callable[[Frame, Any], int | None]] = {
    cst.Expr: _expression,
    cst.Assign: _assign,
    cst.AnnAssign: _annotated,
    cst.AugAssign: augment,
    cst.Del: delete,
    cst.Return: _return,
    cst.Raise: _raise,
    cst.Break: lambda frame, node: BREAK,
    cst.Continue: lambda frame, node: CONTINUE,
    cst.Global: _declare,
    cst.Nonlocal: _declare,
    cst.Import: imports.run_import,
    cst.ImportFrom: imports.run_import_from,
}
_COMPOUND: dict[str, Callable[[Frame, Block], int]] = {
    "def": define,
    "class": define,
    "if": _readable(_if),
    "match": _readable(_match),
    "for": _readable(run_for),
    "while": _readable(run_while),
    "try": _readable(_try),
    "with": _readable(_with),
    **dict.fromkeys(("elif", "else", "except", "finally", "case", "@"), _unreadable),
}
