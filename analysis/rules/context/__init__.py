"""The context rules."""

from ..rule import Rule

RULES: tuple[Rule, ...] = ()
