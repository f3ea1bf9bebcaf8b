"""Running code whose condition is unknown: each alternative starts from the same state, and the results are joined."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import count, product
from typing import Protocol

from ..python.line import Line
from ..values import Const, Container, Either, External, Member, Module, Unknown, Value, options
from .scopes import Lazy, Scope

MAX_OPTIONS = 256
LOADED_EARLIER = "sys.modules"
"""The origin of what a guarded import finds in `sys.modules`: the module that it would otherwise load."""

_numbers = count()

# The ways in which a statement can end. A flow is a set of them. Plain numbers, because `enum.Flag` is slow.
NEXT, RETURN, BREAK, CONTINUE, RAISE = 1, 2, 4, 8, 16


class Owner(Protocol):
    guard: Guard | None


Table = dict[str, Value]
Slot = tuple[int, str]


class Guard:
    """An unknown condition that the current code runs under."""

    def __init__(self, outer: Guard | None, line: Line, *, catches: bool, interruptible: bool) -> None:
        self.number = next(_numbers)
        self.outer = outer
        self.line = line
        self.catches: bool = catches or (outer is not None and outer.catches)
        """Whether an exception here would be caught."""
        self.overwritten: dict[Slot, tuple[Owner, Table, Value | None]] = {}
        self.interruptible: Guard | None = self if catches or interruptible else outer and outer.interruptible
        """The nearest guard whose code may stop at any point, so that every value written under it can be the last."""
        self.written: dict[Slot, tuple[Owner, Table, list[Value]]] = {}
        self.exposed: set[Value] = set()
        """The values in `written`. A change to one of them may come after the stop."""

    def chain(self) -> Iterator[Guard]:
        guard = self
        while guard:
            yield guard
            guard = guard.outer


Writes = dict[Slot, tuple[Owner, Table, Value]]


class Branches:
    def __init__(self) -> None:
        self.guard: Guard | None = None

    def write(self, owner: Owner, table: Table, name: str, value: Value) -> None:
        guard = self.guard
        if guard is not None and guard is not owner.guard:
            guard.overwritten.setdefault((id(table), name), (owner, table, table.get(name)))
            if (outer := guard.interruptible) and (owner.guard is None or owner.guard.number < outer.number):
                outer.written.setdefault((id(table), name), (owner, table, []))[2].append(value)
                outer.exposed.update(options(value))
        table[name] = value

    def is_sure(self, container: Container) -> bool:
        """Whether a change made now has happened wherever the container exists."""
        born = container.literal.guard if container.literal else container.guard
        if self.guard is None:
            return True
        exposed = any(container in guard.exposed for guard in self.guard.chain())
        return not exposed and born is not None and self.guard in born.chain()

    def enter(self, line: Line, *, catches: bool = False, interruptible: bool = False) -> Guard:
        self.guard = Guard(self.guard, line, catches=catches, interruptible=interruptible)
        return self.guard

    def leave(self) -> Writes:
        """End the innermost alternative, take back its writes and return them."""
        guard = self.guard
        assert guard is not None
        self.guard = guard.outer
        writes = {}
        for slot, (owner, table, old) in guard.overwritten.items():
            name = slot[1]
            writes[slot] = (owner, table, table[name])
            if old is None:
                del table[name]
            else:
                table[name] = old
        return writes

    def merge(self, outcomes: Sequence[Writes], left: Sequence[Writes] = (), scope: Scope | None = None) -> None:
        """Give each name every value that it has at the end of some alternative.

        No later line sees the locals, in `scope`, of the alternatives that `left` the function.
        """
        every = [*outcomes, *left]
        slots = {slot: (owner, table) for writes in every for slot, (owner, table, _) in writes.items()}
        for slot, (owner, table) in slots.items():
            old = table.get(slot[1])
            seen = outcomes if owner is scope and outcomes else every
            values = [value for writes in seen if (value := writes[slot][2] if slot in writes else old)]
            if values:
                self.write(owner, table, slot[1], join(values))

    def recall(self, guard: Guard) -> None:
        """Go on from wherever the code under a guard that has been left may have stopped."""
        for (_, name), (owner, table, values) in guard.written.items():
            self.write(owner, table, name, join([table[name], *values] if name in table else values))

    def leave_maybe(self) -> None:
        """End an alternative whose only rival is that nothing ran."""
        if writes := self.leave():
            self.merge([{}, writes])

    @contextmanager
    def maybe(self, line: Line, *, catches: bool = False) -> Iterator[None]:
        self.enter(line, catches=catches)
        yield
        self.leave_maybe()

    def one_of(
        self, line: Line, scope: Scope | None, alternatives: Iterable[Callable[[], int]], catches: bool = False
    ) -> int:
        """Run alternatives of which exactly one happens. `catches` is about the first."""
        flow, outcomes, jumps, left = 0, [], [], []
        for index, alternative in enumerate(alternatives):
            self.enter(line, catches=catches and not index)
            ended = alternative()
            writes = self.leave()
            flow |= ended
            (outcomes if ended & NEXT else jumps if ended & (BREAK | CONTINUE) else left).append(writes)
        if outcomes and jumps and scope and scope.jumped is not None:
            own = {slot: None for writes in (*outcomes, *jumps) for slot in writes if writes[slot][0] is scope}
            for writes, slot in product(jumps, own):
                if value := writes[slot][2] if slot in writes else scope.names.get(slot[1]):
                    scope.jumped.append((slot[1], value))
            left += jumps
        else:
            outcomes += jumps
        self.merge(outcomes, left, scope)
        return flow


def join(values: Sequence[Value]) -> Value:
    if len(values) == 1:
        return values[0]
    distinct: dict[object, Value] = {}
    for value in values:
        for option in options(value.force() if type(value) is Lazy else value):
            distinct.setdefault(_identity(option), option)
    if (Unknown, None, LOADED_EARLIER) in distinct and any(isinstance(value, Module) for value in distinct.values()):
        del distinct[Unknown, None, LOADED_EARLIER]
    found = list(distinct.values())
    if len(found) > MAX_OPTIONS:
        # Constants are what piles up. `ctx` and the functions that may get it must not be lost.
        found = [Unknown(found[0].site), *(value for value in found if not isinstance(value, Const | Unknown))]
    return Either(found) if len(found) > 1 else found[0] if found else Unknown()


def _identity(value: Value) -> object:
    if isinstance(value, Const):
        return (type(value.value), value.value)
    if isinstance(value, Unknown):
        return (Unknown, value.type, value.origin)
    if isinstance(value, External):
        return (External, value.name)
    if isinstance(value, Member):
        return (Member, value.owner, value.name)
    return value
