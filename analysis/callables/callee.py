"""A callback together with the call that Hermes makes of it."""

from __future__ import annotations

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar

from ..analysis import Analysis, per_evaluation
from ..values import Function, Value
from .frames import Frame, frames
from .keys import Reach, argument_reach, keyword_reach
from .recall import recall
from .results import Result, results
from .signatures import Call, Mismatch

Fact = TypeVar("Fact")
Subject = TypeVar("Subject", bound="Callee")


def until_edited(work_out: Callable[[Subject], Fact]) -> Callable[[Subject], Fact]:
    """Remember a fact about a callee until a function that any of its facts was read from is edited."""

    @wraps(work_out)
    def remembered(callee: Subject) -> Fact:
        if work_out not in callee.memo:
            callee.memo[work_out] = recall(callee.analysis).tracked(callee.sources, lambda: work_out(callee))
        return callee.memo[work_out]

    return remembered


def callees(find: Callable[[Analysis], list[Subject]]) -> Callable[[Analysis], list[Subject]]:
    """Find them once for each evaluation, and have them forget what the edits since then have made untrue."""
    kept = per_evaluation(find)

    @wraps(find)
    def current(analysis: Analysis) -> list[Subject]:
        recall(analysis)
        return kept(analysis)

    return current


class Callee:
    first: Value | None = None
    """What is known of the first positional argument that Hermes passes."""

    def __init__(self, analysis: Analysis, value: Value | None, call: Call) -> None:
        self.analysis = analysis
        """The first analysis of this evaluation. Its target and manifest may be out of date."""
        self.value = value
        self.call = call
        self.memo: dict[object, Any] = {}
        self.sources: set[Function] = set()
        recall(analysis).holders.append((self.sources, self.memo.clear))

    @property
    @until_edited
    def frames(self) -> list[Frame]:
        return frames(self.analysis, self.value, self.call)

    @property
    @until_edited
    def mismatches(self) -> list[tuple[Frame, Mismatch]]:
        return [(frame, mismatch) for frame in self.frames for mismatch in frame.mismatches]

    @property
    @until_edited
    def results(self) -> list[Result]:
        return results(self.analysis, self.value, self.call, self.first)

    @property
    @until_edited
    def coroutine(self) -> Function | None:
        """An `async def` whose coroutine the call may give."""
        return next((result.coroutines[0] for result in self.results if result.coroutines), None)

    @property
    @until_edited
    def argument_reach(self) -> Reach:
        """Where its first argument goes."""
        return argument_reach(self.analysis, self.value, self.call)

    @property
    @until_edited
    def keyword_reach(self) -> Reach:
        """Where its `**kwargs` goes."""
        return keyword_reach(self.analysis, self.value, self.call)
