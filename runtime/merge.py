"""Join what a run registered to what the evaluator found.

A run settles what the evaluator left unknown. It is one run in an empty environment, so it removes no registration,
and it closes the evaluator's gaps only if the plugin never asked for anything that the environment lacks.
"""

from __future__ import annotations

from dataclasses import replace

import libcst as cst

from ..analysis.analysis import Analysis
from ..analysis.files import Files
from ..analysis.plugin import Loader
from ..analysis.python.line import Line, Site
from ..analysis.registrations import Argument, Evaluation, Registration
from ..analysis.values import Unknown
from .places import line_at
from .run import Run, Seen
from .values import value_of


def merge(analysis: Analysis, run: Run) -> Evaluation | None:
    """For a run in which the plugin loaded. None where the run adds nothing."""
    static, files = analysis.evaluation, analysis.plugin.files
    merged = list(static.registrations)
    for seen in run.registrations:
        if seen.frames and seen.name is not None and (line := line_at(seen.frames[-1], files)):
            _add(merged, static.registrations, seen, line, files)
    # A provider may serve other tools once it has been initialised.
    serves = analysis.plugin.loader is Loader.MEMORY or any(seen.kind == "context_engine" for seen in run.registrations)
    gaps = static.gaps if run.lacks or serves else []
    if merged == static.registrations and len(gaps) == len(static.gaps):
        return None
    return replace(static, registrations=merged, gaps=gaps)


def _add(merged: list[Registration], static: list[Registration], seen: Seen, line: Line, files: Files) -> None:
    alike = [each for each in static if each.kind == seen.kind]
    here = [each for each in alike if each.call.line is line and each.name in (seen.name, None)]
    if not here and any(each.name == seen.name for each in (*alike, *merged) if each.kind == seen.kind):
        return
    if not here:
        merged.append(_registration(seen, line, files))
        return
    known = min(here, key=lambda each: each.name is None)
    unknown = [name for name, argument in known.arguments.items() if isinstance(argument.value, Unknown)]
    if known.name is not None and not (known in merged and (unknown or known.spread)):
        return
    observed = _registration(seen, line, files)
    settled = {name: argument for name, argument in known.arguments.items() if name not in unknown}
    if known in merged:
        merged.remove(known)
    arguments = known.arguments | observed.arguments | settled
    merged.append(replace(known, name=seen.name, arguments=arguments, spread=False, source="runtime"))


def _registration(seen: Seen, line: Line, files: Files) -> Registration:
    method = f"register_{seen.kind}"
    calls = (
        call for call in line.find(cst.Call) if isinstance(call.func, cst.Attribute) and call.func.attr.value == method
    )
    call = Site(line, next(calls, None))
    strings = (node for node in line.find(cst.SimpleString) if node.raw_value == seen.name)
    arguments = {}
    for parameter, described in seen.arguments.items():
        definition = seen.definitions.get(parameter)
        home = line_at(definition, files) if definition else None
        arguments[parameter] = Argument(value_of(described, _function_site(home) if home else call), call)
    name_site = Site(line, next(strings, call.node))
    return Registration(
        seen.kind, seen.name, seen.served, call, name_site, arguments, served=seen.served, source="runtime"
    )


def _function_site(line: Line) -> Site:
    header = line.block.line if line.keyword == "@" else line
    if isinstance(header.node, cst.FunctionDef):
        return Site(header, header.node.name)
    return Site(line, next(iter(line.find(cst.Lambda)), None))
