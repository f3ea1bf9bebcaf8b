"""Paths, and the data files beside the code."""

from __future__ import annotations

import json
import os
from collections.abc import Callable
from fnmatch import fnmatch
from functools import lru_cache
from pathlib import Path
from typing import Any

import yaml

from ...python.line import Site
from ...values import (
    Const,
    Entry,
    External,
    Instance,
    Item,
    Mapping,
    Partial,
    Sequence,
    Unknown,
    Value,
    options,
    text_of,
)
from ..arguments import Call, Model
from ..branches import join
from ..containers import NotPlain, plain
from ..operators import constant

MAX_DATA = 1 << 20
_DATA_SUFFIXES = (".json", ".yaml", ".yml")
_SAME_PATH = ("resolve", "absolute", "expanduser")
_DERIVED_PATH = ("joinpath", "with_name", "with_suffix", "with_stem", "relative_to", "as_posix")


def path_of(value: Value | None) -> Path | None:
    return Path(value.value) if isinstance(value, Const) and isinstance(value.value, str | Path) else None


def _pure(function: Callable[..., object], type: str) -> Model:
    """A function of paths that touches no file."""

    def model(call: Call) -> Value:
        choices = options(call[0]) if call.positional else ()
        try:
            rest = [plain(argument.value) for argument in call.positional[1:]]
            if choices and not call.spread:
                return join([constant(function(plain(first), *rest), call.site) for first in choices])
        except (NotPlain, TypeError, ValueError):
            pass
        return call.unknown(type)

    return model


def _absolute(path: str | Path) -> str:
    if not os.path.isabs(path):
        raise NotPlain  # It depends on Hermes's working folder.
    return os.path.normpath(path)


def call_path_method(owner: Value, name: str, call: Call) -> Value:
    on_path = call.with_first([owner])
    if name in _SAME_PATH:
        return _pure(lambda path, *_: Path(_absolute(path)), "Path")(on_path)
    if name in _DERIVED_PATH:
        return _pure(getattr(Path, name), "str" if name == "as_posix" else "Path")(on_path)
    if name in ("exists", "is_file", "is_dir"):
        return _exists(name)(on_path)
    if name in ("iterdir", "glob"):
        return _listed(
            on_path, text_of(call.get(0) or Const("*")), lambda folder, name: Const(folder / name, call.site)
        )
    if name == "open":
        return _open(on_path)
    return _read(on_path) if name in ("read_text", "read_bytes") else call.unknown()


def _inside(call: Call) -> Path | None:
    path = path_of(call[0])
    return call.evaluator.modules.own_path(path) if path else None


def _exists(test: str) -> Model:
    def model(call: Call) -> Value:
        path, files = _inside(call), call.evaluator.inputs
        is_folder = files.listing(path.parent).get(path.name) if path else None
        # What is missing now may be generated or installed later.
        return call.unknown("bool") if is_folder is None else Const(test == "exists" or is_folder == ("dir" in test))

    return model


def _listed(call: Call, pattern: str | None, make: Callable[[Path, str], Value]) -> Value:
    folder, files = _inside(call), call.evaluator.inputs
    if folder is None or pattern is None or "**" in pattern or not files.listing(folder):
        return call.unknown()
    found = [(folder, "")]
    for part in pattern.split("/"):
        folders = [parent / name for parent, name in found]
        found = [(parent, name) for parent in folders for name in files.listing(parent) if fnmatch(name, part)]
        call.evaluator.step(call.site.line, len(found))
    return Sequence("list", [Item(make(parent, name)) for parent, name in found if name != "__pycache__"], call.site)


def _read(call: Call) -> Value:
    path = _inside(call)
    document = call.evaluator.inputs.document(path) if path and path.suffix in _DATA_SUFFIXES else None
    known = document and 0 < len(document.text) <= MAX_DATA
    return Const(document.text, call.site) if document and known else call.unknown("str")


def _open(call: Call) -> Value:
    file = Instance(None, call.site)
    file.open = True
    file.attributes["read"] = Partial(External("typing.cast"), [file, _read(call)])
    return file


@lru_cache(maxsize=32)
def _parsed(text: str, is_yaml: bool) -> Any:
    try:
        return yaml.safe_load(text) if is_yaml else json.loads(text)
    except (ValueError, yaml.YAMLError, RecursionError):
        return NotPlain


def _load(is_yaml: bool) -> Model:
    def model(call: Call) -> Value:
        evaluator, given = call.evaluator, call[0]
        if isinstance(given, Instance) and "read" in given.attributes:
            given = evaluator.call(given.attributes["read"], site=call.site)
        text = text_of(given)
        return call.unknown() if text is None else _data(call, _parsed(text, is_yaml), call.site)

    return model


def _data(call: Call, data: object, site: Site) -> Value:
    evaluator = call.evaluator
    if isinstance(data, dict | list):
        evaluator.step(site.line)
    if isinstance(data, dict):
        entries = {key: Entry(Const(key, site), _data(call, item, site)) for key, item in data.items()}
        return evaluator.made(Mapping(entries, site))
    if isinstance(data, list):
        return evaluator.made(Sequence("list", [Item(_data(call, item, site)) for item in data], site))
    # A switch in a data file is a setting: its user may turn it either way.
    if isinstance(data, bool):
        return Unknown(site, "bool")
    return Const(data, site) if data is None or isinstance(data, str | int | float) else Unknown(site)


MODELS: dict[str, Model] = {
    **dict.fromkeys(("pathlib.Path", "pathlib.PurePath"), _pure(Path, "Path")),
    **{f"os.path.{name}": _pure(getattr(os.path, name), "str") for name in ("join", "dirname", "basename", "normpath")},
    "os.path.splitext": _pure(os.path.splitext, "tuple"),
    **dict.fromkeys(("os.path.abspath", "os.path.realpath"), _pure(_absolute, "str")),
    **{f"os.path.{name}": _exists(name) for name in ("exists", "isfile", "isdir")},
    "os.listdir": lambda call: _listed(call, "*", lambda _, name: Const(name, call.site)),
    **dict.fromkeys(("open", "io.open"), _open),
    **dict.fromkeys(("json.load", "json.loads"), _load(is_yaml=False)),
    **dict.fromkeys(("yaml.safe_load", "yaml.load"), _load(is_yaml=True)),
}
