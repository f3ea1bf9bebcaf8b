"""`status` against real Hermes's own discovery, on a table of home layouts."""

import json
import os
from pathlib import Path
from typing import NamedTuple

import pytest

from hermes_plugin_lsp.analysis.checker import check
from hermes_plugin_lsp.analysis.files import Files
from hermes_plugin_lsp.analysis.plugin import Plugin
from hermes_plugin_lsp.runtime.status import why_inactive
from hermes_plugin_lsp.server.scaffold import new_plugin
from support.command import Command, contents
from support.journey import in_hermes
from support.programs import hermes_python
from support.walkthrough import write_plugin

# Prints the folder, or else the name, of each plugin that Hermes puts to use.
IN_USE = """
import json, os, sys
import hermes_cli.main
from hermes_cli.config import load_config
from hermes_cli.plugins import discover_plugins, get_plugin_context_engine, get_plugin_manager
from plugins.memory import find_provider_dir, load_memory_provider
import providers

discover_plugins()
config, engine, used = load_config(), get_plugin_context_engine(), []
for plugin in get_plugin_manager()._plugins.values():
    manifest = plugin.manifest
    if manifest.kind == "platform" and manifest.source != "bundled" and plugin.enabled:
        from gateway.config import Platform, load_gateway_config
        chosen = getattr(load_gateway_config().platforms.get(Platform(manifest.name)), "enabled", False)
    elif engine and type(engine).__module__ == getattr(plugin.module, "__name__", None):
        chosen = config["context"]["engine"] == engine.name
    else:
        chosen = manifest.kind not in ("model-provider", "platform")
    if plugin.enabled and chosen:
        used.append(manifest.name if manifest.source == "entrypoint" else manifest.path)
if (name := config["memory"].get("provider")) and load_memory_provider(name):
    used.append(str(find_provider_dir(name)))

registered, register = {}, providers.register_provider
def record(profile):
    registered[profile.name] = os.path.dirname(sys._getframe(1).f_code.co_filename)
    register(profile)
providers.register_provider = record
providers._discovered = False
for name in [name for name in sys.modules if "model_providers." in name or "_hermes_user_provider" in name]:
    del sys.modules[name]
providers.list_providers()
print(json.dumps([*used, *registered.values()]))
"""


class Layout(NamedTuple):
    plugins: dict
    """By folder: a template or files, and words of the reason why it is not active, or None."""
    config: dict
    variables: tuple = ()


def named(name, manifest="", code=""):
    return {"plugin.yaml": f"name: {name}\n{manifest}", "__init__.py": f"{code}def register(ctx): ...\n"}


def enabled(*names, **more):
    return {"plugins": {"enabled": names}, **more}


USER, PROJECT = "home/plugins", "project/.hermes/plugins"
PROJECT_ON = (("HERMES_ENABLE_PROJECT_PLUGINS", "1"),)
MEMORY = """
from agent.memory_provider import MemoryProvider
class Notes(MemoryProvider):
    name = is_available = initialize = get_tool_schemas = "unused"
"""
LAYOUTS = {
    "nothing configured": Layout(
        {
            f"{USER}/a": (named("a"), "not in plugins.enabled"),
            f"{USER}/backend": (named("backend", "kind: backend"), "not in plugins.enabled"),
            f"{USER}/notes": ("memory", "not the chosen memory.provider"),
            f"{USER}/model-providers/local": ("model-provider", None),
        },
        {},
    ),
    "enabling": Layout(
        {
            f"{USER}/folder": (named("by-name"), None),
            f"{USER}/by-folder": (named("other"), "not in plugins.enabled"),
            f"{USER}/group/by-key": (named("x"), None),
            f"{USER}/group/nested": (named("nested-by-name"), None),
            f"{USER}/both": (named("both"), "in plugins.disabled"),
            f"{USER}/variable": (named("variable"), None),
            f"{PROJECT}/by-name": (named("by-name"), "HERMES_ENABLE_PROJECT_PLUGINS"),
        },
        {
            "plugins": {
                "enabled": [
                    "by-name",
                    "by-folder",
                    "group/by-key",
                    "nested-by-name",
                    "both",
                    "disk-cleanup",
                    "${WHICH}",
                ],
                "disabled": ["both", "spotify", "web/exa"],
            }
        },
        (("WHICH", "variable"),),
    ),
    "overriding": Layout(
        {
            f"{USER}/mine": (named("disk-cleanup"), None),
            f"{USER}/web/exa": (named("my-exa"), "not in plugins.enabled"),
            f"{USER}/a": (named("a"), "shadowed by the project plugin"),
            f"{PROJECT}/a": (named("a"), None),
            f"{USER}/twin": (named("twin"), "shadowed by the user plugin"),
            f"{USER}/twin-copy": (named("twin"), None),
            f"{USER}/model-providers/deepseek": ("model-provider", None),
        },
        enabled("disk-cleanup", "a", "twin"),
        PROJECT_ON,
    ),
    "misplaced or broken": Layout(
        {
            f"{USER}/a/b/deep": (named("deep"), "nested too deep"),
            f"{USER}/bare": ({"__init__.py": "def register(ctx): ..."}, "no plugin.yaml"),
            f"{USER}/empty": ({"plugin.yaml": "name: empty"}, "no __init__.py"),
            f"{USER}/torn": (named("torn", "a: ["), "manifest cannot be read"),
            f"{USER}/comment": (named("comment", code="# Not a MemoryProvider\n"), "memory.provider"),
            f"{USER}/flat": ("model-provider", "outside the user's model-providers folder"),
            f"{USER}/memory/notes": ("memory", "looks for no provider there"),
            f"{PROJECT}/notes": ("memory", "looks for no provider there"),
        },
        enabled("deep", "bare", "empty", "torn", "comment", "flat", "notes", memory={"provider": "notes"}),
        PROJECT_ON,
    ),
    "chosen": Layout(
        {
            f"{USER}/notes": ({"__init__.py": MEMORY}, None),
            f"{USER}/recent": ("context-engine", None),
            f"{USER}/chat": ("platform", None),
        },
        enabled(
            "recent",
            "chat",
            memory={"provider": "notes"},
            context={"engine": "recent"},
            platforms={"chat": {"enabled": True}},
        ),
    ),
    "not chosen": Layout(
        {
            f"{USER}/holographic": ("memory", "shadowed by the bundled provider"),
            f"{USER}/recent": ("context-engine", "not the chosen context.engine"),
            f"{USER}/chat": ("platform", "platform is not enabled"),
            f"{USER}/off": ("platform", "platform is turned off"),
        },
        enabled("recent", "chat", "off", memory={"provider": "holographic"}, platforms={"off": {"enabled": False}}),
    ),
    "safe mode": Layout({f"{USER}/a": (named("a"), "HERMES_SAFE_MODE")}, enabled("a"), (("HERMES_SAFE_MODE", "yes"),)),
    "a list that is none": Layout({f"{USER}/a": (named("a"), "not in plugins.enabled")}, {"plugins": {"enabled": "a"}}),
}


@pytest.fixture
def status(tmp_path, monkeypatch):
    monkeypatch.setenv("HERMES_HOME", str(tmp_path / "home"))
    for name in ("home", "project"):
        (tmp_path / name).mkdir()
    return Command(tmp_path / "project")


def agreed(status, home, python=None, **variables):
    """What `status` says, once real Hermes has been seen to use the same plugins."""
    before = contents(home)
    plugins = status.plugins("status", "--hermes", python or hermes_python(), env=variables, code=0)
    assert contents(home) == before
    used = json.loads(in_hermes(IN_USE, home, status.folder, python, **variables).splitlines()[-1])
    active = [plugin["path"] or plugin["name"] for plugin in plugins if plugin["active"]]
    assert set(map(os.path.realpath, active)) == set(map(os.path.realpath, used))
    return {plugin["path"] or plugin["name"]: plugin for plugin in plugins}


@pytest.mark.parametrize("name", LAYOUTS)
def test_status_agrees_with_hermes(tmp_path, status, name):
    layout = LAYOUTS[name]
    for folder, (files, _) in layout.plugins.items():
        new_plugin(tmp_path / folder, files) if isinstance(files, str) else write_plugin(tmp_path / folder, files)
    (tmp_path / "home/config.yaml").write_text(json.dumps(layout.config))
    plugins = agreed(status, tmp_path / "home", **dict(layout.variables))
    assert sum(plugin["source"] == "bundled" for plugin in plugins.values()) == 93
    for folder, (_, words) in layout.plugins.items():
        reason = plugins[str(tmp_path / folder)]["reason"]
        assert words in reason if words else reason is None, folder


def test_the_active_profile_is_the_home(tmp_path, status):
    files = {f"plugins/a/{name}": text for name, text in named("a").items()} | {"config.yaml": json.dumps(enabled("a"))}
    write_plugin(tmp_path / "home", {**files, "active_profile": "work\n"})
    write_plugin(tmp_path / "home/profiles/work", files)
    assert agreed(status, tmp_path / "home")[str(tmp_path / "home/profiles/work/plugins/a")]["active"]


def test_pip_plugins_come_last(tmp_path, status):
    """In an environment of links to real Hermes's packages, so that one more can be installed."""
    real, prefix = Path(hermes_python()).parent.parent, tmp_path / "venv"
    (packages,) = real.glob("lib/python3*/site-packages")
    points = "[hermes_agent.plugins]\na = packaged\nb = packaged\n"
    site = write_plugin(
        prefix / packages.relative_to(real),
        {
            "packaged.py": "def register(ctx): ...\n",
            "packaged-1.dist-info/METADATA": "Name: packaged\nVersion: 1\n",
            "packaged-1.dist-info/entry_points.txt": points,
        },
    )
    for entry in packages.iterdir():
        (site / entry.name).symlink_to(entry)
    write_plugin(prefix, {"pyvenv.cfg": (real / "pyvenv.cfg").read_text(), "bin/.keep": ""})
    (prefix / "bin/python").symlink_to(os.path.realpath(hermes_python()))
    write_plugin(tmp_path / USER / "a", named("a"))
    (tmp_path / "home/config.yaml").write_text(json.dumps(enabled("a")))
    plugins = agreed(status, tmp_path / "home", prefix / "bin/python")
    assert (plugins["a"]["active"], plugins["b"]["remedy"]) == (True, "hermes plugins enable b")
    assert "shadowed by the pip plugin" in plugins[str(tmp_path / USER / "a")]["reason"]


def test_one_plugin_by_name_without_hermes(tmp_path, status):
    marker = tmp_path / "ran"
    write_plugin(tmp_path / USER / "folder", named("morning", code=f"open({str(marker)!r}, 'w')\n"))
    assert "to change that: hermes plugins enable morning" in status("status", "folder", code=1).stdout
    assert "Did you mean 'morning'?" in status("status", "mornin", code=2).stderr
    (tmp_path / "home/config.yaml").write_text("plugins:\n  enabled: [morning]\n")
    status("status", "morning", code=0)
    status("status", tmp_path / USER / "folder", code=0)
    assert "no plugin at" in status("status", ".", code=2).stderr
    assert "1 plugin, 1 active." in status("status", code=0).stdout
    assert not marker.exists()


@pytest.mark.parametrize(
    "config", ["memory: {provider: s3cret}\napi_key: s3cret", "api_key: *s3cret", "a: !!int s3cret"]
)
def test_nothing_of_the_configuration_is_shown(tmp_path, status, config):
    new_plugin(tmp_path / USER / "notes", "memory")
    (tmp_path / "home/config.yaml").write_text(config)
    for words in ([], ["notes"], ["--format", "json"]):
        done = status("status", *words)
        assert "s3cret" not in done.stdout + done.stderr
        assert ("cannot be read at line 1" in done.stdout) != config.startswith("memory")


def info(root):
    return why_inactive(check(Plugin(root, Files())).analysis, None)


def test_the_editor_is_told_only_of_plugins_under_a_discovery_root(tmp_path, status):
    elsewhere = write_plugin(tmp_path / "src/plugins/a", named("a"))
    assert info(elsewhere) is None
    finding = info(write_plugin(tmp_path / USER / "b", named("b")))
    assert (finding.severity, finding.span.text) == ("info", "b")
    assert "hermes plugins enable b" in finding.message
    assert "HERMES_ENABLE_PROJECT_PLUGINS" in info(write_plugin(tmp_path / PROJECT / "c", named("c"))).message
    (tmp_path / USER / "link").symlink_to(elsewhere)
    assert "not in plugins.enabled" in info(elsewhere).message
    (tmp_path / "home/config.yaml").write_text("plugins: {enabled: [a]}")
    assert info(elsewhere) is None
