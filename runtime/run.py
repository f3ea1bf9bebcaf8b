"""One run of a plugin as plain data: what was asked, and what was seen. Nothing here is a judgement."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import Any, Literal, NamedTuple

from ..analysis.contract import Version


class ToolCall(NamedTuple):
    tool: str
    arguments: Mapping[str, Any]


class Limits(NamedTuple):
    seconds: float = 10
    """For importing and registering, as in Hermes 0.22, and again for each thing that is asked for after that."""
    memory: int = 2 << 30
    output: int = 8 << 20
    processes: int = 64
    scratch: int = 256 << 20


@dataclass(frozen=True)
class Frame:
    """A line of the plugin's own code."""

    path: Path
    line: int
    """Starts at 0."""
    function: str
    end: tuple[int, int] | None = field(default=None, compare=False)
    """The line, and the byte in it, at which the expression ends that was being worked out."""


class Raised(NamedTuple):
    """An exception."""

    types: Sequence[str]
    """The names of its class and of that class's bases."""
    message: str
    frames: Sequence[Frame]
    """Outermost first."""
    subject: str
    """The file, module or key that it is about, if any. In all texts, `~` is the run's empty home folder."""
    errno: int
    cause: Raised | None


class Want(StrEnum):
    """Something that a plugin may have in Hermes and does not have in a run."""

    NETWORK = "network"
    WRITE = "write"
    FILE = "file"
    VARIABLE = "variable"
    OPTION = "option"
    """A variable for which the plugin has a default."""
    SETTING = "setting"
    PROGRAM = "program"
    MODULE = "module"


class Lack(NamedTuple):
    want: Want
    subject: str
    frames: Sequence[Frame]
    """The plugin's stack when it asked, outermost first."""


class Seen(NamedTuple):
    """A registration that `ctx` accepted."""

    kind: str
    name: str | None
    frames: Sequence[Frame]
    arguments: Mapping[str, Any]
    """By parameter, in the notation of `probe/describe.py`."""
    served: bool
    definitions: Mapping[str, Frame]
    """Where each argument that is a function is defined."""


class Ending(StrEnum):
    """Why a run stopped before it had done all that was asked."""

    HANG = "hang"
    CRASH = "crash"
    EXIT = "exit"
    LIMIT = "limit"
    HOST = "host"
    """The host or the probe failed, or gave an answer that cannot be read."""


class Stop(NamedTuple):
    ending: Ending
    detail: str
    frames: Sequence[Frame] = ()
    importing: bool = False
    """Whether a library was being imported."""


class Failure(NamedTuple):
    step: Literal["manifest", "entry", "import", "sibling", "register", "provider"]
    """`entry`: nothing to import or call. `sibling`: a top-level module that a provider's loader runs unasked."""
    raised: Raised


class Loaded(NamedTuple):
    """What Hermes holds once its loader has returned."""

    active: bool
    tools: Sequence[str]
    hooks: Sequence[str]
    """One name for each callback."""


class Answer(NamedTuple):
    """What one handler or callback gave."""

    callback: str
    value: Any
    """As JSON data. For a tool it is what the model would receive."""
    raised: Raised | None
    frames: Sequence[Frame]
    """Where the callback is defined."""


@dataclass
class Run:
    host: str
    """Such as `Hermes 0.19.0` or `stand-in for Hermes 0.20.2`."""
    isolation: str
    """`bubblewrap`, `landlock`, `sandbox-exec` or `none`."""
    version: Version | None
    """The host's."""
    stand_in: bool
    limits: Limits
    call: ToolCall | None = None
    fire: str | None = None
    loaded: Loaded | None = None
    """None where the loader never returned."""
    failures: list[Failure] = field(default_factory=list)
    registrations: list[Seen] = field(default_factory=list)
    lacks: list[Lack] = field(default_factory=list)
    search_path: Sequence[str] = field(default_factory=list)
    """The folders that the plugin added to `sys.path`."""
    left_out: list[Path] = field(default_factory=list)
    """The files and folders that were met and not copied."""
    stop: Stop | None = None
    output: str = ""
    """The end of what the plugin printed."""
    declined: str | None = None
    """Why the tool was not called, or the hook not fired."""
    payload: Mapping[str, Any] = field(default_factory=dict)
    """What the hook was sent."""
    answers: list[Answer] = field(default_factory=list)
    official: list[tuple[str, str]] | None = None
    """The level and text of each finding of Hermes's own doctor. None where it was not run."""
    official_declined: str | None = None
    """Why Hermes's own doctor, although asked for, gave no report."""
    site_folders: Sequence[Path] = ()
    """Where the host's packages are installed."""
