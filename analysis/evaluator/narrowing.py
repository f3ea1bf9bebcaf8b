"""Send each text that a variable may hold down only the branch of an `if` that it would take.

Otherwise `if not prefix.endswith("_"): prefix += "_"` would make up names that the plugin never registers.
"""

from __future__ import annotations

from typing import NamedTuple

import libcst as cst

from ..python.line import Line, dotted_name
from ..python.nodes import walk
from ..values import Const, Either, Value, text_of
from .branches import join
from .expressions import evaluate
from .operators import truth
from .scopes import Frame

MAX_TRIED = 8


class Split(NamedTuple):
    name: str
    holds: Value
    fails: Value


def split(frame: Frame, test: cst.BaseExpression) -> Split | None:
    """For a test that is undecided. None where it tells nothing apart."""
    names = frame.scope.names
    for name in _subjects(frame.line, test):
        value = names.get(name)
        if type(value) is not Either or len(value.options) > MAX_TRIED or not any(map(text_of, value.options)):
            continue
        answers = []
        for option in value.options:
            names[name] = option
            answers.append((option, truth(evaluate(frame, test)) if type(option) is Const else None))
        names[name] = value
        holds, fails = ([option for option, answer in answers if answer is not side] for side in (False, True))
        if holds and fails and holds != fails:
            return Split(name, join(holds), join(fails))
    return None


def _subjects(line: Line, test: cst.BaseExpression) -> list[str]:
    """The variables with whose constants the test can be tried again and change nothing."""
    if _subjects not in line.memo:
        nodes = list(walk(test))
        names = dict.fromkeys(node.value for node in nodes if type(node) is cst.Name)
        owners = {dotted_name(node.func).rpartition(".")[0] for node in nodes if type(node) is cst.Call}
        line.memo[_subjects] = [] if ":=" in line.code else [name for name in names if owners <= {name}]
    return line.memo[_subjects]
