"""The kinds of thing that the contract lists."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple

from ..values import BY_POSITION, Passing
from .versions import Availability, Version


class Parameter(NamedTuple):
    name: str
    passing: Passing
    required: bool
    default: str | None
    """As Python source."""
    availability: Availability


class Member(NamedTuple):
    """A member of `ctx` or of a base class. A method's parameters leave out `self`."""

    name: str
    kind: Literal["method", "property", "attribute"]
    parameters: Sequence[Parameter]
    availability: Availability
    is_async: bool = False
    abstract: bool = False
    doc: str = ""
    takes: str | None = None
    """For a registrar of providers, the dotted name of the base class whose instance it wants."""

    @property
    def slots(self) -> list[str]:
        """The parameters that positional arguments go to."""
        return [parameter.name for parameter in self.parameters if parameter.passing in BY_POSITION]


class PayloadKey(NamedTuple):
    name: str
    type: str
    doc: str
    sample: Any
    """A realistic value, as JSON data."""
    always: bool
    """False where only some of Hermes's call sites pass it, so that a parameter of this name needs a default."""
    availability: Availability


class ReturnShape(NamedTuple):
    """One kind of answer on which Hermes acts."""

    type: Literal["str", "dict", "any"]
    effect: str
    """Completes "This answer ..."."""
    when: Mapping[str, str]
    """The entries that select this shape, such as `{"action": "block"}`."""
    required: Mapping[str, str]
    """Further keys without which it has no effect, with the names of their types."""
    optional: Mapping[str, str]
    availability: Availability


class Hook(NamedTuple):
    """A hook or a kind of middleware."""

    name: str
    availability: Availability
    doc: str
    """When it fires."""
    payload: Mapping[str, PayloadKey]
    """Every keyword that a callback is given."""
    returns: str
    """What the return value means."""
    shapes: Sequence[ReturnShape]
    """Empty where the return value is ignored."""
    queued: bool
    """Whether it is delivered from a queue, with its whole payload whatever the callback's signature."""
    described: bool
    """False where a survey of Hermes gave only the name, so that nothing may be said of payload or return."""


class ManifestKey(NamedTuple):
    name: str
    availability: Availability
    doc: str
    schema: Mapping[str, Any]
    """The JSON Schema of its value."""


class BaseClass(NamedTuple):
    name: str
    """Dotted, with the module that defines it."""
    availability: Availability
    members: Mapping[str, Member]
    """Abstract and optional ones alike. Only public names are listed."""

    @property
    def abstract(self) -> list[Member]:
        return [member for member in self.members.values() if member.abstract]


class ProviderContext(NamedTuple):
    """The reduced `ctx` that a category's own loader passes. Any name not listed raises AttributeError."""

    name: str
    availability: Availability
    base_class: str
    markers: Sequence[str]
    """The loader takes a user's folder only if one of these is near the top of its `__init__.py`."""
    setting: str
    """The key of `config.yaml` that selects a provider."""
    works: Sequence[str]
    ignores: Sequence[str]
    """Methods that exist and do nothing."""
    forwards: Availability | None
    """From when every other `register_*` reaches the real `ctx`, the ignored ones too, but `register_cli_command`."""


class BuiltinNames(NamedTuple):
    """What one release has of its own."""

    version: Version
    tools: frozenset[str]
    toolsets: frozenset[str]
    slash_commands: frozenset[str]
    cli_commands: frozenset[str]
    auxiliary_tasks: frozenset[str]
    modules: frozenset[str]
    """Its top-level modules and packages."""
