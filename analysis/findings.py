"""What every front end renders: findings, and the fixes that they offer."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import Literal, NamedTuple

from .text import Edit, Span


class Severity(StrEnum):
    ERROR = "error"
    """Something will not work on the target."""
    WARNING = "warning"
    """It probably misbehaves, a declaration has no effect, or one of Hermes's gates objects."""
    INFO = "info"
    """Advice, or a failure only on an older Hermes that the manifest admits."""


class Related(NamedTuple):
    span: Span
    message: str


class Fix(NamedTuple):
    title: str
    edits: Sequence[Edit]
    safe: bool = False
    """A safe fix is the only reasonable repair and loses nothing, so it may be applied unseen."""


@dataclass(frozen=True, eq=False)
class Finding:
    rule: str
    severity: Severity
    message: str
    """Quotes its subject first, in single quotes, and says what will happen."""
    span: Span
    related: Sequence[Related] = ()
    repairs: Callable[[], Iterable[Fix]] = tuple
    """Writes the fixes, best first. Few are ever asked for, so none is written while the user types."""
    source: Literal["static", "runtime"] = "static"

    @cached_property
    def fixes(self) -> tuple[Fix, ...]:
        """Ask before the plugin's files are analysed again with other text."""
        return tuple(self.repairs())
