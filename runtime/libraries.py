"""What a plugin says that it needs, against what is installed with the host."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from ..analysis.plugin import Plugin

_MANIFEST_KEYS = ("python_dependencies", "pip_dependencies", "dependencies")
_NAME = re.compile(r"\s*([A-Za-z0-9][\w.-]*)")


def declared_and_missing(plugin: Plugin, site_folders: Sequence[Path]) -> list[str]:
    """Distributions, by their normalised names. Which modules one would bring cannot be known until it is there."""
    records = (record for folder in site_folders for record in folder.glob("*.*-info"))
    installed = {_normal(record.stem.partition("-")[0]) for record in records}
    names = (_normal(found[1]) for text in _requirements(plugin) if _applies(text) and (found := _NAME.match(text)))
    return [name for name in dict.fromkeys(names) if name not in installed]


def installed_elsewhere(module: str, site_folders: Sequence[Path]) -> bool:
    """Whether a path file, such as an editable install writes, leads to the module."""
    for folder in site_folders:
        for file in (*folder.glob("*.pth"), *folder.glob("__editable__*.py")):
            with suppress(OSError, ValueError):
                text = file.read_text()
                places = (Path(line, module) for line in text.splitlines() if line.startswith("/"))
                if f"'{module}':" in text or any(path.exists() or path.with_suffix(".py").exists() for path in places):
                    return True
    return False


def _requirements(plugin: Plugin) -> Iterator[str]:
    for key in _MANIFEST_KEYS if plugin.manifest else ():
        yield from _strings(plugin.manifest and plugin.manifest.data.get(key))
    for folder in dict.fromkeys(
        (plugin.root, plugin.project.folder if plugin.project else plugin.repository, plugin.repository)
    ):
        if listed := plugin.files.document(folder / "requirements.txt"):
            yield from listed.text.splitlines()
        if project := plugin.files.document(folder / "pyproject.toml"):
            with suppress(ValueError, RecursionError, AttributeError):
                yield from _strings(tomllib.loads(project.text).get("project", {}).get("dependencies"))


def _applies(requirement: str) -> bool:
    """False for one that is meant for another system."""
    from packaging.markers import Marker

    try:
        return ";" not in requirement or Marker(requirement.partition(";")[2].partition("#")[0].strip()).evaluate()
    except (ValueError, LookupError):
        return True


def _strings(value: object) -> list[str]:
    """Those of a list, or of a mapping of lists such as `{python: [...]}`."""
    items = value.values() if isinstance(value, dict) else [value]
    return [text for item in items for text in (item if isinstance(item, list) else [item]) if isinstance(text, str)]


def _normal(name: str) -> str:
    return re.sub(r"[-_.]+", "_", name).lower()
