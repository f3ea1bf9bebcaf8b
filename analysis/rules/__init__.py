"""The rules, by name. Each family is a package whose `RULES` lists its own."""

from collections.abc import Sequence

from . import checker, context, drift, hooks, imports, layout, manifest, providers, runtime, status, tools
from .rule import Example, Rule

FAMILIES: dict[str, Sequence[Rule]] = {
    "Drift": drift.RULES,
    "Layout": layout.RULES,
    "Manifest": manifest.RULES,
    "The context": context.RULES,
    "Tools": tools.RULES,
    "Hooks and middleware": hooks.RULES,
    "Providers and adapters": providers.RULES,
    "Imports and packaging": imports.RULES,
    "The doctor": (*runtime.RULES, *status.RULES),
    "The checker itself": checker.RULES,
}
"""By their headings in the rule reference."""

RULES: dict[str, Rule] = {rule.name: rule for family in FAMILIES.values() for rule in family}

__all__ = ["FAMILIES", "RULES", "Example", "Rule"]
