from __future__ import annotations

from collections.abc import Iterator

from ...analysis import Analysis
from ...findings import Finding, Severity
from ...imports import absolute_imports, import_graph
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
        code, version, files = analysis.contract.code, analysis.contract.code_version, analysis.plugin.files
        if code is None or version != analysis.target.version:
            return
        graph, modules = import_graph(analysis), hermes_modules(analysis)
        for source in graph.sources:
            statements = absolute_imports(source)
            for found in (found for top in statements if top in modules for found in statements[top]):
                if lacks_module(found, code, files):
                    faults = [(found.span, f"'{found.module}' is no module of")]
                else:
                    faults = [
                        (found.span_of(alias.start, len(alias.name)), f"'{alias.name}' is not in {found.module} of")
                        for alias in lacked_names(found, code, files)
                    ]
                if not faults or found.guarded or graph.is_own(found) or own_module_as_bundled(analysis, found):
                    continue
                if rewires_imports(analysis) or any(folder is None for _, folder in search_path_edits(analysis)):
                    continue
                certain = found.line.parent is None and source in graph.certain
                effect = "the plugin will fail to load" if certain else "this import will fail"
                for span, subject in faults:
                    message = f"{subject} the installed Hermes {version}, so {effect}"
                    yield self.finding(span, message, severity=Severity.ERROR if certain else Severity.WARNING)
