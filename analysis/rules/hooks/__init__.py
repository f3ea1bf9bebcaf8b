"""The hooks rules."""

from ..rule import Rule

RULES: tuple[Rule, ...] = ()
