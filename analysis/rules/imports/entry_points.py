from __future__ import annotations

import re
from collections.abc import Iterator
from functools import partial

from ...analysis import Analysis
from ...callables import Call, mismatches
from ...findings import Finding, Fix, Severity
from ...imports import module_names
from ...projects import MEMORY_GROUP, PLUGIN_GROUP, EntryPoint
from ...python.source import Source
from ...spelling import closest, did_you_mean
from ...text import Edit, Span
from ...values import Class, Function
from ..rule import Example, Rule

# Settings by which a build backend takes packages from places that the checker does not follow.
_REMAPPED = re.compile(r"force-include|sources|python-source|module-root|\bfrom\s*=|package[-_]dir|packages\s*=.*/")

_PROJECT = """
    --- plugin.yaml (absent)
    --- pyproject.toml
    [project]
    name = "hermes-audit"
    version = "1.0.0"

    {}
    --- hermes_audit/__init__.py
    def register(ctx):
        ctx.register_hook("post_tool_call", lambda tool_name, **kwargs: print(tool_name))
"""
_CORRECT = """
    --- pyproject.toml
    [project]
    name = "hermes-audit"
    version = "1.0.0"

    [project.entry-points."hermes_agent.plugins"]
    audit = "hermes_audit"
"""


def _example(*lines: str) -> Example:
    return Example(_PROJECT.format("\n    ".join(lines)), _CORRECT, fixed=True)


def _change(span: Span, old: str, new: str | None, *, safe: bool = False) -> list[Fix]:
    return [Fix(f"Change to '{new}'", [Edit(span, new)], safe)] if new and span.text == old else []


class EntryPointNamesFunction(Rule):
    """A pip entry point names a function, as in `package:register`, where Hermes wants the module.

    Up to 0.20.2 Hermes looks for `register` on whatever the entry point loads, finds none on the function, and leaves
    the plugin disabled. By 0.22.0 both forms work. A model provider may name a function without parameters, and a
    memory provider is loaded through its entry point in `hermes_agent.memory_providers` whatever this one says.
    A class fails in the same way, unless it has a `register` that can be called without an instance.

    The fix drops `:register` and is safe.
    """

    name = "entry-point-names-function"
    severity = Severity.ERROR
    examples = (
        _example(
            '[project.entry-points."hermes_agent.plugins"]',
            'audit = "hermes_audit:register"',
            "#        ^^^^^^^^^^^^^^^^^^^^^ entry-point-names-function",
        ),
    )

    def check(self, analysis: Analysis) -> Iterator[Finding]:
        for point in analysis.plugin.entry_points:
            if point.group != PLUGIN_GROUP or not point.attribute or not (what := _unloadable(analysis, point)):
                continue
            shortfall = analysis.target.shortfall(analysis.contract.changes["entry_point_function_target"])
            if shortfall and not _loads_as_provider(analysis, point):
                module = point.module if point.attribute == "register" else None
                yield self.finding(
                    point.span,
                    f"'{point.target}' names {what}, but an entry point must name the module that has register(), "
                    f"so the installed plugin will not load on {shortfall.where}",
                    severity=shortfall.severity,
                    fixes=partial(_change, point.span, point.target, module, safe=True),
                )


def _module(analysis: Analysis, point: EntryPoint) -> Source | None:
    project = analysis.plugin.project
    path = project.module_path(point.module) if project else None
    return analysis.plugin.files.source(path) if path else None


def _unloadable(analysis: Analysis, point: EntryPoint) -> str | None:
    """What the target is, if it has no `register` that Hermes could call."""
    if point.attribute == "register":
        return "a function"
    evaluator, module = analysis.evaluator, _module(analysis, point)
    target = evaluator.attribute(evaluator.module(module.path), point.attribute) if module else None
    if not isinstance(target, Class):
        return "a function" if isinstance(target, Function) else None
    register = evaluator.attribute(target, "register")
    return "a class" if register is None or mismatches(analysis, register, Call(positional=1)) else None


def _loads_as_provider(analysis: Analysis, point: EntryPoint) -> bool:
    """Whether the general loader leaves the module to another, which has no trouble with it."""
    contract, module = analysis.contract, _module(analysis, point)
    kind, _ = (module and contract.detect_kind(module.document.text)) or (None, None)
    if kind == "exclusive" and any(other.group == MEMORY_GROUP for other in analysis.plugin.entry_points):
        return analysis.target.has(contract.entry_point_groups[MEMORY_GROUP])
    return kind == "model-provider" and analysis.target.has(contract.changes["model_provider_entry_points"])


class UnresolvedEntryPoint(Rule):
    """A pip entry point names a module that the project does not have.

    Once the package is installed, Hermes lists the plugin and fails to import it. Nothing is reported where the build
    settings take packages from places that the checker cannot follow.

    The fix, which is unsafe, changes the name to that of a similar module.
    """

    name = "unresolved-entry-point"
    severity = Severity.WARNING
    examples = (
        _example(
            '[project.entry-points."hermes_agent.plugins"]',
            'audit = "hermes-audit"',
            "#        ^^^^^^^^^^^^ unresolved-entry-point",
        ),
    )

    def check(self, analysis: Analysis) -> Iterator[Finding]:
        project, files = analysis.plugin.project, analysis.plugin.files
        for point in analysis.plugin.entry_points if project else ():
            if project is None or not point.loads_plugin or project.module_path(point.module):
                continue
            package, dot, name = point.module.rpartition(".")
            above = project.module_path(package) if package else None
            if not above and name.isidentifier() and _REMAPPED.search(point.span.document.text):
                continue
            folders = [above.parent] if above else project.import_roots
            modules = (package + dot + name for folder in folders for name in module_names(folder, files))
            guess = closest(point.module, filter(project.module_path, modules), 0.8)
            yield self.finding(
                point.span,
                f"'{point.module}' is no module of this project, so Hermes will fail to load the entry point"
                + did_you_mean(guess),
                fixes=partial(
                    _change, point.span, point.target, guess and point.target.replace(point.module, guess, 1)
                ),
            )


class UnknownEntryPointGroup(Rule):
    """A pip entry point is in a group that looks like Hermes's and is not.

    Hermes reads `hermes_agent.plugins` and never sees the plugin. Nothing is reported when the project has an entry
    point in a real group as well. In `pyproject.toml` the name needs quotes: without them its dot starts another
    table, which is no valid group.

    The fix corrects or quotes the group's name. It is unsafe because another program may read the group.
    """

    name = "unknown-entry-point-group"
    severity = Severity.WARNING
    examples = (
        _example(
            '[project.entry-points."hermes.plugins"]',
            "#                      ^^^^^^^^^^^^^^ unknown-entry-point-group",
            'audit = "hermes_audit:register"',
        ),
    )

    def check(self, analysis: Analysis) -> Iterator[Finding]:
        points = analysis.plugin.entry_points
        groups = analysis.contract.entry_point_groups if points else {}
        for point in points:
            if point.unquoted and point.group in groups:
                yield self.finding(
                    point.group_span,
                    f"'{point.group}' needs quotes, or TOML reads it as a table within a table and the package "
                    "gets no entry point for Hermes",
                    fixes=partial(_change, point.group_span, point.group, f'"{point.group}"'),
                )
        if any(point.group in groups for point in points):
            return
        for point in points:
            guess = MEMORY_GROUP if "memory" in point.group else closest(point.group, groups)
            yield self.finding(
                point.group_span,
                f"'{point.group}' is no entry-point group that Hermes reads, so installing this package "
                f"will not add the plugin{did_you_mean(guess)}",
                fixes=partial(_regroup, points, point, guess),
            )


def _regroup(points: list[EntryPoint], point: EntryPoint, group: str | None) -> Iterator[Fix]:
    """A `:register` goes too, since it would be the next fault."""
    members = (other for other in points if other.group == point.group and other.span.text == other.target)
    targets = [Edit(other.span, other.module) for other in members if other.attribute == "register"]
    for fix in _change(point.group_span, point.group, f'"{group}"' if group and point.unquoted else group):
        yield fix._replace(edits=[*fix.edits, *targets]) if group == PLUGIN_GROUP else fix
