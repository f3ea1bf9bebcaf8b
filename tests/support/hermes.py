"""Real Hermes, a mock of it, and plugins put through the doctor."""

import json
import os
import subprocess
import sys
import textwrap
from pathlib import Path
from tempfile import TemporaryDirectory

from hermes_plugin_lsp.analysis import checker
from hermes_plugin_lsp.analysis.files import Files
from hermes_plugin_lsp.analysis.plugin import Plugin
from hermes_plugin_lsp.analysis.settings import Settings
from hermes_plugin_lsp.runtime.installation import find_hermes
from hermes_plugin_lsp.runtime.verdict import judge
from support.programs import hermes_python

_MOCK = {
    "hermes_cli/__init__.py": '__version__ = "0.20.2"',
    "tools/__init__.py": "",
    "tools/registry.py": "registry = None",
    "hermes_cli/plugins.py": """
        import logging
        from contextlib import suppress
        from types import SimpleNamespace
        from importlib.util import module_from_spec, spec_from_file_location

        logger = logging.getLogger(__name__)

        class PluginContext:
            def register_tool(self, name, toolset, schema, handler):
                manager._plugin_tool_names.add(name)

        class Manager:
            _plugin_tool_names, _hooks, _plugins = set(), {}, {}

            def _scan_directory(self, folder, source):
                return [SimpleNamespace(key="mock")]

            def _load_plugin(self, manifest):
                spec = spec_from_file_location("mock", manifest.path + "/__init__.py")
                loaded = self._plugins["mock"] = SimpleNamespace(enabled=False)
                with suppress(Exception):
                    spec.loader.exec_module(module := module_from_spec(spec))
                    module.register(PluginContext())
                    loaded.enabled = True

        manager = Manager()

        def get_plugin_manager():
            return manager
    """,
}

_DISCOVER = """
import json, sys

def offline(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo", "subprocess.Popen"):
        raise OSError("not in a test")

sys.addaudithook(offline)
from hermes_cli import plugins
import providers
from plugins import cron_providers, memory

manager = plugins.get_plugin_manager()
manager._discovered = True
found = {}
for folder in map(plugins.Path, sys.argv[2:]):
    manifest = manager._parse_manifest(folder / "plugin.yaml", folder, "bundled", "")
    tools, hooks = [], []
    if folder.parent.name == "model-providers":
        providers.list_providers()
        active = "plugins.model_providers." + folder.name.replace("-", "_") in sys.modules
    elif folder.parent.name == "memory":
        active = memory.load_memory_provider(folder.name) is not None
    elif folder.parent.name == "cron_providers":
        active = cron_providers.load_cron_scheduler(folder.name) is not None
    else:
        manifest.key = f"{folder.parent.name}/{folder.name}"
        manager._load_plugin(manifest)
        loaded = manager._plugins[manifest.key]
        active, tools, hooks = loaded.enabled, loaded.tools_registered, loaded.hooks_registered
    found[str(folder)] = [active, sorted(tools), sorted(hooks)]
json.dump(found, open(sys.argv[1], "w"))
"""

_FORBID_SANDBOXES = """
import os, struct, sys
from hermes_plugin_lsp.runtime.sandbox.landlock import install_filter

LANDLOCK_CREATE_RULESET, NO_SUCH_CALL, ALLOW = 444, 0x50026, 0x7FFF0000
steps = [(0x20, 0, 0, 0), (0x15, 0, 1, LANDLOCK_CREATE_RULESET), (6, 0, 0, NO_SUCH_CALL), (6, 0, 0, ALLOW)]
install_filter(b"".join(struct.pack("HBBI", *step) for step in steps))
folders = [folder for folder in os.get_exec_path() if not os.path.exists(folder + "/bwrap")]
os.execve(sys.argv[1], sys.argv[1:], {**os.environ, "PATH": os.pathsep.join(folders)})
"""

WITHOUT_SANDBOX = [sys.executable, "-c", _FORBID_SANDBOXES]
"""Put before a program's full path, it gives that program a Linux that has neither bubblewrap nor Landlock."""


def real_hermes():
    return find_hermes(hermes_python())


def mock_hermes(checkout, python=sys.executable, **more):
    """A checkout with an environment inside it, as Hermes's installer makes. It loads plugins that register tools."""
    for name, text in (_MOCK | {f"hermes_cli/{name}.py": text for name, text in more.items()}).items():
        (checkout / name).parent.mkdir(parents=True, exist_ok=True)
        (checkout / name).write_text(textwrap.dedent(text))
    subprocess.run([python, "-m", "venv", "--without-pip", checkout / "venv"], check=True)
    return checkout


def analyse(root, hermes=None, *, files=None, version=None):
    settings, installed = Settings(hermes_version=version), hermes and hermes.version
    return checker.check(Plugin(root, files or Files()), settings=settings, installed=installed).analysis


def examine(doctor, analysis, **asked):
    verdict = judge(doctor.start(analysis, **asked).result(), analysis)
    if verdict.report.failures:
        raise verdict.report.failures[0]
    return verdict


def state(verdict):
    """Whether the plugin loads, with its tools and hooks, as `bundled_states` gives them."""
    loaded = verdict.run.loaded
    return [True, sorted(loaded.tools), sorted(set(loaded.hooks))] if loaded and loaded.active else [False, [], []]


def bundled_states(folders):
    """What real Hermes makes of some of its own plugins, without any of our code."""
    with TemporaryDirectory() as home:
        environment = {"HOME": home, "HERMES_HOME": home, "PATH": os.defpath}
        command = [hermes_python(), "-I", "-B", "-c", _DISCOVER, f"{home}/states.json", *folders]
        subprocess.run(command, env=environment, cwd=home, check=True)
        return {Path(folder): found for folder, found in json.loads(Path(home, "states.json").read_text()).items()}
