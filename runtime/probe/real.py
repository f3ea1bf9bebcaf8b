"""Real Hermes as the host: each kind of plugin goes through Hermes's own loader for it."""

from __future__ import annotations

import json
import logging
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from pathlib import Path
from typing import Any, cast

from .host import Subject
from .recorder import Recorder

_PROVIDER_LOADERS = {
    "memory": ("plugins.memory", "_is_memory_provider_dir", "_load_provider_from_dir"),
    "context-engine": ("plugins.context_engine", "", "_load_engine_from_dir"),
    "cron": ("plugins.cron_providers", "_is_cron_provider_dir", "_load_provider_from_dir"),
}
"""Each loader's module, the function by which it recognises a user's folder, and the one that loads a folder."""


class RealHermes:
    def __init__(self) -> None:
        self._plugins = import_module("hermes_cli.plugins")
        self._registry = import_module("tools.registry").registry
        self._manager = self._plugins.get_plugin_manager()
        # Otherwise the first helper that looks for plugins would load all the bundled ones.
        self._manager._discovered = True
        self._home = Path(os.environ["HERMES_HOME"])
        self.context_class: type = self._plugins.PluginContext
        _warm_up()

    def load(self, subject: Subject, recorder: Recorder) -> bool:
        folder = Path(subject.folder)
        if subject.may_override:
            grant = {"plugins": {"entries": {subject.name: {"allow_tool_override": True}}}}
            (self._home / "config.yaml").write_text(json.dumps(grant))
        if subject.loader == "model-provider":
            providers = import_module("providers")
            recorder.observe_profiles(providers)
            providers._import_plugin_dir(folder, "user")
            return recorder.profiles > 0 and not recorder.failed
        if subject.loader in _PROVIDER_LOADERS:
            return self._load_provider(subject, recorder) is not None
        manifest = self._entry_point_manifest(subject) if subject.entry_point else self._manifest(subject, recorder)
        if manifest is None:
            return False
        self._manager._load_plugin(manifest)
        loaded = self._manager._plugins[manifest.key or manifest.name]
        if not loaded.enabled and not recorder.failed:
            recorder.fail("entry", RuntimeError(loaded.error))
        return bool(loaded.enabled)

    def tools(self) -> list[str]:
        return list(self._manager._plugin_tool_names)

    def hooks(self) -> dict[str, list[Callable[..., Any]]]:
        return self._manager._hooks

    def dispatch(self, tool: str, arguments: dict[str, Any], keywords: dict[str, Any]) -> object:
        return self._registry.dispatch(tool, arguments, **keywords)

    def _manifest(self, subject: Subject, recorder: Recorder) -> Any:
        with _warnings(self._plugins.logger) as warnings:
            manifests = self._manager._scan_directory(self._home / "plugins", source="user")
        if len(manifests) != 1:
            recorder.fail("manifest", RuntimeError(warnings[-1] if warnings else "it finds no manifest"))
            return None
        manifests[0].path = subject.folder
        manifests[0].source = "bundled" if subject.bundled_as else "user"
        return manifests[0]

    def _entry_point_manifest(self, subject: Subject) -> Any:
        name = subject.name
        return self._plugins.PluginManifest(name=name, key=name, source="entrypoint", path=subject.entry_point)

    def _load_provider(self, subject: Subject, recorder: Recorder) -> object:
        module, recognise, load = _PROVIDER_LOADERS[subject.loader]
        loader, folder = import_module(module), Path(subject.folder)
        if not subject.entry_point:
            found = subject.bundled_as or not hasattr(loader, recognise) or getattr(loader, recognise)(folder)
            provider = getattr(loader, load)(folder) if found else None
        elif hasattr(loader, "find_provider_entry_point"):
            provider = loader.load_memory_provider(subject.name)
        else:
            raise NotImplementedError("it has no loader for memory providers that are installed with pip")
        if provider is not None and not recorder.providers:
            recorder.providers.append(provider)
        return provider


def official_findings(folder: str) -> list[tuple[str, str]] | None:
    """What Hermes's own doctor says. None for a Hermes that has none."""
    try:
        doctor = import_module("hermes_cli.plugin_dev")
    except ModuleNotFoundError:
        return None
    return [(finding.level, finding.message) for finding in doctor.doctor_plugin(folder).findings]


def _warm_up() -> None:
    """Do now, while the worker is a spare, what Hermes would first do in the middle of loading a plugin."""
    # `register_command` needs Hermes's table of commands, whose module can do without this large library.
    cast(dict[str, object], sys.modules).setdefault("prompt_toolkit", None)
    with suppress(Exception):
        import_module("hermes_cli.commands")
    if sys.modules["prompt_toolkit"] is None:
        del sys.modules["prompt_toolkit"]
    with suppress(Exception):
        import_module("hermes_cli.config").load_config()


@contextmanager
def _warnings(logger: logging.Logger) -> Iterator[list[str]]:
    messages: list[str] = []

    def keep(record: logging.LogRecord) -> bool:
        if record.levelno >= logging.WARNING:
            messages.append(record.getMessage())
        return True

    logger.addFilter(keep)
    try:
        yield messages
    finally:
        logger.removeFilter(keep)
