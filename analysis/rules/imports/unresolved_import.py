from __future__ import annotations

import os
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from ...analysis import Analysis, per_analysis
from ...findings import Finding, Fix, Severity
from ...folders import manifest_name
from ...import_graph import import_graph
from ...imports import Import, base_folder, defined_names, module_names, statements_of, trail
from ...plugin import Loader, Plugin
from ...spelling import closest, did_you_mean
from ...text import Edit, Span
from ..rule import Example, Rule
from .surroundings import lacked_names, lacks_module, rewires_imports, search_path_edits


class _Fault(NamedTuple):
    found: Import
    span: Span
    problem: str
    guess: str | None


class UnresolvedImport(Rule):
    """A relative import asks for a module or a name that the plugin does not have.

    The import raises ImportError. At the top of a file that stops the plugin from loading; inside a function
    it fails each time the function runs. The same goes for one that reaches above the plugin's folder, except to
    another plugin. An import under `try` or `if` is left alone. One of a package that lies elsewhere in the plugin's
    pip project is info, since an installer may copy that package in.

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
            if _may_be_copied_in(analysis.plugin, found):
                message = f"'{span.text}' {problem}, so it is found only if an installer copies '{found.top}' in"
                yield self.finding(span, message, severity=Severity.INFO)
                continue
            certain = found.is_top_level and found.line.source in import_graph(analysis).certain
            effect = "Hermes will fail to load the plugin" if certain else "this import will fail"
            message = f"'{span.text}' {problem}, so {effect}{did_you_mean(guess)}"
            yield self.finding(span, message, fixes=partial(_fixes, found, span, guess))


@per_analysis
def unresolved_imports(analysis: Analysis) -> list[_Fault]:
    missing = (*_missing_modules(analysis), *_missing_names(analysis))
    own = (fault for fault in missing if base_folder(fault.found).is_relative_to(analysis.plugin.root))
    faults = [fault for fault in (*own, *_beyond_the_folder(analysis)) if not fault.found.guarded]
    return [] if faults and rewires_imports(analysis) else faults


def _may_be_copied_in(plugin: Plugin, found: Import) -> bool:
    project, folder = plugin.project, base_folder(found)
    if project is None or folder != plugin.root or not found.top or trail(folder, [found.top], plugin.files):
        return False
    package = project.module_path(found.top)
    return package is not None and package.name == "__init__.py" and not package.is_relative_to(plugin.root)


def _beyond_the_folder(analysis: Analysis) -> Iterator[_Fault]:
    """The general loader makes the folder a package whose parent holds only the plugins that are loaded already."""
    plugin, graph = analysis.plugin, import_graph(analysis)
    if plugin.loader is not Loader.GENERAL or plugin.entry_points or plugin.bundled_in or not plugin.manifest:
        return
    root = os.path.join(plugin.root, "")
    for source in graph.sources:
        depth = str(source.path).count(os.sep, len(root)) + 1
        for found in statements_of(source).relative if str(source.path).startswith(root) else ():
            if found.level > depth and not search_path_edits(analysis) and not _may_mean_plugin(plugin, found, depth):
                inside = "." * depth + found.module
                guess = inside if found.parts and not lacks_module(found, plugin.root, plugin.files) else None
                yield _Fault(found, found.span, "lies above the plugin's folder, where Hermes does not look", guess)


def _may_mean_plugin(plugin: Plugin, found: Import, depth: int) -> bool:
    """A name that is nowhere to be seen may be that of a plugin which is installed beside this one."""
    if found.level > depth + 1:
        return False
    name, files = found.top or found.names[0].name, plugin.files
    if manifest_name(files.listing(plugin.root.parent / name)):
        return True
    return not any(trail(folder, [name], files) for folder in (plugin.root, plugin.root.parent))


def _missing_modules(analysis: Analysis) -> Iterator[_Fault]:
    files = analysis.plugin.files
    for found in import_graph(analysis).unresolved:
        if lacks_module(found, folder := base_folder(found), files):
            *package, name = found.parts
            guess = closest(name, module_names(folder.joinpath(*package), files), 0.8)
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
                    names = [name for name in defined if name and name.isidentifier()]
                    names += module_names(module.path.parent, files) if module.path.name == "__init__.py" else []
                    guess = closest(alias.name, names, 0.8)
                    yield _Fault(found, found.span_of(alias.start, len(alias.name)), where, guess)


def _fixes(found: Import, span: Span, guess: str | None) -> Iterator[Fix]:
    if guess:
        # The rest of the file goes on using the name that was written.
        keeps_name = any(alias.name == alias.bound == span.text for alias in found.names)
        yield Fix(f"Import '{guess}'", [Edit(span, f"{guess} as {span.text}" if keeps_name else guess)])
