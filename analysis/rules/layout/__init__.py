"""The layout rules."""

from ..rule import Rule

RULES: tuple[Rule, ...] = ()
