"""Which lines of a function lead to which, as far as the shape of its statements tells."""

from __future__ import annotations

import re
from collections.abc import Sequence

import libcst as cst

from ..python.block import Block
from ..python.line import Line
from .bodies import Binding, only_logs

_CALL = re.compile(r"(?:await )?(?!json\.dumps\()[\w.]+\(|assert\b")
_CASE = re.compile(r"==|\bin\b|\bisinstance\b")
_NEVER = ("if False:", "if 0:")


def is_dead(line: Line) -> bool:
    return any(outer.text.startswith(_NEVER) for outer in (line, *line.ancestors()))


def reaching(bindings: Sequence[Binding], use: Line) -> list[Binding]:
    """The assignments that each certainly can give a line its value, if there are no others.

    That is the last one before it in the same suite, or one at the end of each branch of the statement just before it.
    """
    index = use.source.index
    earlier = [binding for binding in bindings if index(binding.line) < index(use)]
    if not earlier or any(line is use or line.keyword in ("global", "nonlocal") for line, _ in bindings):
        return []
    if _is_assignment(earlier[-1].line) and earlier[-1].line.parent is use.parent:
        return earlier[-1:]
    suite = use.parent.block.body if use.parent else ()
    before = suite[suite.index(use.block) - 1] if use.block in suite[1:] else None
    ends = _branch_ends(before) if before else []
    found = [binding for binding in earlier if binding.line in ends and _is_assignment(binding.line)]
    return found if len(found) == len(ends) else []


def _is_assignment(line: Line) -> bool:
    return not line.keyword and len(line.statements) == 1 and isinstance(line.statements[0], cst.Assign | cst.AnnAssign)


def _branch_ends(statement: Block) -> list[Line]:
    """The last line of each branch, if one of them is always taken."""
    branches = [statement, *statement.clauses]
    shape = statement.line.keyword, branches[-1].line.keyword
    whole = shape in (("if", "else"), ("try", "except")) and all(branch.body for branch in branches)
    return [branch.body[-1].line for branch in branches] if whole else []


def falls_through(block: Block, *, returns: bool) -> bool:
    """Whether the end of a suite is plainly reached. In a function that `returns` elsewhere, doubt means no."""
    if not block.body:
        statements = block.line.statements
        endings = cst.Return | cst.Raise | cst.Expr | cst.Assert if returns else cst.Return | cst.Raise
        return bool(statements) and not any(isinstance(each, endings) for each in statements)
    if any(child.line.keyword in ("return", "raise") for child in block.body):
        return False
    last = block.body[-1]
    line, clauses = last.line, {clause.line.keyword: clause for clause in last.clauses}
    if line.keyword == "try":
        branches = [clauses.get("else", last), *(each for each in last.clauses if each.line.keyword == "except")]
        overridden = "finally" in clauses and not falls_through(clauses["finally"], returns=False)
        return not overridden and any(falls_through(branch, returns=returns) for branch in branches)
    if line.keyword == "with" or (line.keyword == "if" and "else" in clauses):
        return any(falls_through(branch, returns=returns) for branch in (last, *last.clauses))
    if not returns:
        return line.keyword != "while" and line.node is not None and "exit" not in line.words
    if line.keyword == "if":
        # Tests of one subject, one after another, may well cover every case.
        before = block.body[-2].line if len(block.body) > 1 else None
        shared = before.words & line.words - {"if", "not"} if before and before.keyword == "if" else None
        return not (clauses or shared or _CASE.search(line.code))
    if line.keyword or line.node is None or ";" in line.code:
        return False
    return only_logs(line) or not _CALL.match(line.text)
