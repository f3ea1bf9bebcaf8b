from __future__ import annotations

from collections.abc import Iterator

from ...analysis import Analysis
from ...findings import Finding, Severity
from ...import_graph import import_graph
from ...python.syntax import first_error
from ...text import Span
from ..rule import Example, Rule


class PythonSyntaxError(Rule):
    """A file that the plugin loads is not valid Python.

    Importing it raises SyntaxError. That is an error where loading the plugin always imports the file, and a warning
    where the import depends on a condition or its failure may be caught. Syntax of a Python newer than the one that
    runs the checker is accepted. Until the file is mended, nothing is called unregistered.
    """

    name = "python-syntax-error"
    severity = Severity.ERROR
    examples = (
        Example(
            """
            def register(ctx):
                print "loaded"
                #<^^^^^^^^^^^^ python-syntax-error
            """,
            """
            def register(ctx):
                print("loaded")
            """,
        ),
    )

    def check(self, analysis: Analysis) -> Iterator[Finding]:
        for source in filter(None, dict.fromkeys([analysis.plugin.entry, *analysis.evaluation.loaded])):
            if fault := first_error(source):
                certain = source in import_graph(analysis).certain
                document, start, end = fault.line.span
                yield self.finding(
                    Span(document, start, min(end, document.line_end(start))),
                    f"'{source.path.name}' is not valid Python here ({fault.reason}), so "
                    + ("Hermes will fail to load the plugin" if certain else "importing it will fail"),
                    severity=Severity.ERROR if certain else Severity.WARNING,
                )
