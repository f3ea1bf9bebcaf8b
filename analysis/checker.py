"""Run the rules over a plugin. The command line, the Python API, the editor and the doctor all come through here."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial

from .analysis import Analysis
from .contract import Contract, Target, Version
from .findings import Finding, Fix
from .plugin import Plugin
from .registrations import Evaluation
from .rules import RULES
from .rules.checker import InternalError
from .settings import Settings
from .suppressions import is_suppressed
from .values import Unknown

_DEFAULT_SETTINGS = Settings()


@dataclass(frozen=True, eq=False)
class Report:
    analysis: Analysis
    findings: list[Finding] = field(default_factory=list)
    """By file, place and rule."""
    failures: list[Exception] = field(default_factory=list)
    """The checker's own bugs. One in a fix shows only once that fix has been asked for."""


def check(
    plugin: Plugin,
    contract: Contract | None = None,
    settings: Settings = _DEFAULT_SETTINGS,
    *,
    installed: Version | None = None,
    previous: Analysis | None = None,
) -> Report:
    """The target is `settings.hermes_version`, else the `installed` Hermes's, else the default."""
    pinned = Version.parse(settings.hermes_version) if settings.hermes_version else None
    target = Target.choose(pinned, installed, plugin.manifest.requires_hermes if plugin.manifest else "")
    return run_rules(Analysis(plugin, contract or Contract.builtin(), target, previous), settings)


def run_rules(analysis: Analysis, settings: Settings = _DEFAULT_SETTINGS, extra: Iterable[Finding] = ()) -> Report:
    """Judge an analysis as it stands, such as one whose `evaluation` was merged with a run that gave `extra`."""
    analysis.memo.clear()
    report = Report(analysis)
    plugin = analysis.plugin
    unique: dict[tuple[str, int, str, int, str], Finding] = {}
    for finding in settings.apply([*_findings(report, settings), *extra], plugin.root):
        span = finding.span
        key = (str(span.path), span.start, finding.rule, span.end, finding.message)
        if key not in unique and not is_suppressed(finding, plugin.files):
            guarded = finding.repairs is not tuple
            unique[key] = replace(finding, repairs=partial(_fixes, finding, report.failures)) if guarded else finding
    report.findings.extend(unique[key] for key in sorted(unique))
    return report


def _findings(report: Report, settings: Settings) -> Iterator[Finding]:
    analysis = report.analysis
    try:
        _ = analysis.evaluation
    except Exception as error:
        analysis.evaluation = Evaluation(register=Unknown(), broken=True)
        yield from _failure(report, "evaluator", error, "nothing is known about what the plugin registers")
    for name, rule in RULES.items():
        if settings.severity.get(name, rule.severity) is not None:
            try:
                yield from list(rule.check(analysis))
            except Exception as error:
                yield from _failure(report, name, error, "its findings are missing")


def _failure(report: Report, part: str, error: Exception, loss: str) -> Iterator[Finding]:
    from traceback import extract_tb

    report.failures.append(error)
    frame = extract_tb(error.__traceback__)[-1]
    cause = f"{type(error).__name__}: {error}, at {os.path.basename(frame.filename)}:{frame.lineno}"
    yield InternalError().finding(
        report.analysis.plugin.anchor, f"'{part}' failed ({cause}), so {loss}. This is a bug in hermes-plugin-lsp"
    )


def _fixes(finding: Finding, failures: list[Exception]) -> list[Fix]:
    fixes: list[Fix] = []
    try:
        fixes.extend(finding.repairs())
    except Exception as error:
        import logging

        failures.append(error)
        logging.getLogger(__name__).exception("A fix for '%s' failed. This is a bug in hermes-plugin-lsp", finding.rule)
    return fixes
