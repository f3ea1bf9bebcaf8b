"""The rules, by name. Each family is a package whose `RULES` lists its own."""

from .rule import Example, Rule

RULES: dict[str, Rule] = {}

__all__ = ["RULES", "Example", "Rule"]
