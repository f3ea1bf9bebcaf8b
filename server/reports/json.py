"""The report for programs."""

from __future__ import annotations

import json
import os
from pathlib import Path
from typing import Any

from ..results import Finding, PluginResult, Result, shown


def render(result: Result) -> str:
    return dump({"passed": result.passed, "plugins": [_plugin(plugin) for plugin in result.plugins]})


def dump(data: object) -> str:
    """ASCII, and safe in a CI log: GitHub's runner would obey `##[name]` even inside a string."""
    return json.dumps(data, indent=2).replace("##[", "##\\u005b").replace("\x7f", "\\u007f")


def _plugin(plugin: PluginResult) -> dict[str, Any]:
    return {
        "path": shown(plugin.path),
        "name": plugin.name,
        "version": plugin.version,
        "kind": plugin.kind,
        "target": plugin.target and {"version": plugin.target, "origin": plugin.target_origin},
        "complete": plugin.complete,
        "problem": plugin.problem,
        "run": plugin.run and plugin.run._asdict(),
        "registrations": [
            {"kind": kind, "name": name, "conditional": conditional, "file": _file(path, plugin), "line": line}
            for kind, name, conditional, path, line in plugin.registrations
        ],
        "findings": [_finding(finding, plugin) for finding in plugin.findings],
    }


def _finding(finding: Finding, plugin: PluginResult) -> dict[str, Any]:
    return {
        "rule": finding.rule,
        "severity": finding.severity,
        "source": finding.source,
        "message": finding.message,
        "file": _file(finding.place.path, plugin),
        "line": finding.place.line,
        "column": finding.place.column,
        "end_line": finding.place.end_line,
        "end_column": finding.place.end_column,
        "related": [
            {"file": _file(place.path, plugin), "line": place.line, "column": place.column, "message": message}
            for place, message in finding.related
        ],
        "fixes": [{"title": fix.title, "safe": fix.safe} for fix in finding.fixes],
    }


def _file(path: Path, plugin: PluginResult) -> str:
    return os.path.relpath(path, plugin.path).replace(os.sep, "/")
