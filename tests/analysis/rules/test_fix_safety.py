"""Where the usual fix would break other code, it is unsafe, different or not offered."""

import pytest

from hermes_plugin_lsp.analysis.rules.samples import memory_provider
from hermes_plugin_lsp.analysis.text import apply_edits
from support.plugins import assert_fixes_sound, report, written

MANIFEST = '--- plugin.yaml\nname: x\nversion: "1"\ndescription: X.\n'
NOTHING = "--- __init__.py\ndef register(ctx): ...\n"
HOOK = 'def register(ctx):\n    ctx.register_hook("pre_llm_call", run)\n'
MCP_SHAPED = """\
SCHEMA = {"description": "Do.", "inputSchema": {"type": "object", "properties": {"a": {}}}}
def register(ctx):
    ctx.register_tool("do", "demo", SCHEMA, lambda args, **kwargs: "")
"""


def offered(text, rule):
    """Each fix of the rule's one finding, with the text that it leaves."""
    with written(text) as (root, _):
        (finding,) = [each for each in report(root).findings if each.rule == rule]
        assert_fixes_sound(root, {rule})
        return [(fix, "".join(apply_edits(fix.edits).values())) for fix in finding.fixes]


@pytest.mark.parametrize(
    ("rule", "text", "other_use"),
    [
        ("misplaced-parameters", MCP_SHAPED, "--- server.py\nfrom mcp import Tool\n"),
        (
            "bare-sibling-import",
            "from . import a\ndef register(ctx): ...\n--- b.py\nX = 1\n--- a.py\nimport b\n",
            "if __name__ == '__main__':\n    print(b.X)\n",
        ),
    ],
)
def test_another_use_makes_a_fix_unsafe(rule, text, other_use):
    assert [fix.safe for fix, _ in offered(text, rule)] == [True]
    assert [fix.safe for fix, _ in offered(text + other_use, rule)] == [False]


@pytest.mark.parametrize(
    ("rule", "text", "other_use"),
    [
        ("async-register", "async def register(ctx): ...\n", "async def test(ctx):\n    await register(ctx)\n"),
        ("unknown-callback-parameter", f"def run(prompt, **k): return prompt\n{HOOK}", "def a(): run(prompt='a')\n"),
        (
            "async-callback",
            f"async def run(args=None, **kwargs): return ''\n{HOOK}",
            '    ctx.register_tool("do", "demo", {"description": "Do."}, run, is_async=True)\n',
        ),
    ],
)
def test_another_use_takes_a_fix_away(rule, text, other_use):
    assert len(offered(text + other_use, rule)) == len(offered(text, rule)) - 1


@pytest.mark.parametrize(
    ("rule", "text", "kept"),
    [
        (
            "async-handler-not-flagged",
            "WAITS = False\nasync def run(args, **kwargs): return ''\ndef register(ctx):\n"
            '    ctx.register_tool("do", "demo", {"description": "Do."}, run, is_async=WAITS)\n',
            "WAITS = False",
        ),
        (
            "string-skill-path",
            "import os\ndef register(ctx):\n    ctx.register_skill('a', os.path.join(os.getcwd(), 'a'))\n"
            "    from pathlib import Path\n",
            "pathlib.Path(os",
        ),
        (
            "incompatible-override",
            "def safely(method):\n    return lambda self, *a, **k: method(self, *a, **k)\n"
            + memory_provider("@safely\ndef sync_turn(self, user, assistant): pass"),
            "user, assistant, **kwargs",
        ),
        (
            "wrapped-config-schema",
            f"{MANIFEST}config_schema:\n  properties: # Why.\n    # How.\n    a: {{type: str}}\n{NOTHING}",
            "config_schema:\n  # Why.\n  # How.\n  a: {type: str}\n",
        ),
        (
            "misplaced-declarations",
            f"{MANIFEST}hooks: {{pre_llm_call: a, on_session_end: b}}\n--- __init__.py\ndef run(**k): ...\n{HOOK}",
            "provides_hooks:",
        ),
        (
            "malformed-declarations",
            f"{MANIFEST}provides_hooks:\n  -pre_llm_call\n--- __init__.py\ndef run(**kwargs): ...\n{HOOK}",
            "[pre_llm_call]",
        ),
    ],
)
def test_what_a_fix_leaves(rule, text, kept):
    ((_, after),) = offered(text, rule)
    assert kept in after


@pytest.mark.parametrize(("annotation", "safe"), [("dict", True), ("str", False)])
def test_kwargs_is_unsafe_where_the_handler_would_run_on_the_wrong_value(annotation, safe):
    text = (
        f"def run(command: {annotation}): return ''\ndef register(ctx):\n"
        '    ctx.register_tool("do", "demo", {"description": "Do."}, run)\n'
    )
    assert [fix.safe for fix, _ in offered(text, "handler-without-kwargs")] == [safe]
