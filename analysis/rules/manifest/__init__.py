"""The manifest rules."""

from ..rule import Rule

RULES: tuple[Rule, ...] = ()
