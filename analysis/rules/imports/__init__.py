"""The imports rules."""

from ..rule import Rule

RULES: tuple[Rule, ...] = ()
