from __future__ import annotations

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from ...analysis import Analysis
from ...callables import quoted
from ...findings import Finding, Fix, Related, Severity
from ...import_graph import import_graph
from ...imports import trail
from ...python.line import Line
from ...text import Edit, Span
from ..rule import Example, Rule
from .surroundings import ALREADY_IMPORTED, folder_of, hermes_modules

_AT_FRONT = re.compile(r"path\s*(?:\.insert\(\s*[01]\s*,|\[\s*0?:[01]\s*\]\s*=|(?:\[:\])?\s*=\s*\[(?!\*))")
_INSERT = re.compile(r"(?<=path\.)insert\(\s*\d+\s*,[ \t]*")
_UNDONE = re.compile(r"sys\.path\.(?:remove|pop)\(|del sys\.path\[|sys\.path(?:\[:\])?\s*=\s*\w")


class ShadowedHermesModule(Rule):
    """The plugin puts a folder at the front of `sys.path`, and that folder has a module named like one of Hermes's.

    From then on, the whole process gets the plugin's `cli.py` or `cron/` when it asks for Hermes's. Hermes or another
    plugin fails later, with an ImportError that does not mention this plugin. Modules that Hermes has imported by then,
    such as `tools`, cannot be replaced and are only advice. A pip package that takes such a name is reported too.

    The fix appends the folder instead, and is unsafe. Relative imports need no change to `sys.path` at all.
    """

    name = "shadowed-hermes-module"
    severity = Severity.WARNING
    examples = (
        Example(
            """
            --- __init__.py
            import sys
            from pathlib import Path

            sys.path.insert(0, str(Path(__file__).parent))
            #<^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^ shadowed-hermes-module

            def register(ctx):
                print("loaded")
            --- cli.py
            print("usage: audit")
            """,
            """
            import sys
            from pathlib import Path

            sys.path.append(str(Path(__file__).parent))

            def register(ctx):
                print("loaded")
            """,
            fixed=True,
        ),
    )

    def check(self, analysis: Analysis) -> Iterator[Finding]:
        plugin = analysis.plugin
        for site, value in analysis.evaluation.search_path_edits:
            line, folder = site.line, folder_of(value)
            lasts = _AT_FRONT.search(line.code) and not line.source.search(_UNDONE)
            if lasts and folder and folder.is_relative_to(plugin.repository) and (found := _clashes(analysis, folder)):
                yield self._report(analysis, line, found)
        for point in plugin.entry_points:
            top = point.module.partition(".")[0]
            # A package may add itself below Hermes's `plugins`, where the category loaders look.
            if top != "plugins" and top in hermes_modules(analysis):
                message = f"'{top}' is also a module of Hermes's, so once installed one of the two will hide the other"
                yield self.finding(point.span, message, severity=Severity.ERROR)

    def _report(self, analysis: Analysis, line: Line, clashes: dict[str, Path]) -> Finding:
        harmful = [name for name in clashes if name not in ALREADY_IMPORTED]
        effect = (
            "will take the place of Hermes's own for the whole process"
            if harmful
            else "would take the place of Hermes's own, had Hermes not imported it already"
        )
        documents = filter(None, (analysis.plugin.files.document(clashes[name]) for name in harmful or clashes))
        graph = import_graph(analysis)
        relied_on = any(
            not found.level and found.top in clashes for targets in graph.targets.values() for found, _, _ in targets
        )
        return self.finding(
            line.span,
            f"{quoted(harmful or clashes)} in the folder that this line puts first on sys.path {effect}",
            severity=Severity.WARNING if harmful else Severity.INFO,
            related=[Related(document.line_span(0), "Hermes has a module of this name") for document in documents],
            fixes=tuple if relied_on else partial(_fixes, line),
        )


def _clashes(analysis: Analysis, folder: Path) -> dict[str, Path]:
    files = analysis.plugin.files
    names = hermes_modules(analysis).intersection(name.removesuffix(".py") for name in files.listing(folder))
    # A folder without `__init__.py` loses to a real package, wherever it is on the path.
    return {name: path for name in sorted(names) for path in trail(folder, [name], files) if path.suffix}


def _fixes(line: Line) -> Iterator[Fix]:
    if found := _INSERT.search(line.text):
        document, start, _ = line.span
        span = Span(document, start + found.start(), start + found.end())
        yield Fix("Append the folder to sys.path instead", [Edit(span, "append(")])
