"""The drift rules."""

from ..rule import Rule

RULES: tuple[Rule, ...] = ()
