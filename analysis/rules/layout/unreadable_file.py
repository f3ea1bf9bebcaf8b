from __future__ import annotations

from collections.abc import Iterator

from ...analysis import Analysis
from ...findings import Finding, Severity
from ...import_graph import import_graph
from ...text import Unreadable
from ..rule import Rule


class UnreadableFile(Rule):
    """A Python file that the plugin imports gives no text, so it cannot be checked.

    It is not a regular file, may not be read, is in neither UTF-8 nor the encoding that its coding line names, or is
    past the checker's size limit. In all but the last case Python cannot import it either. This is an error where
    loading the plugin always imports the file, and otherwise a warning.
    """

    name = "unreadable-file"
    severity = Severity.ERROR

    def check(self, analysis: Analysis) -> Iterator[Finding]:
        graph = import_graph(analysis)
        for source in graph.sources:
            if isinstance(document := source.document, Unreadable):
                yield self.finding(
                    document.line_span(0),
                    f"'{source.path.name}' cannot be checked because {document.reason}",
                    severity=Severity.ERROR if source in graph.certain else Severity.WARNING,
                )
