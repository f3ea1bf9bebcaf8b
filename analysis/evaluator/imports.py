"""Run import statements."""

from __future__ import annotations

import libcst as cst

from ..python.line import Site, dotted_name
from ..values import External, Module, Value, text_of
from .branches import RAISE
from .containers import iterate
from .scopes import Frame, Lazy


def _names(frame: Frame, node: cst.Import | cst.ImportFrom) -> list[tuple[str, str | None]]:
    """Each imported name with its alias."""
    memo = frame.line.memo
    if node not in memo:
        aliases = () if isinstance(node.names, cst.ImportStar) else node.names
        memo[node] = [(alias.evaluated_name, alias.evaluated_alias) for alias in aliases]
    return memo[node]


def run_import(frame: Frame, node: cst.Import) -> None:
    modules, site = frame.evaluator.modules, frame.site(node)
    for name, alias in _names(frame, node):
        module = modules.absolute(name, site)
        if alias is None and "." in name:
            name = name.partition(".")[0]
            module = External(name, site) if isinstance(module, External) else modules.absolute(name, site)
        frame.bind(alias or name, module)


def run_import_from(frame: Frame, node: cst.ImportFrom) -> int | None:
    evaluator, site = frame.evaluator, frame.site(node)
    name = dotted_name(node.module)
    if node.relative:
        module = evaluator.modules.relative(frame.scope.module, len(node.relative), name, site)
    else:
        module = evaluator.modules.absolute(name, site)
    failed = module is None
    if isinstance(node.names, cst.ImportStar):
        _import_all(frame, module)
    for member, alias in _names(frame, node):
        value = module and _member(frame, module, member, site)
        if value is None and not node.relative:
            # The plugin's `tools.py` lacks it, so Hermes's `tools` is meant.
            value = evaluator.modules.outside(f"{name}.{member}", site)
        failed |= value is None
        frame.bind(alias or member, value or frame.unknown(node))
    guard = evaluator.branches.guard
    return RAISE if failed and guard and guard.catches and guard.line.keyword == "try" else None


def _member(frame: Frame, module: Value, name: str, site: Site) -> Value | None:
    """Importing a definition is no reason to parse it."""
    bound = module.scope.names.get(name) if isinstance(module, Module) else None
    return bound if isinstance(bound, Lazy) else frame.evaluator.attribute(module, name, site)


def _import_all(frame: Frame, module: Value | None) -> None:
    if not isinstance(module, Module):
        frame.scope.open = True
        return
    scope = module.scope
    frame.scope.open |= scope.open
    listed = [text_of(item.value) for item in iterate(exported)] if (exported := scope.own("__all__")) else [None]
    names = [name for name in listed if name]
    if None in listed:
        names += [name for name in scope.names if not name.startswith("_")]
    for name in names:
        if value := _member(frame, module, name, frame.site()):
            frame.bind(name, value)
