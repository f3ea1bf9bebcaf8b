"""What calls to Python's built-ins and standard library do, for those that plugins use to build their tables."""

from __future__ import annotations

from ...values import Const, Container, External, Member, Unknown, Value
from ..arguments import Call
from . import disk, importing, iterables, objects, wrappers

_MODELS = disk.MODELS | importing.MODELS | iterables.MODELS | objects.MODELS | wrappers.MODELS
_ONLY_LOOK = ("print", "repr", "id", "hash", "format")
_UNBOUND_METHODS = ("str.", "list.", "dict.", "set.")
_PACKAGES_THAT_ONLY_LOOK = ("logging.", "inspect.", "warnings.", "traceback.", "loguru.", "structlog.")
_TEXT_RESULTS = ("repr", "json.dumps", "yaml.dump", "yaml.safe_dump", "textwrap.", "os.path.expanduser", "os.getcwd")
_PATH_RESULTS = ("pathlib.Path.home", "pathlib.Path.cwd", "hermes_constants.get_hermes_home")


def call_external(callee: External, call: Call) -> Value:
    name, host = callee.name, call.evaluator.host
    if model := _MODELS.get(name):
        return model(call)
    if name.startswith(_UNBOUND_METHODS) and call.positional:
        on_first = call.with_first(())
        owner = on_first.positional.pop(0).value
        if isinstance(owner, Const | Container):
            return call.evaluator.invoke(Member(owner, name.partition(".")[2], call.site), on_first)
    if name in _ONLY_LOOK or name.startswith(_PACKAGES_THAT_ONLY_LOOK):
        if name.startswith("inspect.") and any(map(host.reaches, call.values())):
            host.probed.add(None)
    elif result := host.call_hermes(name, call):
        return result
    else:
        call.give_away()
    type = "str" if name.startswith(_TEXT_RESULTS) else "Path" if name in _PATH_RESULTS else None
    return Unknown(call.site, type, name)
