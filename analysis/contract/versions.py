"""Hermes's version numbers, and what is known about when something arrived."""

from __future__ import annotations

import operator
import re
from functools import cache
from typing import NamedTuple

_VERSION = re.compile(
    r"v?([0-9]{1,9})(?:\.([0-9]{1,9}))?(?:\.([0-9]{1,9}))?(?:(?:[-+]|\.?(?:a|b|rc|dev|post))[\w.+-]*)?"
)
_COMPARE = {
    ">=": operator.ge,
    "<=": operator.le,
    "==": operator.eq,
    "!=": operator.ne,
    ">": operator.gt,
    "<": operator.lt,
}


class Version(NamedTuple):
    major: int
    minor: int = 0
    patch: int = 0

    @classmethod
    def parse(cls, text: str) -> Version:
        """Read `0.20`, `v0.20.2` or `0.21.0rc1`, whose suffix is dropped. Anything else raises ValueError."""
        found = _VERSION.fullmatch(text.strip())
        if found is None:
            raise ValueError(f"{text!r} is not a Hermes version such as 0.20.2")
        return cls(*(int(part) for part in found.groups("0")))

    def __str__(self) -> str:
        return f"{self.major}.{self.minor}.{self.patch}"


class Availability(NamedTuple):
    """The release that brought something, or the two between which it came. With neither, every release has it."""

    since: Version | None = None
    absent_in: Version | None = None
    present_by: Version | None = None

    @staticmethod
    @cache
    def parse(text: str) -> Availability:
        """Read `0.20.1`, or `0.20.2..0.22.0` for "after the first and by the second", or the empty string."""
        before, dots, after = text.partition("..")
        if dots:
            return Availability(None, Version.parse(before), Version.parse(after))
        return Availability(Version.parse(text) if text else None)

    @property
    def first(self) -> Version | None:
        """The oldest release that certainly has it."""
        return self.since or self.present_by

    def present(self, version: Version) -> bool:
        """Whether that release certainly has it."""
        return self.first is None or version >= self.first

    def absent(self, version: Version) -> bool:
        """Whether that release certainly lacks it. Between two bounds it is neither present nor absent."""
        if self.since:
            return version < self.since
        return self.absent_in is not None and version <= self.absent_in

    def __str__(self) -> str:
        """Completes "Available ..."."""
        if self.since:
            return f"since Hermes {self.since}"
        return f"by Hermes {self.present_by}" if self.present_by else "in every Hermes"


class Clause(NamedTuple):
    """One of the comma-separated conditions of `requires_hermes`."""

    text: str
    comparison: str
    version: Version | None
    """None where Hermes cannot read the clause, and so ignores it."""

    def admits(self, version: Version) -> bool:
        return self.version is None or _COMPARE[self.comparison](version, self.version)

    @property
    def floor(self) -> Version | None:
        if self.version and self.comparison == ">":
            return self.version._replace(patch=self.version.patch + 1)
        return self.version if self.comparison in (">=", "==") else None

    @property
    def is_date(self) -> bool:
        """Releases are also tagged with their dates, which Hermes never compares with."""
        return self.version is not None and self.version.major >= 2000


def read_clauses(requirement: str) -> list[Clause]:
    clauses = []
    for text in filter(None, map(str.strip, requirement.split(","))):
        comparison = next((sign for sign in _COMPARE if text.startswith(sign)), "")
        clauses.append(Clause(text, comparison or ">=", _lenient_version(text.removeprefix(comparison))))
    return clauses


def _lenient_version(text: str) -> Version | None:
    """Hermes takes the digits that each of the first three parts starts with, whatever follows them."""
    parts = re.split("[-+]", text.strip().lstrip("v"))[0].split(".")[:3]
    numbers = [int(found[1]) for part in parts if (found := re.match(r"\s*([0-9]{1,9})", part))]
    return Version(*numbers) if len(numbers) == len(parts) else None
