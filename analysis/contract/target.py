"""The Hermes that a plugin is judged against, and how severe a difference between versions is."""

from __future__ import annotations

from enum import StrEnum
from typing import NamedTuple

from ..findings import Severity
from .versions import Availability, Version, read_clauses

OLDEST = Version(0, 19, 0)
"""The oldest release that a manifest without `requires_hermes` is taken to admit."""
DEFAULT = Version(0, 20, 2)
"""The newest release whose behaviour was confirmed by running it."""
NEWEST = Version(0, 23, 5)
"""The newest release of which the contract knows anything."""


class Origin(StrEnum):
    SETTING = "setting"
    INSTALLED = "installed"
    DEFAULT = "default"
    MANIFEST = "requires_hermes"


class Shortfall(NamedTuple):
    """A release that matters to this plugin and lacks something that the plugin relies on."""

    severity: Severity
    version: Version
    """The release that lacks it: the target, or else the oldest that the manifest admits."""
    needs: Version
    """What `requires_hermes` would have to ask for."""
    on_target: bool

    @property
    def where(self) -> str:
        """Completes "It fails on ..."."""
        return f"Hermes {self.version}" + ("" if self.on_target else ", which the manifest admits")


class Target(NamedTuple):
    version: Version = DEFAULT
    origin: Origin = Origin.DEFAULT
    floor: Version = OLDEST
    """The oldest release that the manifest admits."""

    @classmethod
    def choose(
        cls, setting: Version | None = None, installed: Version | None = None, requires_hermes: str = ""
    ) -> Target:
        """The user's setting, else the installed Hermes, else the default; a higher floor in the manifest raises it."""
        version = setting or installed or DEFAULT
        origin = Origin.SETTING if setting else Origin.INSTALLED if installed else Origin.DEFAULT
        floors = [clause.floor for clause in read_clauses(requires_hermes) if clause.floor and not clause.is_date]
        floor = max(floors, default=min(OLDEST, version))
        return cls(floor, Origin.MANIFEST, floor) if floor > version else cls(version, origin, floor)

    def has(self, availability: Availability) -> bool:
        """Whether the target certainly has it."""
        return availability.present(self.version)

    def lacks(self, availability: Availability) -> bool:
        """Whether the target certainly lacks it."""
        return availability.absent(self.version)

    def shortfall(self, availability: Availability, severity: Severity = Severity.ERROR) -> Shortfall | None:
        """Judge code that needs something, or that is broken until some change. None means nothing to report.

        `severity` is what failing on the target deserves. It drops to a warning when the target is only the default,
        and to info when the target is fine and only an older release that the manifest admits is not.
        """
        if availability.first is None:
            return None
        if availability.absent(self.version):
            if severity is Severity.ERROR and self.origin is Origin.DEFAULT:
                severity = Severity.WARNING
            return Shortfall(severity, self.version, availability.first, on_target=True)
        if availability.absent(self.floor):
            return Shortfall(Severity.INFO, self.floor, availability.first, on_target=False)
        return None

    @property
    def unknown_severity(self) -> Severity:
        """For a name that the contract does not list, which a later Hermes may well have."""
        return Severity.WARNING if self.version > NEWEST else Severity.ERROR

    def __str__(self) -> str:
        return f"Hermes {self.version} ({self.origin})"
