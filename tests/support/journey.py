"""The walk-through on the command line. Each step takes a `Command` in an empty folder, however it was installed."""

import json
import os
import shutil
import subprocess
from pathlib import Path

from support.programs import hermes_python
from support.walkthrough import GHOST_MANIFEST, HELLO_WORLD, MORNING_CHECK, RAISING_PLUGIN, write_plugin


def _morning_check(command, changes=None):
    return write_plugin(command.folder / "morning-check", {**MORNING_CHECK, **(changes or {})})


def _places(findings):
    return [(found["rule"], found["severity"], found["file"], found["line"]) for found in findings]


def as_it_stands(command):
    _morning_check(command)
    assert command.findings("check", "morning-check", code=0) == []
    report = command("doctor", "morning-check", "--ci", code=0).stdout
    assert "manifest: morning-check 0.1.0 (standalone)" in report
    assert "registrations: 1 tool(s), 0 hook(s)" in report


def ghost_tool(command):
    _morning_check(command, {"plugin.yaml": GHOST_MANIFEST})
    (finding,) = command.findings("check", "morning-check", code=1)
    assert _places([finding]) == [("unregistered-tool", "warning", "plugin.yaml", 6)]
    assert (finding["column"], finding["end_line"], finding["end_column"]) == (5, 6, 15)
    assert [related["file"] for related in finding["related"]] == ["plugin.py"]
    assert len(finding["fixes"]) == 2
    command("doctor", "morning-check", "--ci", code=0)
    command("doctor", "morning-check", "--ci", "--error", "unregistered-tool", code=1)
    command("check", "morning-check", "--fix", "--unsafe-fixes", code=0)
    assert command.findings("doctor", "morning-check", code=0) == []


def register_raises(command):
    _morning_check(command, {"plugin.py": RAISING_PLUGIN})
    (finding,) = command.findings("doctor", "morning-check", "--ci", code=1)
    assert _places([finding])[0][1:] == ("error", "plugin.py", 7)
    assert "the kettle is cold" in finding["message"]


def entry_deleted(command):
    entry = _morning_check(command) / "__init__.py"
    entry.unlink()
    (finding,) = command.findings("check", "morning-check", code=1)
    assert finding["severity"] == "error"
    command("check", "morning-check", "--fix", code=0)
    assert "from .plugin import register" in entry.read_text()
    command("doctor", "morning-check", "--ci", code=0)


def nothing_declared(command):
    write_plugin(command.folder / "hello-world", HELLO_WORLD)
    findings = command.findings("check", "hello-world", code=1)
    assert sorted(finding["rule"] for finding in findings) == ["undeclared-hook", "undeclared-tool"]
    assert all(finding["severity"] == "warning" and "catalog" in finding["message"] for finding in findings)
    assert command("check", "hello-world", "--fix", code=0).stderr.count("Fixed ") == 1
    assert "1 tool(s), 1 hook(s)" in command("doctor", "hello-world", "--fail-on", "warning", code=0).stdout


STEPS = (as_it_stands, ghost_tool, register_raises, entry_deleted, nothing_declared)


def bundled_plugins(command):
    where = [hermes_python(), "-I", "-c", "import sysconfig; print(sysconfig.get_path('purelib'))"]
    root = Path(subprocess.check_output(where, text=True).strip(), "plugins")
    reports = command.plugins("check", root, "--hermes-version", "0.19.0", code=1)
    plugins = {Path(plugin["path"]).relative_to(root).as_posix(): plugin for plugin in reports}
    assert len(plugins) == 93
    assert [plugin["problem"] for plugin in reports if plugin["problem"]] == []
    findings = [(key, finding) for key, plugin in plugins.items() for finding in plugin["findings"]]
    assert [pair for pair in findings if pair[1]["severity"] == "error" or pair[1]["rule"] == "internal-error"] == []
    tools = [found for found in plugins["spotify"]["registrations"] if found["kind"] == "tool"]
    assert len({tool["name"] for tool in tools if tool["name"].startswith("spotify_")}) == 7
    (finding,) = [found for found in plugins["disk-cleanup"]["findings"] if found["severity"] != "info"]
    assert "provides_hooks" in finding["message"]
    assert finding["fixes"]


# For each template: the settings that put it to use, and what Hermes's own code should then be able to do with it.
_USES = {
    "tools": (
        {},
        "from model_tools import handle_function_call\n"
        "assert handle_function_call('my_plugin_count_words', {'text': 'a b c'}) == '{\"words\": 3}'",
    ),
    "hooks": (
        {},
        "blocked = plugins.get_pre_tool_call_block_message\n"
        "assert blocked('terminal', {'command': 'git push --force'}) and not blocked('terminal', {'command': 'ls'})",
    ),
    "memory": (
        {"memory": {"provider": "my-plugin"}},
        "from plugins.memory import load_memory_provider\n"
        "memory = load_memory_provider('my-plugin')\n"
        "memory.initialize('session', hermes_home=os.environ['HERMES_HOME'])\n"
        "memory.sync_turn('Remember the milk', 'I will', session_id='session')\n"
        "assert memory.prefetch('any milk', session_id='session') == 'Remember the milk'",
    ),
    "context-engine": (
        {"context": {"engine": "my-plugin"}},
        "engine = copy.deepcopy(plugins.get_plugin_context_engine())\n"
        "engine.update_model('model', 1000)\n"
        "assert engine.name == 'my-plugin' and engine.should_compress(900) and not engine.should_compress(10)\n"
        "assert len(engine.compress([{'role': 'system'}] + [{'role': 'user'}, {'role': 'assistant'}] * 9)) == 9",
    ),
    "platform": (
        {"platforms": {"my_plugin": {"enabled": True}}},
        "from gateway.config import PlatformConfig\n"
        "from gateway.platform_registry import platform_registry\n"
        "adapter = platform_registry.create_adapter('my_plugin', PlatformConfig(enabled=True))\n"
        "assert asyncio.run(adapter.connect()) and asyncio.run(adapter.send('chat', 'hello')).success",
    ),
    "model-provider": (
        {},
        "from providers import get_provider_profile\n"
        "assert get_provider_profile('my-plugin').env_vars == ('MY_PLUGIN_API_KEY',)",
    ),
}


def use_in_hermes(command, kind):
    """Install the template `my-plugin` into a new home, and have real Hermes use it."""
    settings, use = _USES[kind]
    home = command.folder / "hermes-home"
    category = "model-providers" if kind == "model-provider" else ""
    shutil.copytree(command.folder / "my-plugin", home / "plugins" / category / "my-plugin")
    (home / "config.yaml").write_text(json.dumps({"plugins": {"enabled": ["my-plugin"]}, **settings}))
    command("status", "my-plugin", "--hermes", hermes_python(), env={"HERMES_HOME": str(home)}, code=0)
    start = "import asyncio, copy, os\nfrom hermes_cli import plugins\nplugins.discover_plugins()\n"
    in_hermes(start + use, home)


def in_hermes(script, home, cwd=None, python=None, **variables):
    """What a script prints in real Hermes's interpreter. Hermes may not install packages meanwhile."""
    env = {**os.environ, "HERMES_HOME": str(home), "HERMES_DISABLE_LAZY_INSTALLS": "1", **variables}
    done = subprocess.run(
        [python or hermes_python(), "-IBc", script], cwd=cwd or home, env=env, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout
