"""What the evaluator and the probe know about the objects that a plugin hands to Hermes.

Every value remembers the site where it was written, so that a finding can point at the table row that holds a name.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from collections.abc import Sequence as Several
from enum import Enum, auto
from typing import TYPE_CHECKING, Any, NamedTuple

import libcst as cst

from .python.block import Block
from .python.line import Site

if TYPE_CHECKING:
    from .evaluator.branches import Guard
    from .evaluator.scopes import Scope


class Value:
    site: Site | None = None
    guard: Guard | None = None
    """The condition under which an object was made. What is done to it under any other only may have happened."""


class Unknown(Value):
    """It spoils only what depends on it."""

    def __init__(self, site: Site | None = None, type: str | None = None, origin: str | None = None) -> None:
        self.site = site
        self.type = type
        """The name of its type, such as `str` or `Path`, where that much is known."""
        self.origin = origin
        """The dotted name of the outside function or class whose call gave it."""


class Const(Value):
    """A string, bytes, number, bool, None or `Path`."""

    def __init__(self, value: Any, site: Site | None = None) -> None:
        self.value = value
        self.site = site

    def __repr__(self) -> str:
        return f"Const({self.value!r})"


class Either(Value):
    """One of several values, depending on something unknown."""

    def __init__(self, options: Several[Value]) -> None:
        self.options = options
        self.site = options[0].site


class Item(NamedTuple):
    value: Value
    maybe: bool = False
    """Whether its presence depends on something unknown."""


class Entry(NamedTuple):
    key: Value
    value: Value
    maybe: bool = False


class Container(Value):
    open = False
    """Whether it may hold more than is listed."""
    literal: Literal | None = None


class Literal:
    """Shared by the containers of one display of constants, which is reused from edit to edit until it is changed."""

    changed = False
    guard: Guard | None = None
    taken_by = 0
    """The number of the last evaluation that used it."""

    def __init__(self) -> None:
        self.memo: dict[object, Any] = {}
        """For facts about these containers. They hold while `changed` is false."""


class Sequence(Container):
    def __init__(self, type: str, items: list[Item], site: Site | None = None, *, open: bool = False) -> None:
        self.type = type
        """`list`, `tuple` or `set`."""
        self.items = items
        self.site = site
        self.open = open


class Mapping(Container):
    factory: Value | None = None
    """What makes the missing values of a `defaultdict`."""

    def __init__(self, entries: dict[Any, Entry], site: Site | None = None, *, open: bool = False) -> None:
        self.entries = entries
        """By the key's own value where it is a constant."""
        self.site = site
        self.open = open

    def get(self, key: Hashable) -> Value | None:
        entry = self.entries.get(key)
        return entry.value if entry else None


class Passing(Enum):
    POSITIONAL_ONLY = auto()
    POSITIONAL_OR_KEYWORD = auto()
    VAR_POSITIONAL = auto()
    KEYWORD_ONLY = auto()
    VAR_KEYWORD = auto()


BY_POSITION = (Passing.POSITIONAL_ONLY, Passing.POSITIONAL_OR_KEYWORD)
BY_KEYWORD = (Passing.POSITIONAL_OR_KEYWORD, Passing.KEYWORD_ONLY)


class Parameter(NamedTuple):
    name: str
    passing: Passing
    required: bool
    node: cst.Param | None = None


class Function(Value):
    """A `def` or a lambda of the plugin's own. One that only the probe saw has a signature and may have a site."""

    def __init__(
        self,
        name: str,
        site: Site | None,
        parameters: Several[Parameter],
        *,
        is_async: bool = False,
        node: cst.FunctionDef | cst.Lambda | None = None,
        scope: Scope | None = None,
    ) -> None:
        self.name = name
        self.site = site
        """The name after `def`, or the whole lambda."""
        self.parameters = parameters
        self.is_async = is_async
        self.node = node
        self.scope = scope
        """Where its free names are looked up."""
        self.defaults: dict[str, Value] = {}
        self.attributes: dict[str, Value] = {}
        self.owner: Class | None = None

    def __repr__(self) -> str:
        return f"Function({self.name})"

    @property
    def block(self) -> Block | None:
        return self.site.line.block if self.site and isinstance(self.node, cst.FunctionDef) else None


class Partial(Value):
    """A bound method, or what `functools.partial` returns: a callable with some arguments already given."""

    def __init__(self, callee: Value, positional: Several[Value], keywords: dict[str, Value] | None = None) -> None:
        self.callee = callee
        self.positional = positional
        self.keywords = keywords or {}
        self.site = callee.site

    @property
    def is_method(self) -> bool:
        return isinstance(self.callee, Function) and self.callee.owner is not None and len(self.positional) == 1


class Descriptor(Value):
    setter: Value | None = None

    def __init__(self, type: str, function: Value) -> None:
        self.type = type
        """`property`, `cached_property`, `staticmethod` or `classmethod`."""
        self.function = function
        self.site = function.site


class Class(Value):
    """A class of the plugin's own. `Evaluator.attribute` reads its members."""

    def __init__(self, name: str, site: Site | None, bases: Several[Value], scope: Scope) -> None:
        self.name = name
        self.site = site
        self.bases = bases
        self.scope = scope
        self.fields: list[str] | None = None
        """The fields of a NamedTuple or dataclass, in order."""
        self.members: list[Instance] | None = None
        """An enum's members."""
        self._ancestry: list[Value] = [self]
        for base in bases:
            for ancestor in base.ancestry() if isinstance(base, Class) else [base]:
                if ancestor in self._ancestry:
                    self._ancestry.remove(ancestor)
                self._ancestry.append(ancestor)

    def __repr__(self) -> str:
        return f"Class({self.name})"

    @property
    def block(self) -> Block | None:
        return self.site.line.block if self.site and isinstance(self.site.line.node, cst.ClassDef) else None

    def ancestry(self) -> list[Value]:
        """This class and its bases at any depth, in the order that attributes are looked up."""
        return self._ancestry


class Instance(Value):
    def __init__(self, of: Class | None, site: Site | None) -> None:
        self.of = of
        """None for a plain namespace."""
        self.site = site
        self.attributes: dict[str, Value] = {}
        self.row: Sequence | None = None
        """A NamedTuple's fields as a tuple."""
        self.text: Value | None = None
        """The string that a member of a string enum is."""
        self.open = False
        """Whether it may have attributes that are not listed."""
        self.unsure: frozenset[str] = frozenset()
        """The listed attributes that it may not have."""
        self.loose = False
        """Whether its data, and its class's defaults, may have been replaced unseen."""


class Module(Value):
    """A module or package of the plugin's own."""

    def __init__(self, scope: Scope) -> None:
        self.scope = scope


class Namespace(Value):
    """A module's names as the dict that `globals()` returns."""

    def __init__(self, scope: Scope) -> None:
        self.scope = scope


class Super(Value):
    def __init__(self, after: Class, receiver: Value) -> None:
        self.after = after
        self.receiver = receiver


class External(Value):
    """Something of Python's, Hermes's or a library's, known only by its dotted name. Built-ins have no dot."""

    def __init__(self, name: str, site: Site | None = None) -> None:
        self.name = name
        self.site = site

    def __repr__(self) -> str:
        return f"External({self.name})"


class Context(Value):
    """The `ctx` that Hermes passes to `register`."""

    def __init__(self) -> None:
        self.attributes: dict[str, Value] = {}
        """What the plugin itself has set on it."""


class Member(Value):
    """An attribute of a value whose methods the evaluator models: `ctx`, a constant or a container."""

    def __init__(self, owner: Value, name: str, site: Site | None) -> None:
        self.owner = owner
        self.name = name
        self.site = site


def options(value: Value) -> Several[Value]:
    return value.options if isinstance(value, Either) else (value,)


def text_of(value: Value | None) -> str | None:
    if isinstance(value, Instance):
        value = value.text
    return value.value if isinstance(value, Const) and isinstance(value.value, str) else None


def parts(value: Value) -> Iterator[Value]:
    """The values that this one holds directly."""
    if isinstance(value, Sequence):
        yield from (item.value for item in value.items)
    elif isinstance(value, Mapping):
        yield from (entry.value for entry in value.entries.values())
    elif isinstance(value, Either):
        yield from value.options
    elif isinstance(value, Instance):
        yield from value.attributes.values()
    elif isinstance(value, Partial):
        yield from (value.callee, *value.positional, *value.keywords.values())
    elif isinstance(value, Member):
        yield value.owner
