"""What the probe needs of a host, real or stand-in."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple, Protocol

from .recorder import Recorder


class Subject(NamedTuple):
    """The plugin to load. Paths lead into the copy."""

    name: str
    folder: str
    entry: str
    loader: str
    """A value of `analysis.plugin.Loader`."""
    entry_point: str
    """`module` or `module:attribute` for a pip plugin, and otherwise empty."""
    import_roots: list[str]
    bundled_as: str
    """For a plugin that ships with Hermes, the name by which it can import itself, and otherwise empty."""
    may_override: bool
    """Whether to give the operator's consent that `override=True` needs."""


class Host(Protocol):
    context_class: type

    def load(self, subject: Subject, recorder: Recorder) -> bool:
        """Load the plugin as Hermes would, and say whether Hermes would then use it."""
        ...

    def tools(self) -> list[str]: ...

    def hooks(self) -> dict[str, list[Callable[..., Any]]]: ...

    def dispatch(self, tool: str, arguments: dict[str, Any], keywords: dict[str, Any]) -> object:
        """What the model would receive. A handler's exception is logged to `tools.registry`."""
        ...
