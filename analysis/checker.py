"""Run the rules over a plugin."""

from __future__ import annotations

from dataclasses import dataclass

from .analysis import Analysis
from .findings import Finding
from .rules import RULES


@dataclass(frozen=True, eq=False)
class Report:
    analysis: Analysis
    findings: list[Finding]


def check(analysis: Analysis) -> Report:
    findings = [finding for rule in RULES.values() for finding in rule.check(analysis)]
    return Report(analysis, sorted(findings, key=lambda found: (found.span.path, found.span.start, found.rule)))
