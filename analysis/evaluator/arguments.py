"""The arguments of one call."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

import libcst as cst

from ..python.line import Site
from ..registrations import Argument
from ..values import Mapping, Unknown, Value
from .branches import join
from .containers import iterate, present, update

if TYPE_CHECKING:
    from .evaluator import Evaluator
    from .scopes import Scope


class Call:
    def __init__(self, evaluator: Evaluator, site: Site, scope: Scope | None = None) -> None:
        self.evaluator = evaluator
        self.site = site
        self.scope = scope
        """The caller's."""
        self.positional: list[Argument] = []
        self.keywords: dict[str, Argument] = {}
        self.spread = False
        """Whether unknown arguments come on top."""
        self.unsure: frozenset[str] = frozenset()
        """The keywords that may not be passed."""
        self.unplaced: list[Value] = []
        """Positional arguments that follow an unknown number of others."""

    def add(self, argument: Argument) -> None:
        if self.unplaced:
            self.unplaced.append(argument.value)
        else:
            self.positional.append(argument)

    def unpack(self, argument: Argument, *, by_name: bool) -> None:
        value, site = argument
        if not by_name:
            for item in iterate(value):
                if item.maybe:
                    self.spread = True
                    self.unplaced.append(item.value)
                else:
                    self.add(Argument(item.value, site))
            return
        if not isinstance(value, Mapping):
            choices, value = present(value), Mapping({})
            for choice in choices:
                update(value, choice, maybe=len(choices) > 1)
        self.spread |= value.open
        for name, entry in value.entries.items():
            if isinstance(name, str):
                if entry.maybe:
                    self.spread, self.unsure = True, self.unsure | {name}
                found = join([entry.value, Unknown(site)]) if entry.maybe and name != "name" else entry.value
                self.keywords[name] = Argument(found, site)

    def with_first(self, values: Iterable[Value], keywords: dict[str, Value] | None = None) -> Call:
        """This call, with arguments that were bound earlier."""
        call = Call(self.evaluator, self.site, self.scope)
        call.positional = [*(Argument(value, value.site or self.site) for value in values), *self.positional]
        call.keywords = {name: Argument(value, value.site or self.site) for name, value in (keywords or {}).items()}
        call.keywords.update(self.keywords)
        call.spread, call.unsure, call.unplaced = self.spread, self.unsure, self.unplaced
        return call

    def get(self, index: int, name: str = "") -> Value | None:
        argument = self.positional[index] if index < len(self.positional) else self.keywords.get(name)
        return argument.value if argument else None

    def __getitem__(self, index: int) -> Value:
        """A positional argument, unknown where it is missing."""
        return self.positional[index].value if index < len(self.positional) else self.unknown()

    def keyword(self, name: str) -> Value | None:
        return self.keywords[name].value if name in self.keywords else None

    def values(self) -> list[Value]:
        return [*(argument.value for argument in (*self.positional, *self.keywords.values())), *self.unplaced]

    @property
    def is_discarded(self) -> bool:
        """Whether the call is a whole statement."""
        line, node = self.site
        return any(type(statement) is cst.Expr and statement.value is node for statement in line.statements)

    def unknown(self, type: str | None = None) -> Unknown:
        return Unknown(self.site, type)

    def give_away(self) -> Unknown:
        """Make the call to code that cannot be followed."""
        evaluator = self.evaluator
        for value in self.values():
            evaluator.host.lose(value, self.site, "`ctx` is passed to code that is not the plugin's, or is not known")
            evaluator.spoiler.hand_over(value)
            if isinstance(value, Mapping) and self.is_discarded:  # A call whose result is not used is for its effect.
                evaluator.spoiler.add_to(value)
        return self.unknown()


Model = Callable[[Call], Value]
"""What a function from outside the plugin does."""
