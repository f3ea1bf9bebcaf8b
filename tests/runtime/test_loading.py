"""Each kind of plugin, and each way of failing to load, on real Hermes and on the stand-in."""

import pytest

from hermes_plugin_lsp.analysis.rules import runtime
from hermes_plugin_lsp.analysis.rules.examples import read_files
from hermes_plugin_lsp.runtime.run import ToolCall
from support.hermes import analyse, bundled_states, examine, real_hermes, state

MEMORY = """
    from agent.memory_provider import MemoryProvider

    class Notes(MemoryProvider):
        name = "notes"
        def is_available(self): return True
        def initialize(self, session_id, **kwargs): pass
        def get_tool_schemas(self): return [{"name": "recall", "description": "Do.", "parameters": {"type": "object"}}]
        def handle_tool_call(self, tool_name, args, **kwargs): return '{"notes": []}'
"""


def errors(verdict):
    return [finding.rule for finding in verdict.report.findings if finding.severity == "error"]


@pytest.mark.parametrize("rule", [rule for rule in runtime.RULES if rule.examples], ids=lambda rule: rule.name)
def test_the_examples_of_the_rules(rule, impatient, stand_in):
    for example in rule.examples:
        (impatient if rule.name == "load-hang" else stand_in).run(example.faulty)
        assert stand_in.run(example.correct).status == "passed"


def test_a_sound_plugin_passes_with_its_counts(host):
    verdict = host.run("""
        def register(ctx):
            print("noise" * 50_000)
            schema = {"name": "ping", "description": "Ping.", "parameters": {"type": "object", "properties": {}}}
            ctx.register_tool("ping", "example", schema, lambda args, **kwargs: "{}")
            ctx.register_hook("post_tool_call", lambda **kwargs: None)
            ctx.register_hook("post_tool_call", lambda **kwargs: None)
    """)
    assert (verdict.status, verdict.tools, verdict.hooks, verdict.report.findings) == ("passed", 1, 2, [])
    assert "Hermes 0.19.0" in verdict.summary
    assert verdict.isolation in verdict.summary


def test_a_failure_lands_on_the_plugins_own_frame_with_its_callers(host):
    verdict = host.run("""
        from .設定 import limits

        def register(ctx):
            limits()
        --- 設定.py
        import json

        def limits():
            return json.loads("{")  # not JSON
        #   ^^^^^^^^^^^^^^^^^^^^^^ load-failure
    """)
    [finding] = verdict.report.findings
    assert "JSONDecodeError: Expecting property name" in finding.message
    assert [(related.span.text, related.message) for related in finding.related] == [
        ("limits()", "called from register()")
    ]
    assert verdict.status == "failed"


@pytest.mark.parametrize(
    ("text", "rule"),
    [
        ("def register(ctx):\n    ctx.register_slash_command('x', print)\n", "unknown-ctx-member"),
        ("def register(ctx):\n    ctx.register_tool(\n        name='x')\n", "wrong-ctx-arguments"),
        ("def register(ctx):\n    ctx.get_config('x')\n", "too-new-ctx-member"),
        ("def register():\n    pass\n", "uncallable-register"),
        ("async def register(ctx):\n    pass\n", "async-register"),
        ("def register(ctx:\n    pass\n", "python-syntax-error"),
        ("x = 1\n", "missing-register"),
        ("--- other.py\nx = 1\n", "missing-init"),
        ("import helper\ndef register(ctx): pass\n--- helper.py\nx = 1\n", "bare-sibling-import"),
        ("from .helper import x\ndef register(ctx): pass\n", "unresolved-import"),
        ("def register(ctx): pass\n--- plugin.yaml\nname: [\n", "invalid-manifest"),
        (
            f"    from .notes import *\n    --- plugin.yaml\n    kind: exclusive\n    --- notes.py{MEMORY}",
            "missing-provider-marker",
        ),
        ("# No MemoryProvider here.\ndef register(ctx): ctx.register_command('x', str)\n", "accidental-kind"),
    ],
)
def test_a_fault_that_was_found_without_running_is_reported_once(host, text, rule):
    verdict = host.run(text)
    assert (verdict.status, errors(verdict)) == ("failed", [rule])


def test_another_error_on_the_line_does_not_hide_the_failure(stand_in):
    verdict = stand_in.run("""
        def register(ctx):
            ctx.register_hook("pre_tool_call", lambda: None) or int("x")
        #   ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^ load-failure
    """)
    assert errors(verdict) == ["load-failure", "callback-without-kwargs"]


@pytest.mark.parametrize("call", ["sys.exit(0)", "os._exit(0)"])
def test_an_exit_fails_whatever_its_status(host, call):
    verdict = host.run(f"import os, sys\n\ndef register(ctx):\n    {call}\n#   ^^^^^^^^^^^ load-exit\n")
    assert verdict.status == "failed"


def test_a_hang_in_native_code_has_its_line(impatient):
    impatient.run("""
        from .待つ import register
        --- 待つ.py
        def register(ctx):
            sum(range(1 << 60))
        #   ^^^^^^^^^^^^^^^^^^^ load-hang
    """)


def test_threads_and_exit_handlers_do_not_hold_up_the_verdict(stand_in):
    verdict = stand_in.run("""
        import atexit, threading, time

        def register(ctx):
            atexit.register(time.sleep, 600)
            threading.Thread(target=time.sleep, args=[600]).start()
    """)
    assert verdict.status == "passed"


def test_ordinary_work_in_scratch_space_succeeds(host):
    verdict = host.run("""
        import asyncio, os, shutil, sqlite3, subprocess, sys, tempfile
        from pathlib import Path
        from hermes_constants import get_hermes_home

        def register(ctx):
            (get_hermes_home() / "mark").touch()
            os.chmod(shutil.copy2(__file__, tempfile.mkdtemp()), 0o600)
            Path(__file__).with_name("cache").write_text("x")
            sqlite3.connect(get_hermes_home() / "db").executescript("pragma journal_mode=wal; create table t (a)")
            asyncio.run(asyncio.sleep(0))
            subprocess.run([sys.executable, "-c", "import ssl"], check=True)
    """)
    assert verdict.status == "passed"
    assert not (host.root / "cache").exists()


def test_a_memory_provider_may_be_only_a_subclass(host):
    assert host.run(MEMORY).status == "passed"


def test_a_memory_provider_whose_register_raises_is_reported_though_hermes_hides_it(host):
    verdict = host.run(
        MEMORY
        + """
    def register(ctx):
        int("x")
    #   ^^^^^^^^ load-failure
    """
    )
    assert (verdict.status, verdict.run.loaded.active) == ("failed", True)


def test_a_module_that_the_memory_loader_ran_first_is_where_the_failure_lands(host):
    host.run(
        MEMORY
        + """
    from .store import SIZE
    --- store.py
    SIZE = int("x")
    #<^^^^^^^^^^^^^ load-failure
    """
    )


def test_a_memory_provider_gets_the_context_of_the_target(stand_in):
    text = (
        MEMORY
        + """
    def register(ctx):
        ctx.register_memory_provider(Notes())
        ctx.register_hook("post_tool_call", lambda **kwargs: None)
    """
    )
    assert [stand_in.run(text, version=version).hooks for version in ("0.19.0", "0.20.2")] == [0, 1]


def test_a_model_provider_registers_on_import(host):
    text = """
        from providers import register_provider
        from providers.base import ProviderProfile

        for name in ["acme"]:
            register_provider(ProviderProfile(name=name))
    """
    assert [seen.name for seen in host.run(text).run.registrations] == ["acme"]


def test_a_context_engine_and_a_platform_load(host):
    verdict = host.run("""
        from agent.context_engine import ContextEngine
        from gateway.platforms.base import BasePlatformAdapter, SendResult

        class Engine(ContextEngine):
            name = "engine"
            def update_from_response(self, usage): pass
            def should_compress(self, prompt_tokens=None): return False
            def compress(self, messages, **options): return messages

        def register(ctx):
            ctx.register_context_engine(Engine())
            ctx.register_platform("chat", "Chat", BasePlatformAdapter, lambda: True, emoji="x")
    """)
    assert verdict.status == "passed"
    assert [(seen.kind, seen.name) for seen in verdict.run.registrations] == [
        ("context_engine", "engine"),
        ("platform", "chat"),
    ]


PIP = """
    --- plugin.yaml (absent)
    --- pyproject.toml
    [project]
    name = "weather"
    [project.entry-points."hermes_agent.plugins"]
    weather = "weather.plugin"
    --- src/weather/__init__.py
    --- src/weather/names.py
    HOOK = "post_tool_call"
    --- src/weather/plugin.py
    from weather.names import HOOK

    def register(ctx):
        ctx.register_hook(HOOK, lambda **kwargs: None)
"""


def test_a_pip_plugin_loads_through_its_entry_point(host):
    assert state(host.run(PIP)) == [True, [], ["post_tool_call"]]
    host.run(PIP + '        int("x")\n    #   ^^^^^^^^ load-failure\n')


def test_a_pip_memory_provider_loads_on_the_stand_in(stand_in):
    files = read_files(PIP.replace("hermes_agent.plugins", "hermes_agent.memory_providers"))
    files["src/weather/plugin.py"] = read_files(MEMORY)["__init__.py"]
    assert stand_in.run(files, version="0.20.2").status == "passed"


@pytest.fixture(scope="module")
def bundled():
    return bundled_states(sorted(path.parent for path in (real_hermes().code / "plugins").rglob("plugin.yaml")))


@pytest.mark.parametrize("share", range(3))
def test_the_doctor_agrees_with_hermes_on_its_bundled_plugins(host, bundled, share):
    assert len(bundled) == 93
    expected = dict(list(bundled.items())[share::3])
    verdicts = {root: examine(host.doctor, analyse(root, host.hermes, version="0.19.0")) for root in expected}
    decided = {root: state(verdict) for root, verdict in verdicts.items() if verdict.status != "inconclusive"}
    assert decided == {root: expected[root] for root in decided}
    assert not [root for root, verdict in verdicts.items() if verdict.status == "failed"]
    # The stand-in cannot load those that use Hermes's insides or its libraries.
    assert len(decided) >= (len(expected) if host.hermes else len(expected) // 2)


def test_a_tool_that_a_provider_serves_can_be_called(host):
    assert host.run(MEMORY, call=ToolCall("recall", {})).outcome.lines[-1] == '{"notes": []}'


def test_a_provider_has_the_module_name_that_its_loader_gives(host):
    verdict = host.run(
        """
        from agent.memory_provider import MemoryProvider

        class Notes(MemoryProvider):
            name = "notes"
            def is_available(self): return True
            def initialize(self, session_id, **kwargs): pass
            def get_tool_schemas(self): return []

        assert __name__ == "_hermes_user_memory.example"
        """
    )
    assert verdict.status == "passed"


def test_a_subpackage_with_a_manifest_is_loaded_through_its_entry_point(host):
    verdict = host.run(
        """
        --- pyproject.toml
        [project.entry-points."hermes_agent.plugins"]
        guard = "suite_1.guard"
        --- src/suite_1/__init__.py
        LIMIT = 1
        --- src/suite_1/guard/plugin.yaml
        name: guard
        --- src/suite_1/guard/__init__.py
        from .. import LIMIT
        def register(ctx): pass
        """,
        at="src/suite_1/guard",
    )
    assert verdict.status == "passed"
