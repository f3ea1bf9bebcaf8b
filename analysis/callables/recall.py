"""Keep what is known about callbacks from edit to edit, until one of the bodies that it was read from changes."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

from ..analysis import Analysis, per_analysis
from ..values import Function
from .bodies import Body, body_of

Fact = TypeVar("Fact")


class Recall:
    """It lives as long as one evaluation, whose values stay the same while the bodies of callbacks are edited."""

    def __init__(self) -> None:
        self.holders: list[tuple[set[Function], Callable[[], None]]] = []
        """For each keeper of facts of its own, the functions that they come from and the way to drop them."""
        self._bodies: dict[Function, Body | None] = {}
        self._facts: dict[Hashable, tuple[Any, set[Function]]] = {}
        self._reading: list[set[Function]] = []

    def read(self, function: Function) -> Body | None:
        """A function's body, on which the fact that is being worked out then depends."""
        if self._reading:
            self._reading[-1].add(function)
        self._bodies[function] = body = body_of(function)
        return body

    def tracked(self, sources: set[Function], work_out: Callable[[], Fact]) -> Fact:
        """Add the functions that the work reads to `sources`."""
        self._reading.append(sources)
        try:
            return work_out()
        finally:
            self._reading.pop()

    def shared(self, key: Hashable, work_out: Callable[[], Fact], meanwhile: Fact) -> Fact:
        """A fact that several callbacks may need. If the work asks for its own result, it gets `meanwhile`."""
        if (known := self._facts.get(key)) is None:
            sources: set[Function] = set()
            self._facts[key] = (meanwhile, sources)
            known = self._facts[key] = (self.tracked(sources, work_out), sources)
        if self._reading:
            self._reading[-1] |= known[1]
        return known[0]

    def drop_stale(self) -> None:
        edited = {function for function, body in self._bodies.items() if body_of(function) is not body}
        if edited:
            self._bodies = {function: body for function, body in self._bodies.items() if function not in edited}
            self._facts = {key: known for key, known in self._facts.items() if edited.isdisjoint(known[1])}
            for sources, forget in self.holders:
                if not edited.isdisjoint(sources):
                    forget()


@per_analysis
def recall(analysis: Analysis) -> Recall:
    found: Recall = analysis.evaluation.memo.setdefault(Recall, Recall())
    found.drop_stale()
    return found
