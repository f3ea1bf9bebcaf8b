"""Findings as diagnostics, pushed only for the files whose list has changed."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from lsprotocol import types

from ...analysis.findings import Finding, Severity
from ...analysis.settings import NAME
from ...analysis.text import Span
from .convert import Buffer, Converter
from .storage import explanation_uri
from .transport import Protocol

Diagnostic = dict[str, Any]

SEVERITIES = {
    Severity.ERROR: types.DiagnosticSeverity.Error,
    Severity.WARNING: types.DiagnosticSeverity.Warning,
    Severity.INFO: types.DiagnosticSeverity.Information,
}
SOURCES = {"static": NAME, "runtime": f"{NAME} doctor"}


def diagnostic(finding: Finding, convert: Converter) -> Diagnostic:
    rendered: Diagnostic = {
        "range": convert.plain_range(finding.span),
        "severity": SEVERITIES[finding.severity],
        "code": finding.rule,
        "source": SOURCES[finding.source],
        "message": finding.message,
    }
    if uri := explanation_uri(finding.rule):
        rendered["codeDescription"] = {"href": uri}
    if finding.related:
        rendered["relatedInformation"] = [
            {"location": _location(span, convert), "message": message} for span, message in finding.related
        ]
    return rendered


def _location(span: Span, convert: Converter) -> dict[str, Any]:
    return {"uri": convert.uri(span.path), "range": convert.plain_range(span)}


class _Shown(NamedTuple):
    uri: str
    version: int | None
    diagnostics: list[Diagnostic]


class Publisher:
    def __init__(self, protocol: Protocol, convert: Converter, buffers: Mapping[Path, Buffer]) -> None:
        self._protocol = protocol
        self._convert = convert
        self._buffers = buffers
        self._by_plugin: dict[Path, dict[Path, list[Diagnostic]]] = {}
        self._shown: dict[Path, _Shown] = {}

    def show(self, root: Path, findings: Iterable[Finding], open_files: Iterable[Path] = ()) -> None:
        """Replace a plugin's findings. Each version of an open file gets an answer, even that all is well."""
        by_file: dict[Path, list[Diagnostic]] = {path: [] for path in open_files}
        for finding in findings:
            by_file.setdefault(finding.span.path, []).append(diagnostic(finding, self._convert))
        before = self._by_plugin.pop(root, {})
        if by_file:
            self._by_plugin[root] = by_file
        for path in {**by_file, **before}:
            self._publish(path)

    def _publish(self, path: Path) -> None:
        lists = [by_file[path] for by_file in self._by_plugin.values() if path in by_file]
        diagnostics: list[Diagnostic] = []
        # Plugins that share a module or a settings file have the same to say about it.
        for listed in lists:
            diagnostics += [found for found in listed if found not in diagnostics]
        buffer = self._buffers.get(path)
        now = _Shown(self._convert.uri(path), buffer.version if buffer else None, diagnostics)
        before = self._shown.pop(path, None)
        if before and before.diagnostics and (before.uri != now.uri or not lists):
            self._send(_Shown(before.uri, None, []))
        if lists:
            self._shown[path] = now
            if now != before:
                self._send(now)

    def _send(self, shown: _Shown) -> None:
        params = {key: value for key, value in shown._asdict().items() if value is not None}
        self._protocol.notify_plainly(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS, params)
