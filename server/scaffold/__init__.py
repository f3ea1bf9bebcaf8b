"""Write a new plugin. The templates beside this file are written as the rules' examples are."""

from __future__ import annotations

import os
import re
from typing import TYPE_CHECKING

from ..errors import CheckError

if TYPE_CHECKING:
    from pathlib import Path

KINDS = ("tools", "hooks", "memory", "context-engine", "platform", "model-provider")


def new_plugin(folder: Path, kind: str) -> list[Path]:
    """Fill a new or empty folder, whose name is the plugin's, and return the files. Raises CheckError."""
    if kind not in KINDS:
        raise CheckError(f"'{kind}' is not a kind of plugin. Choose from: {', '.join(KINDS)}")
    # It becomes part of a module's name, and of a tool's, which model APIs cap at 64 characters.
    if not re.fullmatch(r"[a-z][a-z0-9_-]{0,47}", folder.name):
        raise CheckError(
            f"'{folder.name}' cannot name a plugin: start with a letter, and use at most 48 of a-z, 0-9, - and _"
        )
    texts = {folder / name: text for name, text in _filled_in(kind, folder.name).items() if text}
    try:
        if os.path.lexists(folder) and (not folder.is_dir() or set(os.listdir(folder)) - {".git"}):
            raise CheckError(f"'{folder}' already exists, and nothing is overwritten")
        for path, text in texts.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("x", encoding="utf-8") as file:
                file.write(text)
    except OSError as error:
        raise CheckError(f"'{folder}' cannot be written ({error.strerror})") from error
    return list(texts)


def _filled_in(kind: str, name: str) -> dict[str, str | None]:
    from importlib.resources import files
    from string import Template

    from ...analysis.rules.examples import read_files

    text = "".join((files(__name__) / f"{part}.txt").read_text(encoding="utf-8") for part in (kind, "common"))
    module = name.replace("-", "_")
    return read_files(Template(text).substitute(name=name, module=module, MODULE=module.upper()))
