"""SARIF 2.1.0, for code scanning."""

from __future__ import annotations

import os
import re
from importlib.metadata import version
from pathlib import Path
from typing import Any
from urllib.parse import quote

from ...analysis.findings import Severity
from ...analysis.rules import RULES, Rule
from ...analysis.rules.reference import explain, summary
from ..escaping import plain
from ..results import Finding, Fix, Place, Result, shown
from .github import repository_path
from .json import dump

_TOOL = "hermes-plugin-lsp"
_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_LEVELS = {Severity.ERROR: "error", Severity.WARNING: "warning", Severity.INFO: "note"}


def render(result: Result) -> str:
    rules = sorted({finding.rule for finding in result.findings})
    problems = [
        {"level": "error", "message": _message(f"Could not check {shown(plugin.path)}: {plugin.problem}")}
        for plugin in result.plugins
        if plugin.problem
    ]
    plugins = [
        {"path": repository_path(plugin.path), "target": plugin.target, "targetOrigin": plugin.target_origin}
        | ({"host": plugin.run.host, "isolation": plugin.run.isolation} if plugin.run else {})
        for plugin in result.plugins
    ]
    run = {
        "tool": {"driver": {"name": _TOOL, "version": version(_TOOL), "rules": [_rule(RULES[name]) for name in rules]}},
        "invocations": [{"executionSuccessful": not problems, "toolExecutionNotifications": problems}],
        "columnKind": "unicodeCodePoints",
        "results": [_result(finding, rules.index(finding.rule)) for finding in result.findings],
        "properties": {"plugins": plugins},
    }
    return dump({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]})


def _rule(rule: Rule) -> dict[str, Any]:
    return {
        "id": rule.name,
        "shortDescription": {"text": summary(rule)},
        "fullDescription": {"text": summary(rule)},
        "help": {"text": explain(rule), "markdown": explain(rule)},
        "defaultConfiguration": {"level": _LEVELS[rule.severity]},
    }


def _result(finding: Finding, rule_index: int) -> dict[str, Any]:
    return {
        "ruleId": finding.rule,
        "ruleIndex": rule_index,
        "level": _LEVELS[finding.severity],
        "message": _message(finding.message),
        "locations": [_location(finding.place)],
        "relatedLocations": [
            {"id": number, "message": _message(message), **_location(place)}
            for number, (place, message) in enumerate(finding.related, 1)
        ],
        "fixes": [_fix(fix) for fix in dict.fromkeys(finding.fixes) if fix.edits],
        "properties": {"source": finding.source},
    }


def _fix(fix: Fix) -> dict[str, Any]:
    by_file: dict[Path, list[dict[str, Any]]] = {}
    for place, text in sorted(fix.edits, key=lambda edit: edit[0]):
        replacement = {"deletedRegion": _region(place), "insertedContent": {"text": text}}
        by_file.setdefault(place.path, []).append(replacement)
    return {
        "description": _message(fix.title),
        "artifactChanges": [{"artifactLocation": _file(path), "replacements": each} for path, each in by_file.items()],
        "properties": {"safe": fix.safe},
    }


def _location(place: Place) -> dict[str, Any]:
    return {"physicalLocation": {"artifactLocation": _file(place.path), "region": _region(place)}}


def _file(path: Path) -> dict[str, str]:
    name = repository_path(path)
    return {"uri": path.as_uri() if os.path.isabs(name) else quote(os.fsencode(name))}


def _region(place: Place) -> dict[str, int]:
    return {
        "startLine": place.line,
        "startColumn": place.column,
        "endLine": place.end_line,
        "endColumn": place.end_column,
    }


def _message(text: str) -> dict[str, str]:
    """Even SARIF's plain text has links, `[text](target)`, and placeholders, `{0}`."""
    text = plain(text)
    if "](" in text:
        text = re.sub(r"[\\\[\]()]", r"\\\g<0>", text)
    return {"text": text.replace("{", "{{").replace("}", "}}")}
