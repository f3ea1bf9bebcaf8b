import json
import subprocess

import pytest

from hermes_plugin_lsp.analysis.manifest import edits, read_manifest
from hermes_plugin_lsp.analysis.text import apply_edits
from support.plugins import assert_fixes_sound, check, check_fix, report, write
from support.programs import hermes_python
from support.walkthrough import GHOST_MANIFEST, HELLO_WORLD, MORNING_CHECK, write_plugin

MANIFEST = '--- plugin.yaml\nname: dice\nversion: "1"\ndescription: Rolls dice.\n'
CODE = """--- __init__.py
import os

SCHEMA = {"description": "Roll.", "parameters": {"type": "object", "properties": {}}}

def run(*args, **kwargs):
    return None if kwargs else "4"

"""
DRIFT = {f"{fault}-{kind}" for fault in ("undeclared", "unregistered", "unknown") for kind in ("tool", "hook")}


def test_conditional_name_needs_declaring_once_and_is_never_unregistered():
    check(
        f"""{MANIFEST}provides_tools: [roll]
{CODE}def register(ctx):
    if os.environ.get("DICE"):
        ctx.register_tool("roll", "dice", SCHEMA, run)
        ctx.register_hook("post_llm_call", run)
        #                 ^^^^^^^^^^^^^^^ undeclared-hook: it works
        ctx.register_hook("post_llm_call", print)
""",
        only=DRIFT,
    )


@pytest.mark.parametrize(
    ("declarations", "code"),
    [
        ("provides_tools: [roll]", "def register(ctx):\n    __import__(os.environ['X']).go(ctx)"),
        ("provides_tools: [roll]", "def register(ctx):\n    ctx.register_tool("),
        ("provides_tools: [roll]", "def register(ctx):\n    raise RuntimeError"),
        ("provides_tools: [roll]", "async def register(ctx): ..."),
        ("provides_tools: [roll]", "def setup(ctx): ..."),
        ("provides_hooks: [", "def register(ctx):\n    ctx.register_hook('post_llm_call', run)"),
        ("hooks: [post_llm_call]", "def register(ctx):\n    ctx.register_hook('post_llm_call', run)"),
    ],
)
def test_no_drift_where_another_fault_explains_it(declarations, code):
    check(f"{MANIFEST}{declarations}\n{CODE}{code}", only=DRIFT)


def test_provider_serves_its_own_tools_and_methods():
    check(
        f"""{MANIFEST}provides_tools: [recall, ghost]
#                        ^^^^^ unregistered-tool
provides_hooks: [on_session_end, on_memory_write]
#                                ^^^^^^^^^^^^^^^ unknown-hook (info)
--- __init__.py
from agent.memory_provider import MemoryProvider

class Notes(MemoryProvider):
    def get_tool_schemas(self):
        return [dict(name="recall"), dict(name="forget")]

def register(ctx):
    ctx.register_memory_provider(Notes())
""",
        only=DRIFT,
    )


def test_one_fix_declares_every_missing_name(tmp_path):
    first, second = report(write_plugin(tmp_path, HELLO_WORLD)).findings
    assert [fix.title for fix in first.fixes] == [
        "Declare all 2 missing names",
        "Declare 'hello_world' in provides_tools",
    ]
    assert second.fixes[0].safe
    assert_fixes_sound(tmp_path, {first.rule, second.rule})
    apply(first.fixes[0])
    assert report(tmp_path).findings == []


def test_near_miss_is_corrected_in_the_manifest():
    code = f"""{CODE}def register(ctx):
    ctx.register_tool("roll_die", "dice", SCHEMA, lambda args, **kwargs: "4")
    #                 ^^^^^^^^^^ undeclared-tool
"""
    before = (
        f"{MANIFEST}provides_tools: ['rol_die']  # all\n#                ^^^^^^^^^ unregistered-tool: 'roll_die'?\n"
    )
    check_fix(before + code, f"{MANIFEST}provides_tools: ['roll_die']  # all\n", safe=False)


def test_misspelled_hook_is_corrected_on_the_side_that_is_wrong():
    code = '--- __init__.py\ndef register(ctx):\n    ctx.register_hook("{}", print)\n'
    manifest = MANIFEST + "provides_hooks: [{}]\n"
    check_fix(
        manifest.format("post_llm_call")
        + "#                ^^^^^^^^^^^^^ unregistered-hook\n"
        + code.format("post_llm_cal")
        + "#                     ^^^^^^^^^^^^^^ unknown-hook (error)",
        code.format("post_llm_call"),
    )
    check_fix(
        manifest.format("post_llm_cal")
        + "#                ^^^^^^^^^^^^ unknown-hook (warning)\n"
        + code.format("post_llm_call")
        + "#                     ^^^^^^^^^^^^^^^ undeclared-hook",
        manifest.format("post_llm_call"),
    )


@pytest.mark.parametrize(
    ("name", "hermes", "severity", "ending"),
    [
        ("after_tool_call", "0.20.2", "error", "Did you mean 'post_tool_call'?"),
        ("pre_user_message", "0.20.2", "error", "will never run"),
        ("agent:start", "0.20.2", "error", "HOOK.yaml"),
        ("on_tomorrow", "9.0.0", "warning", "will never run"),
        ("post_compaction", None, "warning", "on Hermes 0.20.2"),
        ("on_stream_end", None, "info", "which the manifest admits"),
    ],
)
def test_unknown_hook_follows_the_target(tmp_path, name, hermes, severity, ending):
    write(tmp_path, f"def register(ctx):\n    ctx.register_hook('{name}', print)", hermes=hermes)
    [finding] = report(tmp_path, hermes=hermes).findings
    assert (finding.rule, finding.severity) == ("unknown-hook", severity)
    assert finding.message.endswith(ending)


def test_hook_that_asks_hermes_first_is_left_alone():
    check("""
        from hermes_cli.plugins import VALID_HOOKS

        def register(ctx):
            if "post_compaction" in VALID_HOOKS:
                ctx.register_hook("post_compaction", print)
    """)


def test_only_asking_hermes_excuses_an_unknown_hook():
    check(f"""{MANIFEST}--- __init__.py
try:
    from hermes_cli.plugins import VALID_HOOKS
except ImportError:
    VALID_HOOKS = None

def register(ctx):
    if VALID_HOOKS is None or "on_tomorrow" in VALID_HOOKS:
        ctx.register_hook("on_tomorrow", print)
""")
    check("""
        def register(ctx):
            try:
                ctx.register_hook("on_tomorrow", print)
                #                 ^^^^^^^^^^^^^ unknown-hook
            except Exception:
                pass
    """)


GHOST = {**MORNING_CHECK, "plugin.yaml": GHOST_MANIFEST}
SCHEMA = '{"name": "ghost_tool", "description": "Boo.", "parameters": {"type": "object", "properties": {}}}'
HELLO = {**HELLO_WORLD, "plugin.yaml": HELLO_WORLD["plugin.yaml"] + "provides_tools: [hello_world, ghost_tool]\n"}
HELLO["plugin.yaml"] += "provides_hooks: [post_tool_call]\n"
LAYOUTS = {
    "new code in each module": (GHOST, " with a new schema and handler", {"plugin.py", "schemas.py", "tools.py"}),
    "existing code": (
        {
            **GHOST,
            "schemas.py": f"{GHOST['schemas.py']}BOO = {SCHEMA}\n",
            "lib/more.py": "async def _handle_ghost_tool(args):\n    return 'boo'\n",
        },
        "",
        {"plugin.py", "lib/more.py"},
    ),
    "imported modules, tabs and CRLF": (
        {
            **GHOST,
            "plugin.py": "from . import schemas, tools as t\r\n\r\ndef register(api):\r\n\tapi.register_tool(\r\n"
            "\t\t'morning_ping', 'morning', schemas.MORNING_PING, t.morning_ping)\r\n\treturn None",
            "tools.py": GHOST["tools.py"] + "def ghost_tool(volume, pitch):\n    return 1\n",
        },
        " with a new schema and handler",
        {"plugin.py", "schemas.py", "tools.py"},
    ),
    "one file": (HELLO, " with a new schema and handler", {"__init__.py"}),
    "schema inside register": (
        {**HELLO, "__init__.py": f"{HELLO['__init__.py']}    boo = {SCHEMA}\n"},
        " with a new handler",
        {"__init__.py"},
    ),
}
LOAD = """
import json
from hermes_cli.plugins import discover_plugins
from tools.registry import registry
discover_plugins()
print(json.dumps(registry.dispatch("ghost_tool", {}, task_id="t")))
"""


def apply(fix):
    for document, text in apply_edits(fix.edits).items():
        document.path.write_bytes(text.encode())


def add_registration(root, files):
    [finding] = report(write_plugin(root, files)).findings
    fix = next(fix for fix in finding.fixes if fix.title.startswith("Register"))
    apply(fix)
    return fix


@pytest.mark.parametrize(("files", "title", "changed"), LAYOUTS.values(), ids=list(LAYOUTS))
def test_registration_is_written_in_the_plugins_own_layout(tmp_path, files, title, changed):
    fix = add_registration(tmp_path, files)
    assert fix.title == f"Register 'ghost_tool'{title}"
    assert {edit.span.path.relative_to(tmp_path).as_posix() for edit in fix.edits} == changed
    assert report(tmp_path).findings == []


@pytest.mark.parametrize("layout", ["new code in each module", "existing code", "one file"])
def test_written_tool_answers_in_real_hermes(tmp_path, layout):
    add_registration(tmp_path / "plugins/ghost", LAYOUTS[layout][0])
    (tmp_path / "config.yaml").write_text("plugins:\n  enabled: [morning-check, hello-world]\n")
    home = {"HOME": str(tmp_path), "HERMES_HOME": str(tmp_path)}
    done = subprocess.run([hermes_python(), "-I", "-c", LOAD], env=home, capture_output=True, text=True, check=True)
    assert json.loads(done.stdout) in ("boo", '{"error": "ghost_tool is not implemented yet"}')


@pytest.mark.parametrize("fired", ['"roll_made"', "EVENT"])
def test_hook_that_the_plugin_fires_itself_does_run(fired):
    check(
        f"""{MANIFEST}provides_hooks: [roll_made, roll_lost]
{CODE}EVENT = "roll_made"

def announce():
    from hermes_cli.plugins import invoke_hook
    invoke_hook({fired}, value=4)

def register(ctx):
    ctx.register_hook("roll_made", run)
    #                 ^^^^^^^^^^^ unknown-hook (warning): which works
    ctx.register_hook("roll_lost", run)
    #                 ^^^^^^^^^^^ unknown-hook (error): will never run
""",
        only=DRIFT,
    )


def test_fixes_for_many_names_do_not_each_read_the_manifest(tmp_path, monkeypatch):
    ghosts = "".join(f"  - ghost_{number}\n" for number in range(30))
    loop = 'def register(ctx):\n    for n in range(30):\n        ctx.register_tool(f"real_{n}", "dice", SCHEMA, run)\n'
    write(tmp_path, f"{MANIFEST}provides_tools:\n{ghosts}{CODE}{loop}")
    readings = []
    monkeypatch.setattr(edits, "read_manifest", lambda document: readings.append(1) or read_manifest(document))
    assert [len(found.fixes) for found in report(tmp_path).findings if found.rule in DRIFT] == [2] * 60
    assert len(readings) <= 1
