"""The providers rules."""

from ..rule import Rule

RULES: tuple[Rule, ...] = ()
