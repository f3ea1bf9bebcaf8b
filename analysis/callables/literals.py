"""What an expression is, whatever the names in it stand for."""

from __future__ import annotations

import warnings

import libcst as cst

from ..python.line import Site, dotted_name
from ..values import Const, Either, Entry, Mapping, Sequence, Unknown, Value

UNKNOWN = Unknown()
TEXT = Unknown(type="str")
DICT = Unknown(type="dict")

_NAMES = {"None": None, "True": True, "False": False}
_TYPES: dict[type, str] = {
    cst.FormattedString: "str",
    cst.DictComp: "dict",
    cst.List: "list",
    cst.ListComp: "list",
    cst.Tuple: "tuple",
    cst.Set: "set",
    cst.SetComp: "set",
    cst.GeneratorExp: "generator",
    cst.Comparison: "bool",
    cst.Lambda: "function",
}


class Named(Unknown):
    """A name, which whoever knows the scope can look up."""


def literal(site: Site) -> Value:
    """A constant, a dict with its constant keys, a value of a known type, or `UNKNOWN`."""
    line, node = site
    match node:
        case cst.Name(value=name) if name in _NAMES:
            return Const(_NAMES[name], site)
        case cst.SimpleString() | cst.ConcatenatedString() | cst.Integer() | cst.Float():
            return _constant(site, node)
        case cst.List(elements=[]) | cst.Tuple(elements=[]):
            return Sequence(_TYPES[type(node)], [], site)
        case cst.Dict(elements=elements):
            pairs = [(literal(Site(line, each.key)), each.value) for each in elements if type(each) is cst.DictElement]
            return _mapping(site, pairs, len(elements))
        case cst.Call(func=cst.Name(value="dict"), args=arguments):
            named = [(each.keyword, each.value) for each in arguments if each.keyword]
            return _mapping(site, [(Const(key.value, Site(line, key)), each) for key, each in named], len(arguments))
        case cst.Call(func=cst.Attribute(value=cst.BaseString(), attr=cst.Name(value="join" | "format" | "strip"))):
            return TEXT
        case cst.UnaryOperation(operator=cst.Not()):
            return Unknown(site, "bool")
        case cst.BinaryOperation(left=cst.BaseString() | cst.Dict() | cst.List() as left):
            return Unknown(site, type_of(literal(Site(line, left))))
        case cst.BinaryOperation(operator=cst.Add() | cst.BitOr(), right=cst.Dict() | cst.List() as right):
            return Unknown(site, type_of(literal(Site(line, right))))
        case cst.Attribute(attr=cst.Name(value="__dict__")):
            return DICT
        case cst.BinaryOperation(operator=cst.Add() | cst.Subtract() | cst.Divide(), right=cst.Integer() | cst.Float()):
            return Unknown(site, "number")
    return Unknown(site, _TYPES[type(node)]) if type(node) in _TYPES else UNKNOWN


def item(site: Site) -> Value:
    """As `literal`, but a name is left to be looked up, and a choice between two constants is kept."""
    line, node = site
    if isinstance(node, cst.IfExp):
        choices = [literal(Site(line, node.body)), literal(Site(line, node.orelse))]
        return Either(choices) if all(isinstance(each, Const) for each in choices) else UNKNOWN
    value = literal(site)
    return Named(site) if value is UNKNOWN and dotted_name(node) else value


def type_of(value: Value) -> str | None:
    """The name of a value's type, as Python gives it."""
    if isinstance(value, Unknown | Sequence):
        return value.type
    if isinstance(value, Const):
        return type(value.value).__name__
    return "dict" if isinstance(value, Mapping) else None


def described(type: str) -> str:
    """A type as a message names it: `a dict`, `an int`, `None`."""
    return {"NoneType": "None", "str": "a string", "bytes": "bytes"}.get(type) or (
        f"an {type}" if type[0].lower() in "aeio" else f"a {type}"
    )


def _constant(site: Site, node: cst.SimpleString | cst.ConcatenatedString | cst.Integer | cst.Float) -> Value:
    if isinstance(node, cst.SimpleString) and not node.prefix and "\\" not in node.value:
        return Const(node.raw_value, site)
    try:
        with warnings.catch_warnings(action="ignore"):
            value = node.evaluated_value
    except (SyntaxError, ValueError, RecursionError):
        return UNKNOWN
    return TEXT if value is None else Const(value, site)


def _mapping(site: Site, pairs: list[tuple[Value, cst.BaseExpression]], size: int) -> Mapping:
    known = [(key, node) for key, node in pairs if isinstance(key, Const)]
    entries = {key.value: Entry(key, item(Site(site.line, node))) for key, node in known}
    return Mapping(entries, site, open=len(known) < size)
