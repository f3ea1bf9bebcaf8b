from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import partial
from typing import TYPE_CHECKING

from ...findings import Finding, Fix, Severity
from ...manifest import edits
from ...manifest.reader import ODD_SPACE
from ...manifest.splices import written
from ...text import Edit, Span, replace
from ..rule import Rule
from .base import example

if TYPE_CHECKING:
    from ...analysis import Analysis

_ENTRY = re.compile(r"""(\s*(?:- +)?[\w.-]+: +)([^\s"'].*?)(\s+#.*|\s*)""")


class InvalidManifest(Rule):
    """The manifest cannot be read as a YAML mapping.

    Hermes logs one line and drops the plugin, which then appears in no list. The usual causes are `: ` inside a value
    without quotes, a value that starts with `>` or `*`, and tabs in the indentation; those have a fix. Manifests past
    1 MiB, 64 levels or 100,000 values are refused too. Other manifest rules wait until it can be read.
    """

    name = "invalid-manifest"
    severity = Severity.ERROR
    examples = (
        example(
            """
            name: example
            version: "1.0.0"
            description: Notes: short and long
            #                 ^^^^^^^^^^^^^^^^ invalid-manifest
            """,
            """
            name: example
            version: "1.0.0"
            description: "Notes: short and long"
            """,
        ),
    )

    def check(self, analysis: Analysis) -> Iterable[Finding]:
        if analysis.manifest and (error := analysis.manifest.error):
            file = error.span.path.name
            if error.past_limit:
                message = f"'{file}' is not checked, because {error.reason}"
            else:
                message = f"'{file}' is not a valid YAML manifest, so Hermes drops the plugin: {error.reason}"
            yield self.finding(error.span, message, fixes=partial(_repairs, error.span))


def _repairs(span: Span) -> Iterator[Fix]:
    document = span.document
    tabs = [
        Edit(Span(document, *found.span()), found[0].replace("\t", "  "))
        for found in re.finditer(r"(?m)^ *\t[ \t]*", document.text)
    ]
    odd = [Edit(Span(document, *found.span()), " " * len(found[0])) for found in ODD_SPACE.finditer(document.text)]
    guesses = [Fix("Indent with spaces", tabs), Fix("Write plain spaces", odd)]
    # PyYAML may notice an unquoted value only on the line after it.
    for number in (span.first.line, max(span.first.line - 1, 0)):
        line = document.line_span(number)
        if found := _ENTRY.fullmatch(line.text):
            value = Span(document, line.start + found.start(2), line.start + found.end(2))
            guesses.append(Fix("Put the value in quotes", [replace(value, written(found[2], '"'))]))
    yield from [fix for fix in guesses if fix.edits and not edits.after(fix.edits).error][:1]
