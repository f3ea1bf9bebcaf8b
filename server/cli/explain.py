"""`explain`: one rule's entry in the reference, or the list of rules."""

from __future__ import annotations

import sys
from argparse import Namespace

from ...analysis.rules import FAMILIES, RULES
from ...analysis.rules.reference import explain, summary
from ..batch import rule_named
from ..reports.style import Style


def run(arguments: Namespace) -> int:
    if arguments.rule:
        print(explain(rule_named(arguments.rule)), end="")
        return 0
    style, column = Style.of(sys.stdout), max(map(len, RULES))
    for heading, family in FAMILIES.items():
        print(style("bold", heading))
        for rule in family:
            print(f"  {rule.name:<{column}}  {style(rule.severity, f'{rule.severity:<7}')}  {summary(rule)}")
    return 0
