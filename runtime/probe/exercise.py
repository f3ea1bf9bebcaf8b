"""Call a tool or fire a hook of the plugin that has been loaded."""

from __future__ import annotations

import inspect
import json
import logging
import os
from collections.abc import Callable
from importlib import import_module
from types import SimpleNamespace
from typing import Any

from .channel import Channel, text
from .describe import defined_at, name_of
from .host import Host
from .recorder import Recorder

SESSION = "doctor"


def call_tool(channel: Channel, host: Host, recorder: Recorder, tool: str, arguments: dict[str, Any]) -> None:
    errors: list[BaseException] = []

    def keep(record: logging.LogRecord) -> bool:
        if record.exc_info and record.exc_info[1]:
            errors.append(record.exc_info[1])
        return False

    logging.getLogger("tools.registry").addFilter(keep)
    value = None
    if tool in host.tools():
        value = host.dispatch(tool, arguments, {"task_id": SESSION, "session_id": SESSION, "user_task": None})
    else:
        try:
            value = _call_served(recorder.providers[0], tool, arguments)
        except Exception as error:
            errors.append(error)
    raised = channel.raised(errors[0]) if errors else None
    channel.send("answer", callback=tool, value=_plain(value), raised=raised, frames=[])


def fire_hook(
    channel: Channel, host: Host, hook: str, payload: dict[str, Any], objects: list[str], narrow: bool, awaits: bool
) -> None:
    """The values under the keys in `objects` get attributes. `narrow` and `awaits` say how this Hermes calls."""
    for callback in list(host.hooks().get(hook, ())):
        sent = {key: _as_object(value) if key in objects else _plain(value) for key, value in payload.items()}
        value = raised = None
        try:
            value = callback(**(_accepted(callback, sent) if narrow else sent))
            if inspect.iscoroutine(value):
                if not awaits:
                    value.close()
                    raise RuntimeError("the callback is async, and this Hermes never awaits it")
                value = import_module("asyncio").run(value)
        except Exception as error:
            value, raised = None, channel.raised(error)
        place = defined_at(callback)
        channel.send("answer", callback=name_of(callback), value=_plain(value), raised=raised, frames=place)


def check_arguments(schema: object, arguments: object) -> list[str]:
    """A stranger's schema can name a URL or hold a pattern that never ends, so it too is used only in a sandbox.

    This runs in our own interpreter, which has jsonschema.
    """
    validator = import_module("jsonschema").Draft202012Validator(schema)
    try:
        return [f"{error.json_path}: {text(error.message)}" for error in validator.iter_errors(arguments)]
    except Exception:
        # A faulty schema has its own rule, and does not keep Hermes from calling the tool.
        return []


def _call_served(provider: Any, tool: str, arguments: dict[str, Any]) -> object:
    if hasattr(provider, "initialize"):
        provider.initialize(session_id=SESSION, hermes_home=os.environ["HERMES_HOME"], platform="cli")
    return provider.handle_tool_call(tool, arguments)


def _accepted(callback: Callable[..., Any], payload: dict[str, Any]) -> dict[str, Any]:
    parameters = inspect.signature(callback).parameters
    takes_all = any(each.kind is each.VAR_KEYWORD for each in parameters.values())
    return {key: value for key, value in payload.items() if takes_all or key in parameters}


def _as_object(value: object) -> object:
    return SimpleNamespace(**{key: _as_object(item) for key, item in value.items()}) if type(value) is dict else value


def _plain(value: object) -> object:
    try:
        return json.loads(json.dumps(value, default=lambda item: text(repr(item))))
    except (TypeError, ValueError, RecursionError):
        return text(repr(value))
