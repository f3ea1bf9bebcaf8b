"""The methods of strings, lists, sets and dicts."""

from __future__ import annotations

import re
from pathlib import Path
from typing import TYPE_CHECKING

from ..values import (
    Const,
    Container,
    External,
    Item,
    Mapping,
    Member,
    Namespace,
    Sequence,
    Unknown,
    Value,
    text_of,
)
from .arguments import Call
from .branches import join
from .containers import MAX_ITEMS, NO_KEY, NotPlain, is_exact, iterate, key_of, lookup, plain, put, sequence
from .library import call_external
from .library.disk import call_path_method
from .library.iterables import fill, ordered, row
from .operators import MAX_TEXT, binary, compare, constant

if TYPE_CHECKING:
    from .evaluator import Evaluator

_GIVE_TEXT = {
    *("capitalize", "casefold", "lower", "swapcase", "title", "upper", "format", "format_map", "join", "replace"),
    *("lstrip", "rstrip", "strip", "removeprefix", "removesuffix"),
}
_GIVE_OTHER = {
    *("count", "find", "endswith", "startswith", "partition", "rpartition", "rsplit", "split", "splitlines"),
    *("isalnum", "isalpha", "isdigit", "isidentifier", "islower", "isupper"),
}
_RISKY_FIELD = re.compile(r"\{[^{}]*(?:\d{4}|\.|:[^{}]*\{)")
"""A replacement field that pads widely or reads attributes."""
_SET_OPERATORS = {"union": "BitOr", "difference": "Subtract", "intersection": "BitAnd"}


def changing(evaluator: Evaluator, container: Container) -> bool:
    """Note a coming change to a container, and say whether the change is sure to happen."""
    if container.literal:
        container.literal.changed = True
    return evaluator.branches.is_sure(container)


def call_method(member: Member, call: Call) -> Value:
    owner, name = member.owner, member.name
    if isinstance(owner, Sequence):
        return _of_sequence(owner, name, call)
    if isinstance(owner, Mapping):
        return _of_mapping(owner, name, call)
    if isinstance(owner, Namespace):
        return _of_namespace(owner, name, call)
    if isinstance(owner, Const) and isinstance(owner.value, str):
        return _of_text(owner.value, name, call)
    if (isinstance(owner, Const) and isinstance(owner.value, Path)) or (
        isinstance(owner, Unknown) and owner.type == "Path"
    ):
        return call_path_method(owner, name, call)
    if isinstance(owner, Unknown) and owner.type == "str":
        return call.unknown("str" if name in _GIVE_TEXT else None)
    if isinstance(owner, Unknown) and owner.origin:
        return call_external(External(f"{owner.origin}().{name}"), call)
    return call.give_away()


def _of_text(text: str, name: str, call: Call) -> Value:
    if (name in _GIVE_TEXT or name in _GIVE_OTHER) and not call.spread:
        try:
            positional = [plain(argument.value) for argument in call.positional]
            keywords = {key: plain(argument.value) for key, argument in call.keywords.items()}
            if not _could_be_huge(text, name, [*positional, *keywords.values()]):
                return call.evaluator.made(constant(getattr(text, name)(*positional, **keywords), call.site))
        except (NotPlain, TypeError, ValueError, LookupError, AttributeError):
            pass
    return call.unknown("str" if name in _GIVE_TEXT else None)


def _could_be_huge(text: str, name: str, arguments: list[object]) -> bool:
    if name not in ("format", "format_map", "join", "replace"):
        return False
    if name.startswith("format") and _RISKY_FIELD.search(text):
        return True
    pieces = [
        piece for argument in arguments for piece in (argument if isinstance(argument, list | tuple) else [argument])
    ]
    size = sum(len(piece) if isinstance(piece, str) else len(str(piece)) for piece in pieces)
    copies = {"join": 1, "replace": len(text) + 1}.get(name, text.count("{"))
    return size * copies + len(text) * len(pieces) > 16 * MAX_TEXT


def _of_sequence(owner: Sequence, name: str, call: Call) -> Value:
    evaluator = call.evaluator
    if name == "copy":
        return evaluator.made(sequence(owner.type, iterate(owner), call.site))
    if name in _SET_OPERATORS and len(call.positional) == 1:
        return evaluator.made(binary(_SET_OPERATORS[name], owner, call[0], call.site))
    if name in ("append", "add", "extend", "update", "insert"):
        _grow(owner, name, call)
    elif name in ("remove", "discard", "clear", "pop"):
        return _shrink(owner, name, call)
    elif name in ("sort", "reverse"):
        changing(evaluator, owner)
        owner.items = ordered(owner.items, call) if name == "sort" else owner.items[::-1]
    elif name.endswith("_update"):
        changing(evaluator, owner)
        owner.items, owner.open = [Item(item.value, True) for item in owner.items], True
    else:
        return call.unknown()
    return Const(None, call.site)


def _grow(owner: Sequence, name: str, call: Call) -> None:
    evaluator = call.evaluator
    sure = changing(evaluator, owner)
    value = call[1 if name == "insert" else 0]
    items = evaluator.iterate(value, call.site) if name in ("extend", "update") else [Item(value)]
    place = call[0] if name == "insert" else None
    index = place.value if isinstance(place, Const) and isinstance(place.value, int) else len(owner.items)
    evaluator.host.keep(value)
    if len(owner.items) + len(items) > MAX_ITEMS:
        owner.open = True
        return
    owner.items[index:index] = [Item(item.value, item.maybe or not sure) for item in items]
    if owner.type == "set":
        evaluator.step(call.site.line, len(owner.items) >> 4)
        owner.items = sequence("set", owner.items, None).items


def _shrink(owner: Sequence, name: str, call: Call) -> Value:
    sure, items = changing(call.evaluator, owner), owner.items
    index = call.get(0) or Const(-1)
    if (
        name == "pop"
        and sure
        and is_exact(owner)
        and isinstance(index, Const)
        and index.value in range(-len(items), len(items))
    ):
        return items.pop(int(index.value)).value
    if name == "clear" and sure:
        owner.items, owner.open = [], False
        return Const(None, call.site)
    hits = [compare("Equal", item.value, call[0]) if name in ("remove", "discard") else None for item in items]
    if sure and True in hits:
        del items[hits.index(True)]
    else:
        owner.items = [Item(item.value, item.maybe or hit is not False) for item, hit in zip(items, hits, strict=True)]
    return join([item.value for item in iterate(owner)]) if name == "pop" else Const(None, call.site)


def _of_mapping(owner: Mapping, name: str, call: Call) -> Value:
    evaluator, site = call.evaluator, call.site
    if name == "get":
        return lookup(owner, call[0], call.get(1) or Const(None, site), site)
    if name in ("keys", "values", "items"):
        items = [
            Item(key if name == "keys" else value if name == "values" else row(key, value), maybe)
            for key, value, maybe in owner.entries.values()
        ]
        return Sequence("list", items, site, open=owner.open)
    if name == "copy":
        return evaluator.made(Mapping(dict(owner.entries), owner.site, open=owner.open))
    sure = changing(evaluator, owner)
    for value in call.values():
        evaluator.host.keep(value)
    if name == "update":
        fill(owner, call, maybe=not sure)
        return Const(None, site)
    if name == "setdefault":
        found = lookup(owner, call[0], call.get(1) or Const(None, site), site)
        put(owner, call[0], found, maybe=not sure)
        return found
    found = lookup(owner, call[0], call.get(1), site)
    key = key_of(call[0]) if name == "pop" else NO_KEY
    for doomed in list(owner.entries) if key is NO_KEY else [key] if key in owner.entries else []:
        if sure and (name == "clear" or key is not NO_KEY):
            del owner.entries[doomed]
        else:
            owner.entries[doomed] = owner.entries[doomed]._replace(maybe=True)
    return found if name == "pop" else call.unknown()


def _of_namespace(owner: Namespace, name: str, call: Call) -> Value:
    evaluator, scope = call.evaluator, owner.scope
    if name == "get" and (key := text_of(call[0])) is not None:
        return evaluator.modules.member(scope, key, call.site) or call.get(1) or Const(None, call.site)
    if name in ("update", "setdefault"):
        names = Mapping({})
        put(names, call[0], call[1], maybe=False) if name == "setdefault" else fill(names, call, maybe=False)
        if names.open:
            evaluator.spoiler.bind_unknown_name(scope)
        for key, entry in names.entries.items():
            if isinstance(key, str) and not (name == "setdefault" and key in scope.names):
                evaluator.store(scope, scope.names, key, entry.value)
        return call.unknown()
    return _of_mapping(evaluator.modules.as_mapping(scope), name, call)
