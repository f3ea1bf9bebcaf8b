"""What a plugin does with `ctx`. The evaluator and the probe both answer in these records."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from .python.line import Line, Site
from .python.source import Source
from .values import Value

DECLARED_KINDS = ("tool", "hook", "middleware")
"""The kinds that a manifest lists under `provides_*`."""


class Argument(NamedTuple):
    value: Value
    site: Site
    """Where it is passed. The value's own site is where it was written."""


@dataclass(eq=False)
class ContextUse:
    """One reading of an attribute of `ctx`, with the call that was made of it, if any."""

    member: str
    site: Site
    """The attribute's name."""
    conditional: bool
    guarded: bool
    """Whether the code allows for a missing member: a `try`, a default, or a test of `ctx` or of a version."""
    deferred: bool = False
    """Whether it happens in a callback, after `register` has returned."""
    call: Site | None = None
    positional: Sequence[Argument] = ()
    keywords: dict[str, Argument] = field(default_factory=dict)
    spread: bool = False
    """Whether unknown `*` or `**` arguments come on top."""


@dataclass(eq=False)
class Registration:
    kind: str
    """The `ctx` method without `register_`: `tool`, `hook`, `cli_command`; or `model_provider`."""
    name: str | None
    """None where it is unknown."""
    conditional: bool
    call: Site
    name_site: Site
    """Where the name is written, which may be a table row or a constant in another module."""
    arguments: dict[str, Argument]
    """By the name of the `ctx` method's parameter."""
    spread: bool = False
    """Whether an argument that is not listed may have been passed all the same."""
    served: bool = False
    """True for a tool that reaches the model without `ctx`: a provider or engine offers it itself, or the plugin
    puts it straight into Hermes's registry. It has only a `schema`, and no name where the list cannot be read."""
    guarded: bool = False
    """As in `ContextUse`."""
    source: Literal["static", "runtime"] = "static"

    def value(self, parameter: str) -> Value | None:
        argument = self.arguments.get(parameter)
        return argument.value if argument else None


class Gap(NamedTuple):
    """A place past which the evaluator could not see."""

    site: Site
    reason: str
    """Completes the sentence "The analysis stops here because ..."."""
    kinds: Sequence[str] = DECLARED_KINDS
    """The kinds of registration that it may hide."""


@dataclass(eq=False)
class Evaluation:
    register: Value | None = None
    """The entry module's `register`. None where it certainly has none, `Unknown` where that cannot be told."""
    registrations: list[Registration] = field(default_factory=list)
    uses: list[ContextUse] = field(default_factory=list)
    gaps: list[Gap] = field(default_factory=list)
    loaded: list[Source] = field(default_factory=list)
    """The files that importing the plugin and calling `register` may run."""
    search_path_edits: list[tuple[Site, Value]] = field(default_factory=list)
    """Each call or assignment that adds to `sys.path`, with the folder."""
    holders: set[tuple[Line, str]] = field(default_factory=set)
    """Each `def` in which a parameter or local held `ctx`, with that name."""
    broken: bool = False
    """Whether a loaded file is unreadable or has a syntax error."""
    fails: bool = False
    """Whether importing the plugin or calling `register` always raises."""
    memo: dict[object, Any] = field(default_factory=dict, init=False, repr=False)
    """For what rules work out from these records alone."""

    @property
    def complete(self) -> bool:
        """Whether every tool, hook and middleware that the plugin can register is listed."""
        return not (self.gaps or self.broken or self.fails)

    def sees_all(self, kind: str) -> bool:
        return not (self.broken or self.fails or any(kind in gap.kinds for gap in self.gaps))
