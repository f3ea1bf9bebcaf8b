"""Workflow commands, which GitHub Actions shows as annotations on the lines of a pull request."""

from __future__ import annotations

import os
from pathlib import Path

from ...analysis.findings import Severity
from ..escaping import plain
from ..results import Finding, Result, shown
from .text import summary

_COMMANDS = {Severity.ERROR: "error", Severity.WARNING: "warning", Severity.INFO: "notice"}


def render(result: Result) -> str:
    lines = [_annotation(finding) for finding in result.findings]
    lines += [
        f"::error title=hermes-plugin-lsp::{_data(f'Could not check {shown(plugin.path)}: {plugin.problem}')}"
        for plugin in result.plugins
        if plugin.problem
    ]
    return "\n".join([*lines, summary(result)])


def repository_path(path: Path) -> str:
    """GitHub looks a file up from the root of the checkout, whatever the step's working folder is."""
    return shown(path, os.environ.get("GITHUB_WORKSPACE"))


def _annotation(finding: Finding) -> str:
    place = finding.place
    properties = {"title": finding.rule, "file": repository_path(place.path), "line": place.line}
    properties["endLine"] = place.end_line
    # GitHub refuses columns on an annotation of several lines.
    if place.line == place.end_line:
        properties |= {"col": place.column, "endColumn": place.end_column}
    listed = ",".join(f"{key}={_property(str(value))}" for key, value in properties.items())
    # The job's log shows only the message, so it repeats the place.
    lines = [f"{place}: {finding.message}", *(f"{related.place}: {related.message}" for related in finding.related)]
    return f"::{_COMMANDS[finding.severity]} {listed}::{'%0A'.join(map(_data, lines))}"


def _data(text: str) -> str:
    return plain(text).replace("%", "%25")


def _property(text: str) -> str:
    return _data(text).replace(":", "%3A").replace(",", "%2C")
