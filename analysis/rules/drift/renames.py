"""Correct a name where it is declared and where it is registered."""

from __future__ import annotations

from collections.abc import Iterator

import libcst as cst

from ...findings import Fix
from ...manifest import DECLARING_KEYS, edits
from ...python.edits import replace_string
from ...text import Edit
from .comparison import Comparison


def redeclare(names: Comparison, old: str, new: str | None) -> list[Edit]:
    """Declare `new` in the place of `old`. Without `new`, or where it is declared already, `old` just goes."""
    manifest = names.analysis.manifest
    if manifest is None or old not in names.declared:
        return []
    routes = [declared.route for declared in names.declared[old]]
    steps: list[edits.Step] = [lambda now, route=route: edits.remove(now, route) for route in routes]
    if new and new not in names.declared:
        steps[0] = lambda now: edits.set_value(now, routes[0], new)
    return edits.in_turn(manifest, reversed(steps))


def correct_near_miss(names: Comparison, name: str) -> Iterator[Fix]:
    """The side that Hermes would not know gives way. For a tool that is the manifest, since the code is what runs."""
    if other := names.near_misses.get(name):
        declared, registered = (name, other) if name in names.declared else (other, name)
        if names.is_unknown(registered):
            yield from rename(names, registered, declared)
        else:
            title = f"Change '{declared}' to '{registered}' in {DECLARING_KEYS[names.kind]}"
            yield from edits.offer(title, redeclare(names, declared, registered))


def rename(names: Comparison, old: str, new: str) -> Iterator[Fix]:
    """In both files. Nothing where a registration's name is computed."""
    sites = dict.fromkeys(registration.name_site for registration in names.registered.get(old, ()))
    if all(isinstance(site.node, cst.SimpleString) and site.node.evaluated_value == old for site in sites):
        in_code = [edit for site in sites if (edit := replace_string(site, new))]
        yield from edits.offer(f"Change '{old}' to '{new}'", [*in_code, *redeclare(names, old, new)])
