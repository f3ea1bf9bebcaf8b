import ast

import pytest

from hermes_plugin_lsp.analysis import checker
from hermes_plugin_lsp.analysis.contract import Version
from hermes_plugin_lsp.analysis.evaluator import Evaluator
from hermes_plugin_lsp.analysis.files import Files
from hermes_plugin_lsp.analysis.findings import Severity
from hermes_plugin_lsp.analysis.manifest import edits
from hermes_plugin_lsp.analysis.plugin import Plugin
from hermes_plugin_lsp.analysis.rules import RULES
from hermes_plugin_lsp.analysis.settings import Settings
from hermes_plugin_lsp.analysis.suppressions import suppression_fix
from support.plugins import applied, check, report, write
from support.walkthrough import HELLO_WORLD, write_plugin

MANIFEST = '--- plugin.yaml\nname: x\nversion: "1"\ndescription: X.\n'


@pytest.fixture
def plugin(tmp_path):
    return Plugin(write_plugin(tmp_path, HELLO_WORLD), Files())


def rules(result):
    return [finding.rule for finding in result.findings]


def fail(*_):
    raise ZeroDivisionError("a bug")


def test_bug_in_a_rule_costs_only_its_findings(plugin, monkeypatch):
    monkeypatch.setattr(RULES["undeclared-tool"], "check", fail)
    result = checker.check(plugin)
    assert rules(result) == ["undeclared-hook", "internal-error"]
    assert result.findings[1].message.startswith("'undeclared-tool' failed (ZeroDivisionError: a bug")


def test_bug_in_the_evaluator_claims_nothing_absent(tmp_path, monkeypatch):
    write(tmp_path, f"def register(ctx): ...\n{MANIFEST}provides_tools: [ghost]\nkind: toolbox")
    monkeypatch.setattr(Evaluator, "run", fail)
    assert rules(checker.check(Plugin(tmp_path, Files()))) == ["internal-error", "unknown-kind"]


def test_bug_in_a_fix_keeps_the_finding(plugin, monkeypatch, caplog):
    monkeypatch.setattr(edits, "declare", fail)
    result = checker.check(plugin)
    assert result.findings[0].fixes == ()
    assert isinstance(result.failures[0], ZeroDivisionError)
    assert "undeclared-tool" in caplog.text


def test_settings_choose_severities_and_the_target(plugin):
    settings = Settings(hermes_version="0.19", severity={"undeclared-tool": Severity.ERROR, "undeclared-hook": None})
    result = checker.check(plugin, settings=settings, installed=Version(0, 22))
    assert [(finding.rule, finding.severity) for finding in result.findings] == [("undeclared-tool", "error")]
    assert result.analysis.target.version == Version(0, 19)
    assert checker.check(plugin, installed=Version(0, 22)).analysis.target.version == Version(0, 22)


def test_rules_run_again_on_a_changed_evaluation_and_repeat_nothing(plugin):
    first = checker.check(plugin)
    del first.analysis.evaluation.registrations[0]
    assert rules(checker.run_rules(first.analysis, extra=first.findings[1:])) == ["undeclared-hook"]


def test_comments_silence_only_the_rules_and_lines_that_they_name():
    check("""
        --- plugin.yaml
        name: x
        version: "1"
        description: X.
        provides_tools:
          - one  # hermes-plugin-lsp: ignore[unknown-hook, unregistered-tool]
          - two
        #   ^^^ unregistered-tool
          # hermes-plugin-lsp: ignore[unregistered-tool]
          # It comes with the next release.
          - three
        --- __init__.py
        def log(**kwargs): ...

        def register(ctx):
            ctx.register_hook(  # hermes-plugin-lsp: ignore[undeclared-hook]
                "pre_tool_call", log
            )
            ctx.register_hook("post_tool_call", log)  # hermes-plugin-lsp: ignore[undeclared-tool]
            #                 ^^^^^^^^^^^^^^^^ undeclared-hook
            ctx.register_hook("post_llm_call", log); print("# hermes-plugin-lsp: ignore[undeclared-hook]")
            #                 ^^^^^^^^^^^^^^^ undeclared-hook
    """)


@pytest.mark.parametrize(
    "statement",
    [
        'ctx.register_hook("post_llm_call", print)  # noqa',
        'ctx.register_hook("post_llm_call", \\\n        print)',
        'ctx.register_hook("post_llm_call", lambda **kwargs: print("""a\nb"""))',
        'ctx.register_hook("post_llm_call", print)  # hermes-plugin-lsp: ignore[unknown-hook]',
    ],
)
def test_written_comment_silences_and_changes_no_code(tmp_path, statement):
    write(tmp_path, f"def register(ctx):\n    {statement}\n{MANIFEST}")
    files, path = Files(), tmp_path / "__init__.py"
    [finding] = report(tmp_path, files).findings
    applied(suppression_fix(finding, files), files)
    assert report(tmp_path, files).findings == []
    assert ast.dump(ast.parse(files.document(path).text)) == ast.dump(ast.parse(path.read_text()))
