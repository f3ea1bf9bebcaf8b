"""Stand between a loader and the plugin. Hermes's loaders swallow exceptions and keep no places, so we keep both."""

from __future__ import annotations

import functools
import inspect
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from importlib.machinery import SourceFileLoader
from types import ModuleType
from typing import Any

from .channel import Channel, Place, text
from .describe import defined_at, describe
from .watch import Watch


class Recorder:
    def __init__(self, channel: Channel, watch: Watch, entry: str) -> None:
        self._channel = channel
        self._watch = watch
        self._entry = entry
        self._depth = 0
        self.failed = False
        self.providers: list[Any] = []
        """Memory providers and context engines, which serve tools of their own."""
        self.profiles = 0

    def fail(self, step: str, error: BaseException) -> None:
        self.failed = self.failed or step != "sibling"
        self._channel.send("failure", step=step, raised=self._channel.raised(error))

    @contextmanager
    def loading(self, context_class: type) -> Iterator[None]:
        """While this is open, the plugin's imports and its `register` are recorded."""
        execute, recorder = SourceFileLoader.exec_module, self

        def exec_module(self: SourceFileLoader, module: ModuleType) -> None:
            # A failure in a module that the plugin imports is the plugin's to catch.
            if not recorder._channel.is_plugin(self.path) or recorder._channel.stack():
                execute(self, module)
            else:
                with recorder.step("import" if recorder._leads_to_entry(self.path) else "sibling"):
                    execute(self, module)
            if os.path.abspath(self.path) == recorder._entry:
                with recorder.step("import"):
                    register = getattr(module, "register", None)
                if callable(register):
                    vars(module)["register"] = recorder.recording(register, context_class)

        SourceFileLoader.exec_module = exec_module
        try:
            yield
        finally:
            del SourceFileLoader.exec_module

    @contextmanager
    def step(self, name: str) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            self.fail(name, error)
            raise

    def recording(self, register: Callable[..., Any], context_class: type) -> Callable[..., Any]:
        @functools.wraps(register)
        def recorded(*arguments: Any, **keywords: Any) -> Any:
            if self._channel.stack() or not arguments:
                return register(*arguments, **keywords)
            self._observe(arguments[0], context_class)
            try:
                result = register(*arguments, **keywords)
                if inspect.iscoroutine(result):
                    self.fail("entry", RuntimeError("its register() is async, and Hermes never awaits it"))
                return result
            except Exception as error:
                raised = self._channel.raised(error)
                # A `register` that cannot take `ctx` fails before it has a frame.
                raised["frames"] = raised["frames"] or defined_at(register)
                self.failed = True
                self._channel.send("failure", step="register", raised=raised)
                raise

        return recorded

    def observe_profiles(self, providers: ModuleType) -> None:
        register = providers.register_provider

        def register_provider(profile: Any) -> None:
            register(profile)
            if self._channel.is_plugin(sys._getframe(1).f_code.co_filename):
                self.profiles += 1
                self._record("model_provider", profile.name, {}, self._channel.stack())

        vars(providers)["register_provider"] = register_provider

    def record_served_tools(self) -> None:
        for provider in self.providers:
            # Hermes asks only after `initialize`, so a provider may well be unable to answer yet.
            with suppress(Exception):
                for schema in provider.get_tool_schemas():
                    place = defined_at(provider.get_tool_schemas)
                    self._record("tool", schema["name"], {"schema": schema}, place, served=True)

    def _leads_to_entry(self, path: str) -> bool:
        is_package = os.path.basename(path) == "__init__.py"
        return path == self._entry or (is_package and self._entry.startswith(os.path.dirname(path) + os.sep))

    def _observe(self, context: object, context_class: type) -> None:
        """Give the object a subclass of its own class, so that it is still what Hermes would pass."""
        base = type(context)

        def __getattribute__(context: Any, name: str) -> Any:
            try:
                member = base.__getattribute__(context, name)
            except AttributeError:
                if (fallback := getattr(base, "__getattr__", None)) is None:
                    raise
                member = fallback(context, name)
            if name.startswith("register_") and callable(member):
                return self._registrar(name, member, getattr(context_class, name, None))
            return self._setting_reader(member) if name == "get_config" else member

        members = {"__getattribute__": __getattribute__, "__module__": base.__module__, "__slots__": ()}
        context.__class__ = type(base.__name__, (base,), members)

    def _setting_reader(self, get_config: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(get_config)
        def reader(key: str, *arguments: Any, **keywords: Any) -> Any:
            with self._watch.paused():
                value = get_config(key, *arguments, **keywords)
            if not value:
                self._watch.note("setting", key)
            return value

        return reader

    def _registrar(self, name: str, method: Callable[..., Any], full: Callable[..., Any] | None) -> Callable[..., Any]:
        @functools.wraps(method)
        def registrar(*arguments: Any, **keywords: Any) -> Any:
            self._depth += 1
            try:
                with self._watch.paused():
                    result = method(*arguments, **keywords)
            finally:
                self._depth -= 1
            if not self._depth:
                # A provider's `ctx` takes any arguments, so their names come from the full one.
                named = functools.partial(full, None) if full else method
                with suppress(Exception), self._watch.paused():
                    self._accepted(name, inspect.signature(named).bind(*arguments, **keywords).arguments)
            return result

        return registrar

    def _accepted(self, method: str, arguments: dict[str, Any]) -> None:
        kind, first = method.removeprefix("register_"), next(iter(arguments.values()), None)
        self._record(kind, getattr(first, "name", first), arguments, self._channel.stack())
        if kind in ("memory_provider", "context_engine"):
            self.providers.append(first)

    def _record(
        self, kind: str, name: object, arguments: dict[str, Any], frames: list[Place], *, served: bool = False
    ) -> None:
        described = {key: describe(value, unwrap=kind == "hook") for key, value in arguments.items()}
        known = text(name) if isinstance(name, str) else None
        self._channel.send("registration", kind=kind, name=known, frames=frames, arguments=described, served=served)
