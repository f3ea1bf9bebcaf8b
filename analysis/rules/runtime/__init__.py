"""The rules whose findings come from running the plugin."""

from ..rule import Rule

RULES: tuple[Rule, ...] = ()
