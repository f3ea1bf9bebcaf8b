"""Runs in an installed Hermes's interpreter and writes what that Hermes offers plugins, as JSON.

    python -I -S -B script.py SCRATCH CODE

CODE is the folder that holds `hermes_cli`. SCRATCH holds `classes.json`, the base classes to describe, and receives
`survey.json`. This file needs only the standard library and loads none of the user's plugins. Signatures are in the
notation of `analysis/contract/notation.py`.
"""

from __future__ import annotations

import ast
import dataclasses
import functools
import importlib
import importlib.metadata
import importlib.util
import inspect
import json
import os
import re
import site
import sys
import textwrap
from collections.abc import Callable, Iterator
from pathlib import Path
from types import ModuleType
from typing import Any

WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC
CHANGES = {
    *(f"os.{name}" for name in ("chmod", "chown", "mkdir", "remove", "rmdir", "setxattr", "truncate", "utime")),
    *("shutil.rmtree", "sqlite3.connect"),
}
MOVES = {"os.link", "os.rename", "os.symlink"}
REFUSED = {
    *(f"os.{name}" for name in ("exec", "fork", "kill", "killpg", "posix_spawn", "spawn", "system")),
    *("socket.connect", "socket.getaddrinfo", "socket.sendto", "subprocess.Popen"),
}


def keep_to(scratch: Path) -> None:
    """Hermes's modules may install packages or tidy their `.env` on import. A survey must leave no trace."""

    def audit(event: str, arguments: tuple[Any, ...]) -> None:
        if event in REFUSED:
            raise PermissionError(f"{event} is not allowed during a survey")
        if event in CHANGES or event in MOVES or (event == "open" and arguments[2] & WRITING):
            for path in arguments[: 2 if event in MOVES else 1]:
                name = os.devnull if isinstance(path, int) else os.path.realpath(os.fsdecode(path))
                if name != os.devnull and not Path(name).is_relative_to(scratch):
                    raise PermissionError(f"{name} may not be changed during a survey")

    sys.addaudithook(audit)


def shut_out_plugins() -> None:
    """Leave only what Hermes's own code imports by name. Importing it also starts Hermes's searches for plugins."""
    # `pip install -e` leaves a `.pth` file, which runs code and puts a workspace on the search path.
    site.addsitedir = lambda sitedir, known_paths=None: sys.path.append(sitedir)
    sys.modules["sitecustomize"] = ModuleType("sitecustomize")
    site.main()
    importlib.metadata.entry_points = lambda **_: importlib.metadata.EntryPoints()
    by_path = importlib.util.spec_from_file_location

    def spec_from_file_location(name: str, location: Any = None, **options: Any) -> Any:
        if "plugins" in Path(location or "").parts:
            raise ImportError("no plugin is loaded during a survey")
        return by_path(name, location, **options)

    importlib.util.spec_from_file_location = spec_from_file_location


def load(dotted: str) -> Any:
    module, _, name = dotted.rpartition(".")
    return getattr(importlib.import_module(module), name)


def default_source(value: object) -> str:
    plain = value is None or isinstance(value, str | int | float)
    return repr(value) if plain and not re.search(r"[,()@]", repr(value)) else "..."


def parameters(function: Callable[..., Any]) -> Iterator[str]:
    listed = list(inspect.signature(function).parameters.values())
    previous = None
    for parameter in listed[1:] if listed and listed[0].name in ("self", "cls") else listed:
        kind = parameter.kind
        if previous is parameter.POSITIONAL_ONLY and kind is not previous:
            yield "/"
        if kind is parameter.KEYWORD_ONLY and previous not in (kind, parameter.VAR_POSITIONAL):
            yield "*"
        stars = "*" if kind is parameter.VAR_POSITIONAL else "**" if kind is parameter.VAR_KEYWORD else ""
        default = "" if parameter.default is parameter.empty else f"={default_source(parameter.default)}"
        yield stars + parameter.name + default
        previous = kind
    if previous is inspect.Parameter.POSITIONAL_ONLY:
        yield "/"


def members(cls: type) -> dict[str, str]:
    found = {}
    for name in dir(cls):
        member = inspect.getattr_static(cls, name)
        abstract = "abstract " if name in getattr(cls, "__abstractmethods__", ()) else ""
        if name.startswith("_") and not abstract:
            continue
        if isinstance(member, property | functools.cached_property):
            found[name] = f"{abstract}property {name}"
        elif inspect.isroutine(function := getattr(cls, name)):
            waits = "async " if inspect.iscoroutinefunction(function) else ""
            found[name] = f"{abstract}{waits}{name}({', '.join(parameters(function))})"
        else:
            found[name] = name
    return found


def context_members() -> dict[str, str]:
    cls = load("hermes_cli.plugins.PluginContext")
    assigned = [
        node.attr
        for base in cls.__mro__
        if inspect.isfunction(base.__init__)
        for node in ast.walk(ast.parse(textwrap.dedent(inspect.getsource(base.__init__))))
        if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store) and not node.attr.startswith("_")
    ]
    return {name: name for name in assigned} | members(cls)


def root() -> Path:
    return Path(load("hermes_cli.__file__")).parent.parent


def constant(name: str) -> Any:
    """Read from the text of the command line's modules, which change the installation when they are imported."""
    for path in sorted((root() / "hermes_cli").glob("*.py")):
        text = path.read_text(encoding="utf-8")
        for node in ast.parse(text).body if re.search(rf"^{name}\b", text, re.MULTILINE) else ():
            if isinstance(node, ast.Assign | ast.AnnAssign) and node.value:
                target = node.targets[0] if isinstance(node, ast.Assign) else node.target
                if ast.unparse(target) == name:
                    return ast.literal_eval(node.value.args[0] if isinstance(node.value, ast.Call) else node.value)
    raise LookupError(name)


@functools.cache
def builtin_tools() -> dict[str, str]:
    """Each tool's toolset."""
    load("tools.registry.discover_builtin_tools")()
    return load("tools.registry.registry").get_tool_to_toolset_map()


def modules() -> set[str]:
    """A checkout is itself on `sys.path`; a wheel shares its folder with other distributions."""
    if (root() / "pyproject.toml").is_file():
        paths = [path.relative_to(root()) for pattern in ("*.py", "*/__init__.py") for path in root().glob(pattern)]
    else:
        paths = [path for path in importlib.metadata.files("hermes-agent") or () if path.suffix == ".py"]
    return {name for path in paths if (name := path.parts[0].removesuffix(".py")).isidentifier()} - {"setup", "tests"}


NAMES: dict[str, Callable[[], Any]] = {
    "hooks": lambda: load("hermes_cli.plugins.VALID_HOOKS"),
    "middleware": lambda: load("hermes_cli.middleware.VALID_MIDDLEWARE"),
    "capabilities": lambda: load("hermes_cli.plugin_capabilities.VALID_CAPABILITY_IDS"),
    "platform_fields": lambda: [
        field.name
        for field in dataclasses.fields(load("gateway.platform_registry.PlatformEntry"))
        if field.name != "source"
    ],
    "profile_fields": lambda: [field.name for field in dataclasses.fields(load("providers.base.ProviderProfile"))],
    "tools": builtin_tools,
    "toolsets": lambda: builtin_tools().values(),
    "slash_commands": lambda: [
        name for command in load("hermes_cli.commands.COMMAND_REGISTRY") for name in (command.name, *command.aliases)
    ],
    "cli_commands": lambda: constant("_BUILTIN_SUBCOMMANDS"),
    "auxiliary_tasks": lambda: [row[0] for row in constant("_AUX_TASKS")],
    "modules": modules,
}


def survey(classes: list[str]) -> dict[str, Any]:
    """A list or class that this Hermes lacks, or keeps elsewhere, is named under `unread` with the reason."""
    found = {"version": str(load("hermes_cli.__version__")), "members": context_members()}
    names, described, unread = {}, {}, {}
    for kind, read in NAMES.items():
        try:
            names[kind] = sorted(set(read()))
        except Exception as error:
            unread[kind] = repr(error)
    for dotted in classes:
        try:
            described[dotted] = members(load(dotted))
        except Exception as error:
            unread[dotted] = repr(error)
    return found | {"names": names, "base_classes": described, "unread": unread}


def main(scratch: Path, code: str) -> None:
    keep_to(scratch)
    shut_out_plugins()
    if code not in sys.path:
        sys.path.insert(0, code)
    found = survey(json.loads((scratch / "classes.json").read_bytes()))
    (scratch / "survey.json").write_text(json.dumps(found), encoding="utf-8")
    # Threads that Hermes's modules started must not keep the process alive.
    os._exit(0)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), sys.argv[2])
