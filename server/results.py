"""What a check leaves behind: plain frozen values, which keep no file or analysis alive. Numbers start at 1."""

from __future__ import annotations

import os
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from ..analysis import findings
from ..analysis.findings import Severity
from ..analysis.text import Span

_CONTEXT = 80
"""How many characters of a long line are kept on each side of a place, and of the place itself."""


class Place(NamedTuple):
    path: Path
    line: int
    column: int
    end_line: int
    end_column: int
    """Just after the place. Columns count code points."""
    excerpt: tuple[str, str, str]
    """The place's first line: what comes before it, the place itself, and what follows."""

    @classmethod
    def of(cls, span: Span) -> Place:
        document, first, last = span.document, span.first, span.last
        start, end = document.line_start(span.start), document.line_end(span.start)
        stop = min(span.end, end, span.start + 2 * _CONTEXT)
        before = "..." * (span.start - start > _CONTEXT) + document.text[max(start, span.start - _CONTEXT) : span.start]
        after = document.text[stop : min(end, stop + _CONTEXT)] + "..." * (end - stop > _CONTEXT)
        excerpt = (before, document.text[span.start : stop], after)
        return cls(span.path, first.line + 1, first.column + 1, last.line + 1, last.column + 1, excerpt)

    def __str__(self) -> str:
        return f"{shown(self.path)}:{self.line}:{self.column}"


class Related(NamedTuple):
    place: Place
    message: str


class Fix(NamedTuple):
    title: str
    safe: bool
    edits: tuple[tuple[Place, str], ...]
    """Each place and the text that replaces it."""


class Finding(NamedTuple):
    rule: str
    severity: Severity
    source: str
    """`static` or `runtime`."""
    message: str
    place: Place
    related: tuple[Related, ...]
    fixes: tuple[Fix, ...]

    @classmethod
    def of(cls, finding: findings.Finding) -> Finding:
        related = tuple(Related(Place.of(span), message) for span, message in finding.related)
        fixes = tuple(
            Fix(fix.title, fix.safe, tuple((Place.of(span), text) for span, text in fix.edits)) for fix in finding.fixes
        )
        place = Place.of(finding.span)
        return cls(finding.rule, finding.severity, finding.source, finding.message, place, related, fixes)


class Registration(NamedTuple):
    kind: str
    name: str | None
    """None where it could not be worked out."""
    conditional: bool
    path: Path
    line: int


class Run(NamedTuple):
    """The doctor's loading of a plugin."""

    outcome: str
    host: str
    isolation: str
    tools: int
    hooks: int
    answer: str | None = None
    """What came of the tool call or the hook that was asked for."""


class PluginResult(NamedTuple):
    path: Path
    name: str
    version: str | None = None
    kind: str = "standalone"
    target: str | None = None
    """The version of Hermes that the plugin was judged against."""
    target_origin: str | None = None
    complete: bool = False
    """Whether `registrations` has every tool, hook and middleware that the plugin can register."""
    registrations: tuple[Registration, ...] = ()
    findings: tuple[Finding, ...] = ()
    failed: bool = False
    """Whether a finding is severe enough to fail."""
    problem: str | None = None
    """Why the plugin could not be checked, or its run proved nothing."""
    run: Run | None = None


@dataclass(frozen=True, repr=False)
class Result:
    """It is true if it passed, and its text is the command line's report."""

    plugins: tuple[PluginResult, ...]

    @property
    def findings(self) -> tuple[Finding, ...]:
        return tuple(finding for plugin in self.plugins for finding in plugin.findings)

    @property
    def exit_code(self) -> int:
        """0 passed, 1 findings that fail, 2 could not check."""
        if any(plugin.failed for plugin in self.plugins):
            return 1
        return 2 if any(plugin.problem for plugin in self.plugins) else 0

    @property
    def passed(self) -> bool:
        return self.exit_code == 0

    def assert_passed(self) -> None:
        __tracebackhide__ = True
        if not self.passed:
            raise AssertionError(f"the plugin check did not pass\n\n{self}")

    def __bool__(self) -> bool:
        return self.passed

    def __str__(self) -> str:
        from .reports.text import render

        return render(self)

    def __repr__(self) -> str:
        said = [f"{found.place}: {found.rule}: {found.message}" for found in self.findings]
        said += [plugin.problem for plugin in self.plugins if plugin.problem]
        return f"Result(passed={self.passed}, {said})"


def shown(path: Path, base: str | None = None) -> str:
    """A path from the working folder, or from `base`, if it lies there; else in full. It is written with `/`."""
    return (path.relative_to(folder) if path.is_relative_to(folder := base or os.getcwd()) else path).as_posix()
