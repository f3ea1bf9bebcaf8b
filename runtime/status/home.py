"""A Hermes home and its `config.yaml`, which is only read, and none of whose values is ever shown."""

from __future__ import annotations

import os
import re
from functools import cached_property
from pathlib import Path

from ...analysis.files import Files
from ...analysis.manifest import Manifest, read_manifest
from ..installation import hermes_home


class Home:
    def __init__(self, folder: Path, project: Path | None, files: Files) -> None:
        self.folder = folder
        self.project = project
        """The folder that Hermes is started in."""
        self.files = files

    @classmethod
    def current(cls, project: Path | None, files: Files) -> Home:
        """The home of the profile that a bare `hermes` uses."""
        folder = hermes_home()
        chosen = files.document(folder / "active_profile") if folder.parent.name != "profiles" else None
        profile = chosen.text.strip() if chosen else ""
        named = profile != "default" and re.fullmatch(r"[\w-]+", profile)
        return cls(folder / "profiles" / profile if named else folder, project, files)

    @cached_property
    def roots(self) -> dict[str, Path]:
        """The user's own discovery roots, by source, in override order."""
        roots = {"user": self.folder / "plugins"}
        if self.project and self.project / ".hermes" != self.folder:
            roots["project"] = self.project / ".hermes" / "plugins"
        return roots

    @cached_property
    def _config(self) -> Manifest | None:
        return self.files.parsed(self.folder / "config.yaml", read_manifest)

    @property
    def problem(self) -> str | None:
        """It leaves out the parser's reason, which can quote the file."""
        if self._config and self._config.error:
            line = self._config.error.span.first.line + 1
            return f"{self._config.document.path} cannot be read at line {line}, so it counts as empty"
        return None

    def setting(self, *route: str) -> object:
        value: object = self._config.data if self._config else None
        for key in route:
            value = value.get(key) if isinstance(value, dict) else None
        return [_expanded(item) for item in value] if isinstance(value, list) else _expanded(value)

    def lists(self, key: str, *names: str) -> bool:
        """Whether `plugins.enabled` or `plugins.disabled` has one of the names."""
        listed = self.setting("plugins", key)
        return isinstance(listed, list) and any(name in listed for name in names)


def is_on(value: object) -> bool:
    return str(value).strip().lower() in ("1", "true", "yes", "on")


def _expanded(value: object) -> object:
    if isinstance(value, str) and "${" in value:
        return re.sub(r"\$\{([^}]+)\}", lambda found: os.environ.get(found[1], found[0]), value)
    return value
