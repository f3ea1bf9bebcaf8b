"""The stand-in's `ctx`: Hermes's members and signatures, and its refusals where they end a `register`."""

from __future__ import annotations

import os
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from ..host import Subject
from .absent import Partial, StandInLacks
from .signatures import method

_RESERVED_SETTINGS = ("model", "plugins", "security", "settings")


class PluginToolOverrideError(PermissionError):
    pass


class Tool(NamedTuple):
    handler: Callable[..., Any]
    is_async: bool


class Registry:
    """What the members of `ctx` do. One without a method here accepts its arguments and returns None."""

    def __init__(self, facts: dict[str, Any], subject: Subject) -> None:
        self._facts = facts
        self._subject = subject
        self._settings: dict[str, Any] = {}
        self.tools: dict[str, Tool] = {}
        self.hooks: dict[str, list[Callable[..., Any]]] = {}
        stated = facts["manifest"]
        self.manifest = Partial("ctx.manifest", name=subject.name, key=subject.name, path=subject.folder, **stated)
        self.plugin_id = subject.name
        self.profile_name = "default"
        state: dict[str, Any] = {}
        folder = Path(os.environ["HERMES_HOME"], "plugin-data", subject.name)
        read = lambda key, default=None: state.get(key, default)  # noqa: E731
        self.state = Partial("ctx.state", get=read, set=state.__setitem__, data_dir=folder, path=folder / "state.json")

    def register_tool(self, name: str, handler: Any, is_async: bool = False, override: bool = False, **_: Any) -> None:
        if override and not self._subject.may_override:
            raise PluginToolOverrideError(f"the operator has not allowed this plugin to override the tool {name!r}")
        self.tools[name] = Tool(handler, is_async)

    def register_hook(self, hook_name: str, callback: Any, **_: Any) -> None:
        self.hooks.setdefault(hook_name, []).append(callback)

    def register_command(self, name: str, **_: Any) -> None:
        _need(isinstance(name, str), AttributeError("a command's name must be a string"))

    def register_skill(self, name: str, path: Any, **_: Any) -> None:
        _need(re.fullmatch(r"[\w-]+", name, re.ASCII), ValueError(f"{name!r} is not a valid name for a skill"))
        if not (Path(path) if self._facts["skill_path_may_be_text"] else path).exists():
            raise FileNotFoundError(f"there is no skill file at {path}")

    def register_platform(self, entry_kwargs: dict[str, Any] | None = None, **_: Any) -> None:
        for keyword in entry_kwargs or ():
            _need(keyword in self._facts["platform_fields"], TypeError(f"a platform has no field {keyword!r}"))

    def register_auxiliary_task(self, key: str, **_: Any) -> None:
        valid = isinstance(key, str) and re.fullmatch(r"\w+", key) and key not in self._facts["auxiliary_tasks"]
        _need(valid, ValueError(f"{key!r} cannot be the key of a plugin's auxiliary task"))

    def register_slack_action_handler(self, action_id: object, callback: object) -> None:
        _need(action_id and callable(callback), ValueError("a Slack action needs an id and a callable"))

    def register_approval_transport(self, name: str, present_fn: object) -> None:
        valid = re.fullmatch(r"(?!builtin$)[a-z0-9][a-z0-9_-]{0,63}", str(name).strip().lower())
        _need(valid, ValueError(f"{name!r} cannot be the name of an approval transport"))
        _need(callable(present_fn), TypeError("present_fn must be callable"))

    def register_system_prompt_section(
        self, id: str, content: object, position: str = "after_memory", max_chars: int = 4000
    ) -> None:
        _need(re.fullmatch(r"[a-z0-9][a-z0-9._-]{0,127}", str(id)), ValueError(f"{id!r} is not a valid section id"))
        _need(isinstance(content, str) or callable(content), TypeError("content must be a string or a callable"))
        _need(position == "after_memory", ValueError(f"there is no position {position!r}"))
        _need(0 < max_chars <= 4000, ValueError("max_chars must be from 1 to 4000"))

    def register_redaction_patterns(self, patterns: Any) -> int:
        return len(list(patterns))

    def on_unload(self, callback: object) -> None:
        _need(callable(callback), TypeError("on_unload needs a callable"))

    def emit(self, event: str, payload: object = None) -> None:
        _need(event and ":" not in event, ValueError(f"{event!r} is not a valid name for an event"))
        _need(payload is None or isinstance(payload, dict), TypeError("an event's payload must be a dict"))

    def spawn_task(self, coro: Any, name: str | None = None) -> object:
        import asyncio

        return asyncio.get_running_loop().create_task(coro, name=name)

    def get_config(self, key: str, default: object = None) -> object:
        return self._settings.get(_setting(key), default)

    def set_config(self, key: str, value: object) -> None:
        self._settings[_setting(key)] = value

    def has_capability(self, capability: str) -> bool:
        return capability == "tools.override" and self._subject.may_override

    def dispatch_tool(self, **_: Any) -> None:
        raise StandInLacks("ctx.dispatch_tool")

    def call_mcp(self, **_: Any) -> None:
        raise StandInLacks("ctx.call_mcp")


def context_class(members: list[dict[str, Any]]) -> type:
    def initialise(self: Any, registry: Registry) -> None:
        self._registry = registry

    def missing(self: Any, name: str) -> Any:
        if name.startswith("_"):
            return getattr(Partial("ctx"), name)
        raise AttributeError(f"'PluginContext' object has no attribute {name!r}")

    namespace = {member["name"]: _member(member) for member in members}
    return type("PluginContext", (), {"__init__": initialise, "__getattr__": missing, **namespace})


class ProviderContext:
    """The reduced `ctx` that a category's own loader passes."""

    def __init__(self, rules: dict[str, Any], full: object) -> None:
        self._rules = rules
        self._full = full
        self.provider: object = None

    def __getattr__(self, name: str) -> Callable[..., None]:
        rules = self._rules

        def register(*arguments: Any, **keywords: Any) -> None:
            if name == rules["works"][0]:
                (self.provider,) = (*arguments, *keywords.values())
            elif rules["forwards"] and name != "register_cli_command":
                with suppress(Exception):
                    getattr(self._full, name)(*arguments, **keywords)

        if name in (*rules["works"], *rules["ignores"]) or (rules["forwards"] and name.startswith("register_")):
            return register
        raise AttributeError(f"the ctx that a provider is given has no attribute {name!r}")


def _member(member: dict[str, Any]) -> object:
    name = member["name"]
    if member["kind"] != "method":
        return property(lambda context: getattr(context._registry, name, None) or Partial(f"ctx.{name}"))

    def body(context: Any, /, **arguments: Any) -> object:
        return getattr(context._registry, name, lambda **_: None)(**arguments)

    return method(member, "PluginContext", body)


def _setting(key: str) -> str:
    parts = key.split(".") if isinstance(key, str) else [""]
    valid = all(re.fullmatch(r"[A-Za-z0-9][\w-]{0,127}", part, re.ASCII) for part in parts)
    _need(valid and parts[0].lower() not in _RESERVED_SETTINGS, ValueError(f"{key!r} is not a valid key for a setting"))
    return key


def _need(condition: object, error: Exception) -> None:
    if not condition:
        raise error
