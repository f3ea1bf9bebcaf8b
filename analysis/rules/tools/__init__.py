"""The tools rules."""

from ..rule import Rule

RULES: tuple[Rule, ...] = ()
