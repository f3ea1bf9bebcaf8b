"""An evaluation is taken over from edit to edit only where a fresh one would be the same."""

import random

import pytest

from hermes_plugin_lsp.analysis.checker import check
from hermes_plugin_lsp.analysis.files import Files
from hermes_plugin_lsp.analysis.plugin import Plugin
from support.plugins import write

PLUGIN = """
--- plugin.yaml
name: example
provides_tools: [first, second, ghost]
--- __init__.py
from . import tools
from .tools import TABLE

def register(ctx):
    def start(**kwargs):
        value = 1
        return value
    for name, handler in TABLE + tools.more():
        ctx.register_tool(name, "t", {"description": "x", "parameters": {"type": "object"}}, handler)
    ctx.register_hook("on_session_start", start)
--- tools.py
import json

def first(args, **kwargs):
    text = args.get("text")
    if text:
        text = helper(text)
    return json.dumps(text)

def helper(text):
    text = text.strip()
    return text

def more():
    rows = []
    return rows

class Second:
    def run(self, args, **kwargs):
        result = "done"
        return result

TABLE = [("first", first), ("second", Second().run)]
"""
LINES = ["x = 1", "return {}", "return", 'rows.append(("third", first))', 'ctx.register_hook("pre_llm_call", start)',
         "ctx.config", "ctx = None", "call(", 'x = """', "if x:", "yield", "def more(): return []", "TABLE.clear()",
         "global TABLE", "helper(ctx)", "from . import missing", "class Second: pass", "@first"]  # fmt: skip


def outcome(report):
    assert not report.failures
    evaluation = report.analysis.evaluation
    return (
        [(found.rule, found.message, found.span.path, found.span[1:]) for found in report.findings],
        [(found.name, found.conditional, found.name_site.span[1:]) for found in evaluation.registrations],
        (evaluation.complete, evaluation.broken),
    )


@pytest.mark.parametrize("seed", range(4))
def test_taking_an_evaluation_over_changes_no_answer(seed, tmp_path):
    write(tmp_path, PLUGIN)
    chance, files, previous, taken_over = random.Random(seed), Files(), None, 0
    for _ in range(250):
        path = tmp_path / chance.choice(["__init__.py", "tools.py", "tools.py"])
        lines = (files.document(path).text if chance.random() < 0.6 else path.read_text()).split("\n")
        at = chance.randrange(len(lines))
        indent = len(lines[at]) - len(lines[at].lstrip()) if chance.random() < 0.9 else chance.choice([0, 4, 8])
        lines[at : at + chance.choice([0, 0, 1])] = [" " * indent + chance.choice(LINES)]
        files.open(path, "\n".join(lines))
        files.refresh()
        report = check(Plugin(tmp_path, files), previous=previous)
        taken_over += previous is not None and report.analysis.evaluator is previous.evaluator
        previous = report.analysis
        assert outcome(report) == outcome(check(Plugin(tmp_path, files.snapshot())))
    assert taken_over > 10


@pytest.mark.parametrize(
    ("typed", "is_taken_over"),
    [('    "Adds them."', True), ('"Adds them."', False), ('    "Calls register_tool."', False), ("    return", False)],
)
def test_a_docstring_is_no_part_of_an_evaluation(typed, is_taken_over, tmp_path):
    text = 'def register(ctx):\n    "Adds."\n    ctx.register_hook("pre_llm_call", print)\n'
    write(tmp_path, text)
    files = Files()
    before = check(Plugin(tmp_path, files)).analysis
    files.open(tmp_path / "__init__.py", text.replace('    "Adds."', typed))
    report = check(Plugin(tmp_path, files), previous=before)
    assert (report.analysis.evaluator is before.evaluator) == is_taken_over
    assert outcome(report) == outcome(check(Plugin(tmp_path, files.snapshot())))


def test_an_edit_is_noticed_in_what_a_function_calls_that_was_not_run(tmp_path):
    text = (
        "T = []\nasync def start(): fill()\ndef fill():\n    pass\n"
        "def register(ctx):\n    start()\n    for name in T: ctx.register_hook(name, print)\n"
    )
    write(tmp_path, text)
    files = Files()
    report = check(Plugin(tmp_path, files))
    for typed, is_complete in [("x = 1", True), ("T.append('pre_llm_call')", False)]:
        files.open(tmp_path / "__init__.py", text.replace("pass", typed))
        report = check(Plugin(tmp_path, files), previous=report.analysis)
        assert report.analysis.evaluation.complete == is_complete


def test_a_nested_function_is_replaced_with_its_body(tmp_path):
    text = "def register(ctx): ...\ndef outer():\n    x = 1\n    def inner():\n        return 1\n    return x\n"
    write(tmp_path, text)
    files = Files()
    before = check(Plugin(tmp_path, files))
    files.open(tmp_path / "__init__.py", text.replace("inner():\n        return 1", "other():\n        return 2"))
    after = check(Plugin(tmp_path, files), previous=before.analysis)
    assert outcome(after) == outcome(check(Plugin(tmp_path, files.snapshot())))


def test_a_new_file_is_noticed(tmp_path):
    write(tmp_path, "from .extra import register\n")
    files = Files()
    before = check(Plugin(tmp_path, files))
    (tmp_path / "extra.py").write_text("def register(ctx): ctx.register_hook('pre_llm_call', print)\n")
    files.refresh()
    after = check(Plugin(tmp_path, files), previous=before.analysis)
    assert [found.name for found in after.analysis.evaluation.registrations] == ["pre_llm_call"]
