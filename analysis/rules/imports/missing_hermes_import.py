from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from ...analysis import Analysis
from ...files import Files
from ...findings import Finding, Severity
from ...import_graph import import_graph
from ...imports import Import, absolute_imports
from ..rule import Rule
from .surroundings import (
    hermes_modules,
    lacked_names,
    lacks_module,
    own_module_as_bundled,
    rewires_imports,
    search_path_edits,
)


class MissingHermesImport(Rule):
    """The plugin imports a module or a name that the installed Hermes does not have.

    Hermes's internals move between releases, and the import raises ImportError. Hermes's files are read as text, and
    only when the installed Hermes is the target. An import under `try` or `if` is left alone. One that runs whenever
    the plugin loads is an error, and any other a warning.
    """

    name = "missing-hermes-import"
    severity = Severity.ERROR

    def check(self, analysis: Analysis) -> Iterator[Finding]:
        contract = analysis.contract
        if contract.code is None or contract.code_version != analysis.target.version:
            return
        graph, modules = import_graph(analysis), hermes_modules(analysis)
        for source in graph.sources:
            statements = absolute_imports(source)
            for found in (found for top in statements if top in modules for found in statements[top]):
                # A contract stands for one state of the installation, so its files are searched once for each line.
                memo, key = found.line.memo, (contract, found.start)
                if key not in memo:
                    memo[key] = _lacks(found, contract.code, analysis.plugin.files)
                if memo[key] and not found.guarded and not _may_be_found(analysis, found):
                    certain = found.is_top_level and source in graph.certain
                    effect = "the plugin will fail to load" if certain else "this import will fail"
                    for start, name, problem in memo[key]:
                        yield self.finding(
                            found.span_of(start, len(name)),
                            f"'{name}' {problem} the installed Hermes {contract.code_version}, so {effect}",
                            severity=Severity.ERROR if certain else Severity.WARNING,
                        )


def _lacks(found: Import, code: Path, files: Files) -> list[tuple[int, str, str]]:
    """Each missing name, after its place in the line and before what is wrong with it."""
    if lacks_module(found, code, files):
        return [(found.start, found.module, "is no module of")]
    return [(alias.start, alias.name, f"is not in {found.module} of") for alias in lacked_names(found, code, files)]


def _may_be_found(analysis: Analysis, found: Import) -> bool:
    """Whether the import is after something other than Hermes's code."""
    if import_graph(analysis).is_own(found) or own_module_as_bundled(analysis, found) or rewires_imports(analysis):
        return True
    return any(folder is None for _, folder in search_path_edits(analysis))
