"""The report for people: each finding under its source line, then a summary."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from ...analysis.findings import Severity
from ..escaping import plain
from ..results import Finding, Place, PluginResult, Result, Run, shown
from .style import PLAIN, Style, counted, width


def render(result: Result, style: Style = PLAIN) -> str:
    blocks = []
    for plugin in result.plugins:
        blocks += ["\n".join(_finding(finding, style)) for finding in plugin.findings]
        if plugin.run:
            blocks.append("\n".join(_run(plugin, plugin.run, style)))
    return "\n\n".join([*blocks, summary(result, style)])


def summary(result: Result, style: Style = PLAIN) -> str:
    lines = [*_by_rule(result, style), *_problems(result, style), _totals(result, style), *_fixable(result)]
    return "\n".join(lines)


def _finding(finding: Finding, style: Style) -> Iterator[str]:
    place = finding.place
    margin = " " * len(str(place.line))
    yield f"{style(finding.severity, f'{finding.severity}[{finding.rule}]')}: {style('bold', plain(finding.message))}"
    yield f"{margin}{style('frame', '-->')} {plain(str(place))}"
    line, marks = _marked(place)
    if line.strip():
        yield style("frame", f"{margin} |")
        yield f"{style('frame', f'{place.line} |')} {line}"
        yield f"{style('frame', f'{margin} |')} {style(finding.severity, marks)}"
    equals = style("frame", f"{margin} =")
    for related in finding.related:
        yield f"{equals} {plain(f'{related.place}: {related.message}')}"
    for fix in finding.fixes:
        yield f"{equals} {style('good', 'fix' if fix.safe else 'unsafe fix')}: {plain(fix.title)}"


def _marked(place: Place) -> tuple[str, str]:
    """The source line, and the line of carets that goes under it."""
    # Spaces for tabs, because a terminal's tab stops would move with the margin.
    before, marked, after = (part.replace("\t", "    ") for part in place.excerpt)
    start, end = width(plain(before)), width(plain(before + marked))
    return plain(before + marked + after).rstrip(), " " * start + "^" * max(1, end - start)


def _run(plugin: PluginResult, run: Run, style: Style) -> Iterator[str]:
    """The labels `manifest` and `registrations` are those that scripts look for in Hermes's own report."""
    yield style("bold", f"Plugin {plain(shown(plugin.path))}")
    yield f"  manifest: {plain(plugin.name + ' ' + (plugin.version or '(no version)'))} ({plugin.kind})"
    yield f"  host: {plain(run.host)}"
    yield f"  isolation: {plain(run.isolation)}"
    yield f"  outcome: {style('good' if run.outcome == 'passed' else 'bad', run.outcome)}"
    yield f"  registrations: {run.tools} tool(s), {run.hooks} hook(s)"
    for line in (run.answer or "").splitlines():
        yield f"  {style('frame', '|')} {plain(line)}"


def _by_rule(result: Result, style: Style) -> Iterator[str]:
    if len(result.plugins) > 1 and result.findings:
        counts = Counter((finding.rule, finding.severity) for finding in result.findings)
        for (rule, severity), count in sorted(counts.items(), key=lambda item: (-item[1], item[0])):
            yield f"{count:>6}  {style(severity, f'{severity:<7}')}  {rule}"
        yield ""


def _problems(result: Result, style: Style) -> Iterator[str]:
    """One line for each cause: a mistake in the settings stops every plugin under them."""
    stopped: dict[str, list[PluginResult]] = {}
    for plugin in result.plugins:
        if plugin.problem:
            stopped.setdefault(plugin.problem, []).append(plugin)
    for problem, (first, *others) in stopped.items():
        which = shown(first.path) + (f" and {counted(len(others), 'other plugin')}" if others else "")
        yield f"{style('error', 'Could not check')} {plain(f'{which}: {problem}')}"


def _totals(result: Result, style: Style) -> str:
    checked = [plugin for plugin in result.plugins if plugin.target]
    if not checked:
        return "Nothing was checked."
    targets = dict.fromkeys(f"{plugin.target} ({plugin.target_origin})" for plugin in checked)
    counts = Counter(finding.severity for finding in result.findings)
    found = [
        style(severity, counted(counts[severity], severity, "info" if severity is Severity.INFO else ""))
        for severity in Severity
        if counts[severity]
    ]
    outcome = ", ".join(found) or style("good", "no findings")
    return f"Checked {counted(len(checked), 'plugin')} against Hermes {', '.join(targets)}: {outcome}."


def _fixable(result: Result) -> Iterator[str]:
    fixable = [any(fix.safe for fix in finding.fixes) for finding in result.findings if finding.fixes]
    ways = {"check --fix": fixable.count(True), "check --fix --unsafe-fixes": fixable.count(False)}
    if fixable:
        yield f"Fixable: {', '.join(f'{count} with `{way}`' for way, count in ways.items() if count)}."
