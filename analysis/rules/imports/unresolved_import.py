from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from ...analysis import Analysis, per_analysis
from ...findings import Finding, Fix, Severity
from ...import_graph import import_graph
from ...imports import Import, base_folder, defined_names
from ...spelling import closest, did_you_mean
from ...text import Edit, Span
from ..rule import Example, Rule
from .surroundings import lacked_names, lacks_module, rewires_imports


class _Fault(NamedTuple):
    found: Import
    span: Span
    problem: str
    guess: str | None


class UnresolvedImport(Rule):
    """A relative import asks for a module or a name that the plugin does not have.

    The import raises ImportError. At the top of a file that stops the plugin from loading; inside a function
    it fails each time the function runs. An import under `try` or `if` is left alone.

    The fix, which is unsafe, changes it to a similar name that is there.
    """

    name = "unresolved-import"
    severity = Severity.ERROR
    examples = (
        Example(
            """
            --- __init__.py
            from .plugins import register
            #    ^^^^^^^^ unresolved-import
            --- plugin.py
            def register(ctx):
                print("loaded")
            """,
            """
            from .plugin import register
            """,
            fixed=True,
        ),
    )

    def check(self, analysis: Analysis) -> Iterator[Finding]:
        for found, span, problem, guess in unresolved_imports(analysis):
            certain = found.line.parent is None and found.line.source in import_graph(analysis).certain
            effect = "Hermes will fail to load the plugin" if certain else "this import will fail"
            message = f"'{span.text}' {problem}, so {effect}{did_you_mean(guess)}"
            yield self.finding(span, message, fixes=partial(_fixes, found, span, guess))


@per_analysis
def unresolved_imports(analysis: Analysis) -> list[_Fault]:
    faults = (fault for fault in (*_missing_modules(analysis), *_missing_names(analysis)) if not fault.found.guarded)
    # What lies above the plugin's folder depends on where it is installed.
    own = [fault for fault in faults if base_folder(fault.found).is_relative_to(analysis.plugin.root)]
    return [] if own and rewires_imports(analysis) else own


def _missing_modules(analysis: Analysis) -> Iterator[_Fault]:
    files = analysis.plugin.files
    for found in import_graph(analysis).unresolved:
        if lacks_module(found, folder := base_folder(found), files):
            *package, name = found.parts
            listing = files.listing(folder.joinpath(*package))
            modules = (other.removesuffix(".py") for other in listing if listing[other] or other.endswith(".py"))
            guess = closest(name, filter(str.isidentifier, modules), 0.8)
            guess = guess and found.span.text.removesuffix(name) + guess
            yield _Fault(found, found.span, "is no module of this plugin", guess)


def _missing_names(analysis: Analysis) -> Iterator[_Fault]:
    graph, files = import_graph(analysis), analysis.plugin.files
    for source in graph.sources:
        for found, folder, paths in graph.targets[source]:
            depth = len(found.parts)
            if not found.level or len(paths) - depth == len(found.names):
                continue
            module = graph.by_path.get(paths[depth - 1] if depth else folder / "__init__.py")
            defined = defined_names(module) if module else None
            if module and defined is not None and not defined.issuperset(alias.name for alias in found.names):
                for alias in lacked_names(found, folder, files):
                    where = f"is not in {module.path.name}" if depth else "is no module or name of this package"
                    guess = closest(alias.name, (name for name in defined if name and name.isidentifier()), 0.8)
                    yield _Fault(found, found.span_of(alias.start, len(alias.name)), where, guess)


def _fixes(found: Import, span: Span, guess: str | None) -> Iterator[Fix]:
    if guess:
        # The rest of the file goes on using the name that was written.
        keeps_name = any(alias.name == alias.bound == span.text for alias in found.names)
        yield Fix(f"Import '{guess}'", [Edit(span, f"{guess} as {span.text}" if keeps_name else guess)])
