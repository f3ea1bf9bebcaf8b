"""Reading and building lists, sets and dicts whose contents are partly known."""

from __future__ import annotations

from collections.abc import Collection, Hashable
from pathlib import Path
from typing import Any

from ..python.line import Site
from ..values import (
    Class,
    Const,
    Either,
    Entry,
    External,
    Function,
    Instance,
    Item,
    Mapping,
    Partial,
    Sequence,
    Unknown,
    Value,
    options,
    text_of,
)
from .branches import join

MAX_ITEMS = 20_000
NO_KEY = object()


class NotPlain(Exception):
    pass


def plain(value: Value, depth: int = 3) -> Any:
    """The Python object that a fully known value stands for."""
    if isinstance(value, Const):
        return value.value
    if depth and isinstance(value, Sequence | Mapping) and is_exact(value):
        if isinstance(value, Mapping):
            return {plain(entry.key, 0): plain(entry.value, depth - 1) for entry in value.entries.values()}
        items = [plain(item.value, depth - 1) for item in value.items]
        return tuple(items) if value.type == "tuple" else items
    raise NotPlain


def is_exact(container: Sequence | Mapping) -> bool:
    rows = container.items if isinstance(container, Sequence) else container.entries.values()
    return not container.open and not any(row.maybe for row in rows)


def key_of(value: Value) -> Hashable:
    """What a mapping files a key under, or `NO_KEY` where that is unknown."""
    if isinstance(value, Const):
        return value.value
    if (text := text_of(value)) is not None:
        return text
    if isinstance(value, Instance | Function | Class):
        return value
    if isinstance(value, External) and "." not in value.name:
        return (External, value.name)
    if isinstance(value, Sequence) and value.type == "tuple" and is_exact(value):
        keys = tuple(key_of(item.value) for item in value.items)
        return NO_KEY if NO_KEY in keys else keys
    return NO_KEY


def iterate(value: Value) -> list[Item]:
    """An item that is both unknown and maybe stands for any number of unknown items."""
    if isinstance(value, Instance) and value.row:
        value = value.row
    if isinstance(value, Sequence):
        items = list(value.items)
        if any(item.maybe for item in items):
            # Taken one at a time, the cells of a row stay together.
            items = [Item(row, maybe) for one, maybe in items for row in (options(one) if maybe else [one])]
    elif isinstance(value, Mapping):
        items = [Item(entry.key, entry.maybe) for entry in value.entries.values()]
    elif isinstance(value, Either):
        return _shared_items([iterate(option) for option in present(value)])
    elif isinstance(value, Class) and value.members is not None:
        return [Item(member) for member in value.members]
    elif (text := text_of(value)) is not None and len(text) < 100:
        return [Item(Const(character, value.site)) for character in text]
    else:
        return [Item(Unknown(value.site), True)]
    return [*items, Item(Unknown(value.site), True)] if value.open else items


def _shared_items(lists: list[list[Item]]) -> list[Item]:
    sure = [{item.value for item in items if not item.maybe} for items in lists]
    values = dict.fromkeys(item.value for items in lists for item in items)
    return [Item(value, not all(value in certain for certain in sure)) for value in values]


def present(value: Value) -> list[Value]:
    """The options but None, on which calling, indexing or iterating would raise."""
    found = [option for option in options(value) if not (isinstance(option, Const) and option.value is None)]
    return found or [Unknown(value.site)]


def sequence(type: str, items: list[Item], site: Site | None) -> Sequence:
    if type == "set":
        unique: dict[object, Item] = {}
        for item in items:
            key = key_of(item.value)
            key = item.value if key is NO_KEY else key
            if key not in unique or unique[key].maybe:
                unique[key] = item
        items = list(unique.values())
    return Sequence(type, items[:MAX_ITEMS], site, open=len(items) > MAX_ITEMS)


def open_up(mapping: Mapping, spared: Collection[object] = ()) -> None:
    """Unknown keys are stored. They may replace the data that is there, as a user's settings replace the defaults."""
    mapping.open = True
    for key, entry in mapping.entries.items():
        if type(entry.value) in (Const, Sequence, Mapping) and key not in spared:
            mapping.entries[key] = entry._replace(value=Either([entry.value, Unknown(entry.value.site)]))


def put(mapping: Mapping, key: Value, value: Value, *, maybe: bool) -> None:
    if isinstance(key, Either):
        for option in key.options:
            put(mapping, option, value, maybe=True)
    elif (filed := key_of(key)) is NO_KEY:
        open_up(mapping)
        mapping.entries[key] = Entry(key, value, True)
    elif maybe and (old := mapping.entries.get(filed)):
        mapping.entries[filed] = Entry(old.key, join([old.value, value]), old.maybe)
    else:
        mapping.entries[filed] = Entry(key, value, maybe)


def update(mapping: Mapping, other: Value, *, maybe: bool) -> None:
    """What `dict.update` does with a mapping or with pairs."""
    choices = present(other)
    maybe = maybe or len(choices) > 1
    for choice in choices:
        if isinstance(choice, Mapping):
            if choice.open:
                open_up(mapping)
            for entry in list(choice.entries.values()):
                put(mapping, entry.key, entry.value, maybe=maybe or entry.maybe)
            continue
        for item in iterate(choice):
            pair = iterate(item.value)
            if len(pair) == 2:
                put(mapping, pair[0].value, pair[1].value, maybe=maybe or item.maybe)
            else:
                open_up(mapping)


def lookup(mapping: Mapping, key: Value, default: Value | None, site: Site) -> Value:
    """`mapping.get(key, default)`, or `mapping[key]` without a default."""
    if isinstance(key, Either):
        return join([lookup(mapping, option, default, site) for option in key.options])
    filed = key_of(key)
    entry = mapping.entries.get(filed)
    if entry and not entry.maybe:
        return entry.value
    found = (
        [entry.value] if entry else [] if filed is not NO_KEY else [entry.value for entry in mapping.entries.values()]
    )
    if mapping.open:
        found.append(Unknown(site))
    return join([*found, default] if default else found or [Unknown(site)])


def subscript(owner: Value, key: Value, site: Site) -> Value:
    if isinstance(owner, Mapping):
        return lookup(owner, key, None, site)
    if isinstance(owner, Instance) and owner.row:
        owner = owner.row
    index = key.value if isinstance(key, Const) else None
    try:
        if isinstance(owner, Const) and isinstance(owner.value, str) and isinstance(index, int):
            return Const(owner.value[index], site)
        if isinstance(owner, Sequence):
            if isinstance(index, int) and is_exact(owner):
                return owner.items[index].value
            return join([item.value for item in iterate(owner)])
    except IndexError:
        pass
    return Unknown(site)


def sliced(owner: Value, bounds: list[Value], site: Site) -> Value:
    try:
        span = slice(*(plain(bound, 0) for bound in bounds))
        if isinstance(owner, Const):
            return Const(owner.value[span], site)
        if isinstance(owner, Sequence) and (is_exact(owner) or span == slice(None)):
            return Sequence(owner.type, owner.items[span], site, open=owner.open)
    except (NotPlain, TypeError, ValueError):
        pass
    if isinstance(owner, Sequence):
        return Sequence(owner.type, [Item(item.value, True) for item in iterate(owner)], site)
    return Unknown(site, type_name(owner))


def type_name(value: Value) -> str | None:
    if isinstance(value, Const):
        return "Path" if isinstance(value.value, Path) else type(value.value).__name__
    if isinstance(value, Sequence | Unknown):
        return value.type
    if isinstance(value, Function | Partial):
        return "function"
    return "dict" if isinstance(value, Mapping) else None
