"""What Python's operators do to values. None runs unbounded work, whatever the plugin's constants are."""

from __future__ import annotations

import operator
import re
from collections.abc import Callable
from typing import Any

from ..python.line import Site
from ..values import (
    Class,
    Const,
    Container,
    Either,
    External,
    Function,
    Instance,
    Item,
    Mapping,
    Member,
    Module,
    Sequence,
    Unknown,
    Value,
    options,
    text_of,
)
from .branches import MAX_OPTIONS, join
from .containers import MAX_ITEMS, NO_KEY, NotPlain, iterate, key_of, plain, present, sequence, type_name, update

MAX_TEXT = 1 << 20
# Formats whose padding could take any amount of memory.
WIDE_FORMAT = re.compile(r"\d{4}")
_WIDE_PERCENT = re.compile(r"%(?:\([^)]*\))?[^a-zA-Z%]*(?:\d{4}|\*)")

_MAY_BE_FALSE = ("dict", "list", "set", "str", "int", "enum.IntEnum", "enum.IntFlag", "enum.Flag")
_ARITHMETIC: dict[str, Callable[[Any, Any], Any]] = {
    "Add": operator.add,
    "Subtract": operator.sub,
    "Multiply": operator.mul,
    "Divide": operator.truediv,
    "FloorDivide": operator.floordiv,
    "Modulo": operator.mod,
    "BitOr": operator.or_,
    "BitAnd": operator.and_,
}
_ORDER: dict[str, Callable[[Any, Any], bool]] = {
    "LessThan": operator.lt,
    "LessThanEqual": operator.le,
    "GreaterThan": operator.gt,
    "GreaterThanEqual": operator.ge,
}


def agreed(answers: list[bool | None]) -> bool | None:
    return answers[0] if len(set(answers)) == 1 else None


def truth(value: Value) -> bool | None:
    if isinstance(value, Const):
        return bool(value.value)
    if isinstance(value, Sequence | Mapping):
        rows = value.items if isinstance(value, Sequence) else value.entries.values()
        return True if any(not row.maybe for row in rows) else None if rows or value.open else False
    if isinstance(value, Either):
        return agreed([truth(option) for option in value.options])
    if isinstance(value, Instance) and value.of:
        for base in value.of.ancestry():
            if isinstance(base, Class) and (base.scope.own("__bool__") or base.scope.own("__len__")):
                return None
            if isinstance(base, External) and base.name in _MAY_BE_FALSE:
                return None
    return None if isinstance(value, Unknown | External | Member) else True


def boolean(answer: bool | None, site: Site | None) -> Value:
    return Unknown(site, "bool") if answer is None else Const(answer, site)


def compare(name: str, left: Value, right: Value) -> bool | None:
    """`name` is the class name of libcst's operator."""
    if isinstance(left, Either) or isinstance(right, Either):
        if len(options(left)) * len(options(right)) > MAX_OPTIONS:
            return None
        return agreed([compare(name, one, other) for one in options(left) for other in options(right)])
    if name in _ORDER:
        try:
            return _ORDER[name](plain(left), plain(right))
        except (NotPlain, TypeError):
            return None
    answer = _contains(right, left) if name.endswith("In") else _equal(left, right)
    return None if answer is None else answer != ("Not" in name)


def _equal(left: Value, right: Value) -> bool | None:
    if isinstance(left, Unknown | External | Member) or isinstance(right, Unknown | External | Member):
        return None
    if left is right:
        return True
    if isinstance(left, Const) and isinstance(right, Const):
        return left.value == right.value
    if text_of(left) is not None and text_of(right) is not None:
        return text_of(left) == text_of(right)
    if isinstance(left, Container) and isinstance(right, Container):
        try:
            return (
                None
                if "set" in (getattr(left, "type", ""), getattr(right, "type", ""))
                else plain(left) == plain(right)
            )
        except NotPlain:
            return None
    if isinstance(left, Instance) and isinstance(right, Instance):
        return False if left.of and left.of.members else None
    for one, other in ((left, right), (right, left)):
        if isinstance(one, Instance) and isinstance(other, Const) and other.value is not None:
            return None  # It may have an `__eq__`, or be a string or a number.
    return False if isinstance(left, Const | Function | Class | Module) or isinstance(right, Const) else None


def _contains(container: Value, wanted: Value) -> bool | None:
    if (text := text_of(container)) is not None:
        part = text_of(wanted)
        return None if part is None else part in text
    if isinstance(container, Mapping):
        if (key := key_of(wanted)) is NO_KEY:
            return None if truth(container) is not False else False
        entry = container.entries.get(key)
        return (None if container.open else False) if entry is None else None if entry.maybe else True
    if not isinstance(container, Sequence):
        return None
    answer = None if container.open else False
    for item in container.items:
        equal = compare("Equal", item.value, wanted)
        if equal and not item.maybe:
            return True
        if equal is not False:
            answer = None
    return answer


def constant(result: object, site: Site) -> Value:
    """The result of a real operation on constants, unless it has grown too large to keep."""
    if isinstance(result, list | tuple):
        return sequence(type(result).__name__, [Item(constant(item, site)) for item in result], site)
    too_large = (
        len(result) > MAX_TEXT if isinstance(result, str | bytes) else isinstance(result, int) and result >> 64 > 0
    )
    return Unknown(site, type(result).__name__) if too_large else Const(result, site)


def binary(name: str, left: Value, right: Value, site: Site) -> Value:
    """`name` is the class name of libcst's operator."""
    if isinstance(left, Sequence) or isinstance(right, Sequence):
        combined = _combine(name, left, right, site)
        if combined:
            return combined
    if isinstance(left, Either) or isinstance(right, Either):
        if len(options(left)) * len(options(right)) > MAX_OPTIONS:
            return Unknown(site)
        return join([binary(name, one, other, site) for one in present(left) for other in present(right)])
    if name == "BitOr" and (isinstance(left, Mapping) or isinstance(right, Mapping)):
        merged = Mapping({}, site)
        update(merged, left, maybe=False)
        update(merged, right, maybe=False)
        return merged
    if isinstance(left, Const) and name in _ARITHMETIC:
        try:
            one, other = left.value, plain(right)
            if not _would_be_huge(name, one, other):
                return constant(_ARITHMETIC[name](one, other), site)
        except (NotPlain, TypeError, ValueError, KeyError, ArithmeticError):
            pass
    types = (type_name(left), type_name(right))
    if name == "Divide" and "Path" in types:
        return Unknown(site, "Path")
    return Unknown(site, "str" if types[0] == "str" or (name == "Add" and types[1] == "str") else None)


def _would_be_huge(name: str, one: Any, other: Any) -> bool:
    if name == "Modulo":
        return isinstance(one, bytes) or (isinstance(one, str) and bool(_WIDE_PERCENT.search(one)))
    sizes = [len(side) if isinstance(side, str | bytes | list | tuple) else side for side in (one, other)]
    return name == "Multiply" and sizes != [one, other] and sizes[0] * sizes[1] > MAX_TEXT


def _combine(name: str, left: Value, right: Value, site: Site) -> Value | None:
    known = left if isinstance(left, Sequence) else right
    assert isinstance(known, Sequence)
    if name in ("Add", "BitOr"):
        return sequence(known.type, iterate(left) + iterate(right), site)
    if name in ("Subtract", "BitAnd"):
        kept = [(item, compare("In" if name == "BitAnd" else "NotIn", item.value, right)) for item in iterate(left)]
        items = [Item(item.value, item.maybe or keep is None) for item, keep in kept if keep is not False]
        return sequence("set", items, site)
    count = right if known is left else left
    if name == "Multiply" and isinstance(count, Const) and isinstance(count.value, int):
        if count.value * len(known.items) <= MAX_ITEMS and abs(count.value) <= MAX_ITEMS:
            return sequence(known.type, iterate(known) * count.value, site)
        return Unknown(site, known.type)
    return None
