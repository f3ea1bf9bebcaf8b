"""Hermes's side of an evaluation: `ctx`, what is registered through it, and where it gets out of sight."""

from __future__ import annotations

import re
from collections.abc import Iterator
from collections.abc import Sequence as Several
from typing import TYPE_CHECKING

import libcst as cst

from ..python.block import Block, per_block
from ..python.line import Site
from ..registrations import DECLARED_KINDS, Argument, ContextUse, Gap, Registration
from ..values import (
    Const,
    Container,
    Context,
    Either,
    Function,
    Instance,
    Mapping,
    Member,
    Partial,
    Sequence,
    Unknown,
    Value,
    parts,
    text_of,
)
from .arguments import Call
from .containers import present
from .scopes import Scope

if TYPE_CHECKING:
    from .evaluator import Evaluator

# A pattern that starts with a literal, and not with `\b`, is searched for several times as fast.
REGISTERS = re.compile(r"register_(?<!\wregister_)(?:tool|hook|middleware)\b")
_TESTS_VERSION = re.compile(r"version|valid_|hasattr|getattr|support", re.IGNORECASE)
_MANAGER_TABLES = {"_hooks": "hook", "_middleware": "middleware", "_plugin_tool_names": "tool"}
_MAY_HOLD = frozenset((Context, Member, Sequence, Mapping, Either, Instance, Partial))
_NAMES_ITSELF = ("provider", "engine", "source", "scheduler")


@per_block
def _words(block: Block) -> frozenset[str]:
    return frozenset().union(*(line.words for line in block.lines))


class Host:
    def __init__(self, evaluator: Evaluator) -> None:
        self.evaluator = evaluator
        self.evaluation = evaluator.evaluation
        self.context = Context()
        self.recording = True
        self.deferred = False
        """Whether the code that is running is called after `register` has returned."""
        self.probed: set[str | None] = set()
        """The members that the plugin has asked whether `ctx` has. None stands for any."""
        self.kept = False
        """Whether `ctx` has been put in a global, an attribute or a container."""
        self.holders: list[tuple[Scope, str]] = []
        """The local and global names that have held `ctx`."""
        self._registrars = {f"register_{kind}" for kind in DECLARED_KINDS}
        """The registering methods, and the functions that have been seen to lead to one."""
        self._uses: dict[Member, ContextUse] = {}

    def gap(self, site: Site, reason: str, kinds: Several[str] = DECLARED_KINDS) -> None:
        if self.recording and not any(gap.site == site for gap in self.evaluation.gaps):
            self.evaluation.gaps.append(Gap(site, reason, kinds))

    def _within(self, value: Value, depth: int, *, objects: bool) -> Iterator[Value]:
        """`ctx` and its registering methods, where they are in a value."""
        if isinstance(value, Context):
            yield value
        elif isinstance(value, Member):
            if isinstance(value.owner, Context) and value.name.startswith("register_"):
                yield value
        elif depth and (objects or not isinstance(value, Instance)):
            only_constants = isinstance(value, Container) and value.literal and not value.literal.changed
            for part in () if only_constants else parts(value):
                if type(part) in _MAY_HOLD:
                    yield from self._within(part, depth - 1, objects=objects)

    def reaches(self, value: Value) -> bool:
        return type(value) in _MAY_HOLD and any(self._within(value, 3, objects=self.kept))

    def keep(self, value: Value) -> None:
        self.kept = self.kept or self.reaches(value)

    def lose(self, value: Value, site: Site, reason: str) -> None:
        """A value goes where the evaluator cannot follow. An object that merely holds `ctx` is left to `deferred`."""
        for found in self._within(value, 3, objects=False) if type(value) in _MAY_HOLD else ():
            kind = found.name.removeprefix("register_") if isinstance(found, Member) else None
            if kind is None or kind in DECLARED_KINDS:
                self.gap(site, reason, [kind] if kind else DECLARED_KINDS)

    def is_involved(self, function: Function, call: Call) -> bool:
        """Whether a call may register something."""
        if any(self.reaches(value) or self._closes_over(value, 2) for value in (function, *call.values())):
            return True
        if not self.kept:
            return False
        return function.block is None or not self._registrars.isdisjoint(_words(function.block))

    def _closes_over(self, value: Value, depth: int) -> bool:
        scope = value.scope if isinstance(value, Function) and depth else None
        while scope and scope.kind == "function":
            if any(self.reaches(held) or self._closes_over(held, depth - 1) for held in scope.names.values()):
                return True
            scope = scope.parent
        return False

    def is_context(self, value: Value) -> bool:
        return value is self.context or (isinstance(value, Either) and present(value) == [self.context])

    def note_holders(self, scope: Scope) -> None:
        if not self.recording:
            return
        for name, value in scope.names.items():
            if self.is_context(value):
                self.holders.append((scope, name))
                if scope.function and scope.function.site:
                    self.evaluation.holders.add((scope.function.site.line, name))

    def has_probed(self, member: str) -> bool:
        """Asking for any real member may be a test of Hermes's version, and so stand for the others."""
        members = self.evaluator.contract.members
        return any(name is None or name == member or name in members for name in self.probed)

    def is_guarded(self, member: str) -> bool:
        if (guard := self.evaluator.branches.guard) is None:
            return False
        tests_version = any(_TESTS_VERSION.search(outer.line.text) for outer in guard.chain())
        return guard.catches or tests_version or self.has_probed(member)

    def read(self, name: str, site: Site, *, optional: bool = False) -> Value:
        if name in self.context.attributes:
            return self.context.attributes[name]
        member = Member(self.context, name, site)
        if optional:
            self.probed.add(name)
        if self.recording:
            conditional = self.evaluator.branches.guard is not None
            use = self._uses[member] = ContextUse(
                name, site, conditional, optional or self.is_guarded(name), self.deferred
            )
            self.evaluation.uses.append(use)
        return member

    def read_further(self, member: Member, name: str, site: Site) -> Value:
        plugin = self.evaluator.plugin
        if member.name == "_manager" and name in _MANAGER_TABLES:
            self.gap(site, "the plugin reaches into Hermes's own tables", [_MANAGER_TABLES[name]])
        if member.name == "manifest" and name in ("name", "path"):
            return Const(plugin.name if name == "name" else str(plugin.root), site)
        return Unknown(site)

    def call(self, member: Member, call: Call) -> Value:
        if not self.recording or (use := self._uses.get(member)) is None:
            return call.unknown()
        if use.call:  # A saved method, called again.
            use = ContextUse(use.member, use.site, use.conditional, use.guarded, self.deferred)
            self.evaluation.uses.append(use)
        use.call, use.positional, use.spread = call.site, call.positional, call.spread
        use.keywords = {name: argument for name, argument in call.keywords.items() if name not in call.unsure}
        use.conditional = self.evaluator.branches.guard is not None
        if member.name.startswith("register_"):
            known = self.evaluator.contract.members.get(member.name)
            if known or member.name.endswith(_NAMES_ITSELF):
                names = (known and known.slots) or ["provider"]
                arguments = dict(zip(names, call.positional, strict=False)) | call.keywords
                self.register(member.name.removeprefix("register_"), call, arguments, names[0], use.guarded)
        return call.unknown()

    def call_hermes(self, name: str, call: Call) -> Value | None:
        """The ways to register that go around `ctx`."""
        if name == "providers.register_provider" and call.positional:
            self.register("model_provider", call, {"profile": call.positional[0]}, "profile")
        elif name == "tools.registry.registry.register" and (given := call.get(0, "name")):
            self.serve(given, call.get(2, "schema"), call.site)
        elif name.endswith(".ProviderProfile"):
            profile = Instance(None, call.site)
            profile.open = True
            profile.attributes = {key: argument.value for key, argument in call.keywords.items()}
            return profile
        else:
            return None
        return call.unknown()

    def register(
        self, kind: str, call: Call, arguments: dict[str, Argument], first: str, guarded: bool = False
    ) -> None:
        if not self.recording:
            return
        self._registrars.update(node.name.value for node in self.evaluator.stack if isinstance(node, cst.FunctionDef))
        subject = arguments.get(first)
        names = [name for value in present(subject.value) for name in self._names(value, kind, call)] if subject else []
        conditional = self.evaluator.branches.guard is not None or len(names) > 1
        # In `name = row.get("name") or ""`, the empty option is there to be skipped.
        names = [name for name in names if text_of(name) != ""] or names
        if len(names) > 2 and None in map(text_of, names):
            names = []  # It is built from a setting, and which of the rest is the default cannot be told.
        guarded = guarded or self.is_guarded(f"register_{kind}")
        for name in names or [call.unknown()]:
            text = text_of(name)
            site = (name.site if text is not None else None) or (subject.site if subject else call.site)
            found = Registration(kind, text, conditional, call.site, site, arguments, call.spread, guarded=guarded)
            self.evaluation.registrations.append(found)
            if text is None and kind in DECLARED_KINDS:
                self.gap(site, f"the name of this {kind} is not known until the plugin runs", [kind])

    def _names(self, subject: Value, kind: str, call: Call) -> list[Value]:
        if isinstance(subject, Instance) and subject.text is None and kind not in DECLARED_KINDS:
            name = self.evaluator.attribute(subject, "name", call.site) or call.unknown()
            return present(self.evaluator.call(name, site=call.site) if isinstance(name, Partial) else name)
        return [subject]

    def serve(self, name: Value, schema: Value | None, site: Site) -> None:
        for option in present(name) if self.recording else ():
            arguments = {"schema": Argument(schema, site)} if schema else {}
            served = Registration(
                "tool", text_of(option), True, site, option.site or site, arguments, True, served=True
            )
            self.evaluation.registrations.append(served)
