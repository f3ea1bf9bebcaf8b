import pytest

from hermes_plugin_lsp.analysis.files import Files
from hermes_plugin_lsp.analysis.findings import Finding, Severity
from hermes_plugin_lsp.analysis.settings import find_settings
from hermes_plugin_lsp.analysis.text import apply_edits, create
from support.walkthrough import write_plugin

OWN = "hermes-plugin-lsp.toml"
TABLE = "[tool.hermes-plugin-lsp]\n"


def settings(folder, files):
    return find_settings(write_plugin(folder, files) / "plugins/one", Files())


@pytest.mark.parametrize(
    ("files", "version"),
    [
        ({}, None),
        ({"pyproject.toml": TABLE + 'hermes-version = "0.19.0"'}, "0.19.0"),
        ({"pyproject.toml": '[tool]\n"hermes-plugin-lsp".hermes-version = "0.19"'}, "0.19"),
        ({OWN: '\ufeffhermes-version = "0.21.0"\r\n', "pyproject.toml": TABLE + 'hermes-version = "0.19.0"'}, "0.21.0"),
        ({OWN: 'hermes-version = "0.21.0"', "plugins/pyproject.toml": TABLE}, None),
        ({OWN: 'hermes-version = "0.21.0"', "plugins/pyproject.toml": "dev = ['hermes-plugin-lsp']"}, "0.21.0"),
        ({OWN: 'hermes-version = "0.21.0"', "plugins/pyproject.toml": "dev = ['hermes-plugin-lsp'"}, "0.21.0"),
    ],
)
def test_the_nearest_settings_apply(tmp_path, files, version):
    found = settings(tmp_path, files)
    assert (found.hermes_version, found.problems) == (version, ())


def test_an_unsaved_buffer_wins(tmp_path):
    (tmp_path / OWN).write_text('fail-on = "warning"')
    files = Files()
    files.open(tmp_path / OWN, 'fail-on = "error"')
    assert find_settings(tmp_path, files).fail_on is Severity.ERROR


@pytest.mark.parametrize(
    ("text", "marked", "said"),
    [
        ("# fail_on = 1\nfail_on = 'error'", "fail_on", "Did you mean 'fail-on'?"),
        ("python = '/bin/sh'", "python", "Choose from: hermes-version, fail-on"),
        ("fail-on = 'warnings'", "warnings", "Did you mean 'warning'?"),
        ("fail-on = ['error']", "[", "is not a level to fail on"),
        ("hermes-version = 0.20", "hermes-version", "a version in quotes"),
        ("exclude = 'vendor'", "exclude", "a list of .gitignore patterns"),
        ("exclude = ['!']", "exclude", "a list of .gitignore patterns"),
        ("severity = 'error'", "severity", "a table of rules"),
        ("severity = { undeclared-hok = 'error' }", "undeclared-hok", "Did you mean 'undeclared-hook'?"),
        ("severity.undeclared-hook = 'eror'", "eror", "Did you mean 'error'?"),
        ("fail-on = error\nx = 1", "fail-on = error", "not valid TOML"),
        ("exclude = [", "exclude = [", "not valid TOML"),
    ],
)
def test_a_mistake_is_marked_and_explained(tmp_path, text, marked, said):
    (problem,) = settings(tmp_path, {"pyproject.toml": f"[other]\nfail_on = 1\nexclude = 1\n{TABLE}{text}\n"}).problems
    assert problem.span.text == marked
    assert problem.span.first.line >= 4
    assert said in problem.message


def test_a_misspelling_has_a_fix(tmp_path):
    (problem,) = settings(tmp_path, {OWN: "excludes = []"}).problems
    assert list(apply_edits(problem.fixes[0].edits).values()) == ["exclude = []"]


def test_findings_in_excluded_files_are_dropped(tmp_path):
    found = settings(tmp_path, {OWN: "exclude = ['*_pb2.py', '!kept_pb2.py']"})
    root = tmp_path / "plugins/one"
    findings = [
        Finding("a", Severity.ERROR, name, create(root / name, "").span) for name in ("a_pb2.py", "kept_pb2.py")
    ]
    assert found.apply(findings, root) == findings[1:]
