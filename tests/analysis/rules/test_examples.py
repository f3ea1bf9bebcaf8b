import re

import pytest

from hermes_plugin_lsp.analysis.rules import FAMILIES, RULES, Rule
from hermes_plugin_lsp.analysis.rules.examples import read_files, take_marks
from hermes_plugin_lsp.analysis.suppressions import suppression_fix
from support.plugins import applied, assert_fixes_sound, assert_marked, check_fix, describe, report, written

EXAMPLES = [
    pytest.param(rule, example, id=f"{rule.name}-{number}")
    for rule in RULES.values()
    if not rule.needs_run
    for number, example in enumerate(rule.examples, 1)
]
NEED_MORE_THAN_TEXT = {"unreadable-file", "missing-hermes-import"}


@pytest.mark.parametrize(("rule", "example"), EXAMPLES)
def test_faulty_plugin_gives_the_marked_findings_and_sound_fixes(rule, example):
    with written(example.faulty, hermes=example.hermes) as (root, marks):
        assert rule.name in {mark.rule for mark in marks}
        assert_marked(root, report(root, hermes=example.hermes).findings, marks)
        assert_fixes_sound(root, {rule.name}, hermes=example.hermes)
    if example.fixed:
        check_fix(example.faulty, example.correct, hermes=example.hermes)


@pytest.mark.parametrize(("rule", "example"), EXAMPLES)
def test_correct_twin_is_clean(rule, example):
    unmarked = {name: text and take_marks(name, text)[0] for name, text in read_files(example.faulty).items()}
    with written(unmarked | read_files(example.correct), hermes=example.hermes) as (root, _):
        findings = report(root, hermes=example.hermes).findings
        assert [describe(found) for found in findings if found.severity != "info" or found.rule == rule.name] == []


@pytest.mark.parametrize(("rule", "example"), EXAMPLES)
def test_findings_are_the_same_with_windows_line_endings_and_a_bom(rule, example):
    with written(example.faulty, hermes=example.hermes) as (root, marks):
        for path in [*root.rglob("*.py"), *root.rglob("*.y*ml")]:
            path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
        result = report(root, hermes=example.hermes)
        assert_marked(root, result.findings, marks)
        edits = [edit for finding in result.findings for fix in finding.fixes for edit in fix.edits]
        assert [edit.text for edit in edits if edit.span.document.text and re.search("(?<!\r)\n", edit.text)] == []


@pytest.mark.parametrize(("rule", "example"), EXAMPLES)
def test_a_comment_silences_the_finding(rule, example):
    with written(example.faulty, hermes=example.hermes) as (root, _):
        result = report(root, hermes=example.hermes)
        files = result.analysis.plugin.files
        before = [finding for finding in result.findings if finding.rule == rule.name]
        fix = suppression_fix(before[0], files)
        if fix is None:
            assert before[0].span.path.suffix != ".py"
            return
        after = report(root, applied(fix, files, parses=False), hermes=example.hermes).findings
        assert sum(finding.rule == rule.name for finding in after) < len(before)


@pytest.mark.parametrize("rule", RULES.values(), ids=list(RULES))
def test_rule_is_named_and_explained(rule):
    assert re.fullmatch(r"[a-z]+(-[a-z0-9]+)+", rule.name)
    assert rule.__doc__
    assert rule.examples or type(rule).check is Rule.check or rule.name in NEED_MORE_THAN_TEXT


def test_no_two_rules_share_a_name():
    assert sorted(RULES) == sorted(rule.name for family in FAMILIES.values() for rule in family)
