"""Plugins written as one string, with marks under their findings. `Example` and `Mark` describe the notation."""

import ast
import json
import tomllib
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import yaml

from hermes_plugin_lsp.analysis import checker
from hermes_plugin_lsp.analysis.contract import Target, Version
from hermes_plugin_lsp.analysis.files import Files
from hermes_plugin_lsp.analysis.manifest import DECLARING_KEYS
from hermes_plugin_lsp.analysis.plugin import Plugin
from hermes_plugin_lsp.analysis.rules.examples import read_files, take_marks
from hermes_plugin_lsp.analysis.settings import Settings
from hermes_plugin_lsp.analysis.text import apply_edits

HERMES = "0.20.2"
MAX_FIX_ROUNDS = 10
PARSERS = {".py": ast.parse, ".yaml": yaml.safe_load, ".yml": yaml.safe_load, ".toml": tomllib.loads}


def write(root, text, *, hermes=HERMES):
    """Write the plugin into `root` and return its marks. It gets a manifest unless the text speaks of one."""
    files, marks = read_files(text) if isinstance(text, str) else text, []
    root.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        if content is not None:
            plain, found = take_marks(name, content)
            marks += found
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_bytes(plain.encode())
    if not {"plugin.yaml", "plugin.yml"} & set(files):
        _write_manifest(root, hermes)
    return marks


def _write_manifest(root, hermes):
    text = 'name: example\nversion: "1.0.0"\ndescription: An example.\n'
    if hermes and Version.parse(hermes) > Target().floor:
        text += f'requires_hermes: ">={hermes}"\n'
    (root / "plugin.yaml").write_text(text)
    analysis = report(root, hermes=hermes).analysis
    for kind, key in DECLARING_KEYS.items():
        if names := dict.fromkeys(found.name for found in analysis.registered(kind) if found.name and not found.served):
            text += f"{key}: {json.dumps(list(names))}\n"
    (root / "plugin.yaml").write_text(text)


@contextmanager
def written(text, *, hermes=HERMES):
    """The plugin's folder, named `example`, and its marks."""
    with TemporaryDirectory() as folder:
        root = Path(folder).resolve() / "example"
        yield root, write(root, text, hermes=hermes)


def report(root, files=None, *, hermes=HERMES, contract=None):
    """`hermes=None` leaves the target at its default."""
    result = checker.check(Plugin(root, files or Files()), contract, Settings(hermes_version=hermes))
    if result.failures:
        raise result.failures[0]
    return result


def fixes(result, finding):
    found = finding.fixes
    if result.failures:
        raise result.failures[0]
    return found


def check(text, *, hermes=HERMES, contract=None, only=None):
    """Every finding must be marked, and every mark found. `only` names the rules to look at. Returns the findings."""
    with written(text, hermes=hermes) as (root, marks):
        result = report(root, hermes=hermes, contract=contract)
        findings = [finding for finding in result.findings if only is None or finding.rule in only]
        assert_marked(root, findings, marks)
        for finding in findings:
            fixes(result, finding)
        return findings


def assert_marked(root, findings, marks):
    left = list(findings)
    missing = []
    for mark in marks:
        if match := next((finding for finding in left if _answers(root, finding, mark)), None):
            left.remove(match)
        else:
            missing.append(f"not found: {mark}")
    problems = missing + [f"not marked: {describe(finding)}" for finding in left]
    assert not problems, "\n".join(problems)


def describe(finding):
    span = finding.span
    place = f"{span.path.name}, line {span.first.line}, columns {span.first.column}-{span.last.column}"
    return f"{finding.rule} ({finding.severity}) at {place}, {span.text[:60]!r}: {finding.message}"


def _answers(root, finding, mark):
    """Carets cover a span's first line. `#<` alone fits any span that starts at its column."""
    span = finding.span
    end = min(span.end, span.document.line_end(span.start)) - span.document.line_start(span.start)
    return (
        (span.path, span.first, finding.rule) == (root / mark.file, (mark.line, mark.start), mark.rule)
        and (end == mark.end or mark.end == mark.start + 2 == span.document.line_span(mark.line).first.column + 2)
        and mark.severity in (None, finding.severity)
        and (mark.words or "") in finding.message
    )


def check_fix(before, after, *, title=None, safe=None, hermes=HERMES, contract=None, only=None):
    """Apply a fix of the first marked finding: its first, or the one whose title holds `title`.

    `after` has the files that change. Every fix of every marked finding must also be sound.
    """
    with written(before, hermes=hermes) as (root, marks):
        result = report(root, hermes=hermes, contract=contract)
        assert_marked(root, [finding for finding in result.findings if only is None or finding.rule in only], marks)
        finding = next(finding for finding in result.findings if _answers(root, finding, marks[0]))
        offered = fixes(result, finding)
        fix = next((fix for fix in offered if (title or "") in fix.title), None)
        assert fix, f"no such fix among {[fix.title for fix in offered]}"
        assert safe in (None, fix.safe)
        changed = {document.path: text for document, text in apply_edits(fix.edits).items()}
        expected = {root / name: take_marks(name, text)[0] for name, text in read_files(after).items() if text}
        if "plugin.yaml" not in read_files(before) and root / "plugin.yaml" not in expected:
            changed.pop(root / "plugin.yaml", None)
        for path in changed.keys() | expected.keys():
            on_disk = path.read_bytes().decode() if path.exists() else None
            assert changed.get(path, on_disk) == expected.get(path, on_disk)
        assert_fixes_sound(root, {mark.rule for mark in marks}, hermes=hermes, contract=contract)


def assert_fixes_sound(root, rules, **target):
    """After any one fix the files parse, its finding is gone and nothing new is wrong. Repeating them settles."""
    result = report(root, **target)
    for finding in result.findings:
        for fix in fixes(result, finding) if finding.rule in rules else ():
            after = report(root, applied(fix, Files()), **target).findings
            assert _count(after, finding) < _count(result.findings, finding), f"{fix.title!r} leaves its finding"
            new = [
                describe(other)
                for other in after
                if other.severity != "info" and _count(after, other) > _count(result.findings, other)
            ]
            assert not new, f"{fix.title!r} brings new findings: {new}"
    files = Files()
    for _ in range(MAX_FIX_ROUNDS + len(result.findings)):
        result = report(root, files, **target)
        fix = next((found.fixes[0] for found in result.findings if found.rule in rules and found.fixes), None)
        if fix is None:
            return
        applied(fix, files)
    raise AssertionError("the fixes do not settle")


def _count(findings, like):
    return sum((finding.rule, finding.severity) == (like.rule, like.severity) for finding in findings)


def applied(fix, files, *, parses=True):
    """Lay a fix's result over `files`, having seen that it parses."""
    for document, text in apply_edits(fix.edits).items():
        if parses and (parse := PARSERS.get(document.path.suffix)):
            parse(text)
        files.open(document.path, text)
    return files
