"""The settings that come from the editor. Those of the project are in `analysis.settings`."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

from ...analysis.contract import Version

SECTION = "hermesPluginLsp"

_FIELDS: dict[str, tuple[str, type]] = {
    "hermes": ("hermes", str),
    "hermesVersion": ("hermes_version", str),
    "doctorOnSave": ("doctor_on_save", bool),
}


@dataclass(frozen=True)
class Options:
    hermes: str = ""
    """Where Hermes is installed. Empty to look for it."""
    hermes_version: str = ""
    """The target for a project that pins none."""
    doctor_on_save: bool = True

    def updated(self, given: object, complain: Callable[[str], None]) -> Options:
        """With the values of a section, which may still be wrapped in its name. A wrong value changes nothing."""
        section = given.get(SECTION, given) if isinstance(given, dict) else None
        changes = {}
        for key, (field, kind) in _FIELDS.items():
            value = section.get(key) if isinstance(section, dict) else None
            if key == "hermesVersion" and isinstance(value, str) and value and not _is_version(value):
                complain(f"'{SECTION}.{key}' must be a version such as 0.20.2")
            elif isinstance(value, kind):
                changes[field] = value
            elif value is not None:
                complain(f"'{SECTION}.{key}' must be {'text' if kind is str else 'true or false'}")
        return replace(self, **changes)


def _is_version(text: str) -> bool:
    try:
        Version.parse(text)
    except ValueError:
        return False
    return True
