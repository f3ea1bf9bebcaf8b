"""What is remembered about callbacks gives the answers of a fresh analysis, whichever body is edited."""

import random

import pytest

from hermes_plugin_lsp.analysis.checker import check
from hermes_plugin_lsp.analysis.files import Files
from hermes_plugin_lsp.analysis.plugin import Plugin
from hermes_plugin_lsp.analysis.rules.tools.tool import tools
from support.plugins import write

ENTRY = """\
from . import work

SCHEMA = {"description": "Do it.", "parameters": {"type": "object", "properties": {"text": {"type": "string"}}}}

def register(ctx):
    ctx.register_tool("first", "demo", SCHEMA, work.first)
    ctx.register_tool("second", "demo", SCHEMA, work.second)
    ctx.register_tool("third", "demo", SCHEMA, lambda args, **kwargs: work.helper(args))
    ctx.register_hook("pre_tool_call", work.guard)
    ctx.register_command("broken")
"""
HEADERS = ["def first(args, **kwargs)", "def second(args, text=None, **kwargs)", "def guard(**args)",
           "def helper(args)", "def narrow(args)", "async def later(args)"]  # fmt: skip
STATEMENTS = ["pass", 'return ""', "return {}", 'return {"block": True}', "return helper(args)", "return later(args)",
              "return narrow(args, **kwargs)", 'print(args["txt"])', 'print(args["text"], text)', 'args["txt"] = 1',
              'print(kwargs.get("text"))', "narrow(args)", "return first(args)"]  # fmt: skip


def module(bodies):
    return "".join(
        f"{header}:\n    {one}\n    {two}\n    return ''\n\n"
        for header, (one, two) in zip(HEADERS, bodies, strict=True)
    )


def answers(report):
    assert not report.failures
    return [(found.rule, found.severity, found.message, found.span.path, found.span[1:]) for found in report.findings]


@pytest.mark.parametrize("seed", range(3))
def test_edits_to_handlers_and_their_helpers_are_all_noticed(seed, tmp_path):
    bodies = [["pass", "pass"] for _ in HEADERS]
    write(tmp_path, {"__init__.py": ENTRY, "work.py": module(bodies)})
    chance, files = random.Random(seed), Files()
    first = previous = check(Plugin(tmp_path, files)).analysis
    for _ in range(150):
        chance.choice(bodies)[chance.randrange(2)] = chance.choice(STATEMENTS)
        files.open(tmp_path / "work.py", module(bodies))
        report = check(Plugin(tmp_path, files), previous=previous)
        previous = report.analysis
        assert answers(report) == answers(check(Plugin(tmp_path, files.snapshot())))
    assert previous.evaluation is first.evaluation


def test_only_the_tools_that_an_edit_touches_are_read_again(tmp_path):
    bodies = [["pass", "pass"] for _ in HEADERS]
    write(tmp_path, {"__init__.py": ENTRY, "work.py": module(bodies)})
    files = Files()
    before = check(Plugin(tmp_path, files)).analysis
    known = [tool.results for tool in tools(before)]
    bodies[3][1] = "return {}"
    files.open(tmp_path / "work.py", module(bodies))
    after = check(Plugin(tmp_path, files), previous=before).analysis
    assert [tool.results is old for tool, old in zip(tools(after), known, strict=True)] == [True, True, False]
