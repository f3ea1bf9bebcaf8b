"""Put the copy of a plugin where Hermes looks: in its home, or among the installed packages."""

from __future__ import annotations

import importlib
import os
import sys
from importlib.machinery import ModuleSpec
from importlib.util import spec_from_file_location
from pathlib import Path

from .host import Subject


def install(subject: Subject) -> None:
    home = Path(os.environ["HERMES_HOME"])
    (home / "plugins").mkdir(exist_ok=True)
    if subject.entry_point:
        record = home / "site" / "plugin_under_test-0.dist-info"
        record.mkdir(parents=True)
        group = "memory_providers" if subject.loader == "memory" else "plugins"
        (record / "METADATA").write_text("Name: plugin-under-test\nVersion: 0\n")
        (record / "entry_points.txt").write_text(f"[hermes_agent.{group}]\n{subject.name} = {subject.entry_point}\n")
        sys.path[:0] = [str(record.parent), *subject.import_roots]
    else:
        (home / "plugins" / os.path.basename(subject.folder)).symlink_to(subject.folder)
    if subject.bundled_as:
        sys.meta_path.insert(0, _Bundled(subject))
    importlib.invalidate_caches()


class _Bundled:
    """Gives a bundled plugin that imports itself the copy, not the installed original."""

    def __init__(self, subject: Subject) -> None:
        self._subject = subject

    def find_spec(self, fullname: str, path: object = None, target: object = None) -> ModuleSpec | None:
        return spec_from_file_location(fullname, self._subject.entry) if fullname == self._subject.bundled_as else None
