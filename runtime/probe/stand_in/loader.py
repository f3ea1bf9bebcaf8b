"""Load each kind of plugin by the rules of Hermes's loader for it."""

from __future__ import annotations

import json
import logging
import sys
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from importlib.machinery import ModuleSpec
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import Any

from ..host import Subject
from ..recorder import Recorder
from .context import ProviderContext, Registry, context_class
from .modules import Modules

_PACKAGES = {"memory": "_hermes_user_memory", "cron": "_hermes_user_cron", "context-engine": "plugins.context_engine"}
"""Where each provider's loader puts a folder. Some plugins tell from `__name__` which loader has them."""


class StandIn:
    _registry: Registry

    def __init__(self, facts: dict[str, Any]) -> None:
        self._facts = facts
        self.context_class = context_class(facts["members"])
        self._modules = Modules(facts, self.context_class)

    def load(self, subject: Subject, recorder: Recorder) -> bool:
        self._registry = Registry(self._facts, subject)
        context, rules = self.context_class(self._registry), self._facts["provider_context"]
        if subject.loader == "model-provider":
            recorder.observe_profiles(import_module("providers"))
        elif not (rules or subject.entry_point) and self._facts["manifest_fault"]:
            recorder.fail("manifest", RuntimeError(self._facts["manifest_fault"]))
            return False
        elif subject.loader == "memory" and not (subject.entry_point or subject.bundled_as or self._facts["marked"]):
            return False
        try:
            target = _entry_point(subject) if subject.entry_point else _import_folder(subject, siblings=bool(rules))
        except Exception as error:
            if not recorder.failed:
                recorder.fail("entry", error)
            return False
        if subject.loader == "model-provider":
            return recorder.profiles > 0
        if rules:
            return self._load_provider(target, ProviderContext(rules, context), rules["base_class"], recorder)
        return self._register(target, context, recorder)

    def tools(self) -> list[str]:
        return list(self._registry.tools)

    def hooks(self) -> dict[str, list[Callable[..., Any]]]:
        return self._registry.hooks

    def dispatch(self, tool: str, arguments: dict[str, Any], keywords: dict[str, Any]) -> object:
        handler, is_async = self._registry.tools[tool]
        try:
            result = handler(arguments, **keywords)
            if is_async:
                result = import_module("asyncio").run(result)
            if isinstance(result, str) or (isinstance(result, dict) and result.get("_multimodal") is True):
                return result
            return json.dumps(
                {"error": f"the handler returned {type(result).__name__}", "error_type": "tool_result_contract"}
            )
        except Exception as error:
            logging.getLogger("tools.registry").exception("%s failed", tool)
            return json.dumps({"error": f"{type(error).__name__}: {error}"})

    def _register(self, target: Any, context: object, recorder: Recorder) -> bool:
        takes_function = self._facts["entry_point_may_be_function"] and callable(target)
        register = (
            recorder.recording(target, self.context_class) if takes_function else getattr(target, "register", None)
        )
        if not callable(register):
            recorder.fail("entry", RuntimeError("it has no register() function"))
            return False
        try:
            register(context)
        except Exception:
            if self._facts["failure_is_rolled_back"]:
                self._registry.tools.clear()
                self._registry.hooks.clear()
            return False
        return True

    def _load_provider(self, target: Any, context: ProviderContext, base_name: str, recorder: Recorder) -> bool:
        base = self._modules.bases[base_name]
        with suppress(Exception):
            if hasattr(target, "register") and not isinstance(target, type):
                target.register(context)
        makers = [target]
        if isinstance(target, ModuleType):
            classes = (value for _, value in sorted(vars(target).items()) if isinstance(value, type))
            makers = [value for value in classes if issubclass(value, base)]
        for make in makers:
            if context.provider is None:
                with suppress(Exception):
                    context.provider = _provide(make, base, context)
        if context.provider is not None and not recorder.providers:
            recorder.providers.append(context.provider)
        return context.provider is not None


def _provide(make: Any, base: type, context: ProviderContext) -> object:
    """An entry point may name a provider, its class, a factory or a function that takes `ctx`."""
    if isinstance(make, base):
        return make
    try:
        return make()
    except TypeError:
        if not isinstance(make, type):
            make(context)
        return context.provider


def _entry_point(subject: Subject) -> object:
    from pkgutil import resolve_name

    return resolve_name(subject.entry_point if ":" in subject.entry_point else f"{subject.entry_point}:")


def _import_folder(subject: Subject, *, siblings: bool) -> ModuleType:
    """A provider's loader first runs every module at the top of the folder, and ignores their failures."""
    folder = Path(subject.folder)
    if not (folder / "__init__.py").exists():
        raise RuntimeError("it has no __init__.py")
    name = _module_name(subject)
    if package := name.rpartition(".")[0]:
        sys.modules[package] = module_from_spec(ModuleSpec(package, None, is_package=True))
    run_package = _prepare(name, folder / "__init__.py")
    for path in folder.glob("*.py") if siblings else ():
        if path.stem != "__init__" and f"{name}.{path.stem}" not in sys.modules:
            with suppress(Exception):
                _prepare(f"{name}.{path.stem}", path)()
    run_package()
    return sys.modules[name]


def _module_name(subject: Subject) -> str:
    folder = Path(subject.folder).name.replace(".", "_")
    if subject.loader == "model-provider":
        return f"_hermes_user_provider_{folder.replace('-', '_')}"
    if subject.loader in _PACKAGES:
        return f"{_PACKAGES[subject.loader]}.{folder}"
    return f"hermes_plugins.{subject.name.replace('/', '__').replace('-', '_')}"


def _prepare(name: str, path: Path) -> Callable[[], None]:
    """Enter an empty module under its name, and return what runs its code."""
    spec = spec_from_file_location(name, path)
    assert spec and spec.loader
    loader = spec.loader
    module = sys.modules[name] = module_from_spec(spec)
    return lambda: loader.exec_module(module)
