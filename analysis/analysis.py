"""Everything that rules and editor features may ask about one plugin at one moment."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property, wraps
from typing import Any, TypeVar

from .contract import Contract, Target
from .evaluator import Evaluator
from .plugin import Plugin
from .registrations import Evaluation, Registration

Fact = TypeVar("Fact")


class Analysis:
    def __init__(self, plugin: Plugin, contract: Contract, target: Target, previous: Analysis | None = None) -> None:
        """`previous` is an analysis that is no longer needed. Its evaluation is taken over if it still holds."""
        self.plugin = plugin
        self.manifest = plugin.manifest
        self.contract = contract
        self.target = target
        holds = previous and previous.evaluator.holds_for(plugin, contract, target.version)
        self.evaluator = previous.evaluator if previous and holds else Evaluator(plugin, contract, target.version)
        self.memo: dict[object, Any] = {}

    @cached_property
    def evaluation(self) -> Evaluation:
        return self.evaluator.run()

    def registered(self, *kinds: str) -> list[Registration]:
        return [found for found in self.evaluation.registrations if found.kind in kinds]


def per_analysis(work_out: Callable[[Analysis], Fact]) -> Callable[[Analysis], Fact]:
    """Work a fact out once for all the rules that share it."""

    @wraps(work_out)
    def remembered(analysis: Analysis) -> Fact:
        if work_out not in analysis.memo:
            analysis.memo[work_out] = work_out(analysis)
        return analysis.memo[work_out]

    return remembered


def per_evaluation(work_out: Callable[[Analysis], Fact]) -> Callable[[Analysis], Fact]:
    """Keep a fact while its evaluation lasts. It must depend only on that and the contract, and hold no span."""

    @wraps(work_out)
    def remembered(analysis: Analysis) -> Fact:
        memo = analysis.evaluation.memo
        if work_out not in memo:
            memo[work_out] = work_out(analysis)
        return memo[work_out]

    return remembered
