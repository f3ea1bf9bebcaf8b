"""Fill in the names in a returned dict: constants, plain locals, and what a helper's caller passes."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

import libcst as cst

from ..python.line import Site
from ..values import Const, Either, Entry, Mapping, Unknown, Value, text_of
from .bodies import Body, body_of, dotted, per_body
from .frames import Frame
from .literals import UNKNOWN, Named, item, literal
from .signatures import Signature

if TYPE_CHECKING:
    from ..analysis import Analysis


class Passed(Unknown):
    """A parameter that its function only puts into the result."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.name = name


def with_names(analysis: Analysis, frame: Frame, value: Value) -> Value:
    """The value as the function that writes it knows it."""
    if not isinstance(value, Mapping):
        return value
    return _replaced(value, lambda each: _named(analysis, frame, each) if isinstance(each, Named) else each)


def takes_arguments(value: Value) -> bool:
    return isinstance(value, Mapping) and any(isinstance(entry.value, Passed) for entry in value.entries.values())


def with_arguments(value: Value, signature: Signature, call: Site) -> Value:
    """A helper's result, as one call of it makes it."""
    node = call.node
    passed = arguments_of(signature, node) if isinstance(node, cst.Call) else {}
    plain = isinstance(node, cst.Call) and not any(each.star for each in node.args)

    def given(each: Value) -> Value:
        if not isinstance(each, Passed):
            return each
        if each.name in passed:
            return item(Site(call.line, passed[each.name]))
        default = signature.function.defaults.get(each.name)
        return default if plain and isinstance(default, Const) else UNKNOWN

    return _replaced(value, given) if isinstance(value, Mapping) else value


def arguments_of(signature: Signature, call: cst.Call) -> dict[str, cst.BaseExpression]:
    """By the parameter that gets each."""
    positional = [each.value for each in call.args if not each.keyword and not each.star]
    passed = {slot.name: value for slot, value in zip(signature.slots, positional, strict=False)}
    return passed | {each.keyword.value: each.value for each in call.args if each.keyword}


@per_body
def tested_words(body: Body) -> frozenset[str]:
    """The words in a function's conditions."""
    tests = (line for line in body.lines if line.keyword == "match" or not line.words.isdisjoint(("if", "elif")))
    return frozenset(word for line in tests for word in line.words)


def _replaced(display: Mapping, change: Callable[[Value], Value]) -> Mapping:
    entries = {key: entry._replace(value=change(entry.value)) for key, entry in display.entries.items()}
    return display if entries == display.entries else Mapping(entries, display.site, open=display.open)


def with_keys(analysis: Analysis, frame: Frame, display: Value) -> Value:
    """Read the keys that are named constants, if that leaves nothing open."""
    site = display.site
    if not (isinstance(display, Mapping) and display.open and site and isinstance(site.node, cst.Dict)):
        return display
    entries = {}
    for element in site.node.elements:
        if not isinstance(element, cst.DictElement):
            return display
        place = Site(site.line, element.key)
        if (key := text_of(literal(place)) or frame.constant(analysis, dotted(element.key))) is None:
            return display
        entries[key] = Entry(Const(key, place), item(Site(site.line, element.value)))
    return Mapping(entries, site)


def _named(analysis: Analysis, frame: Frame, named: Named) -> Value:
    body, names = body_of(frame.signature.function), dotted(named.site and named.site.node)
    if (text := frame.constant(analysis, names)) is not None:
        return Const(text, named.site)
    # A name that is tested may have only some of its values here.
    name = ".".join(names or ())
    if body is None or not name.isidentifier() or name in tested_words(body):
        return UNKNOWN
    if bindings := body.bindings(name):
        values = [literal(Site(line, node)) for line, node in bindings]
        if name in body.parameters or not all(isinstance(each, Const) for each in values):
            return UNKNOWN
        return Either(values) if len(values) > 1 else values[0]
    if name in body.parameters and not frame.signature.given(name):
        return Passed(name)
    found = frame.resolve(analysis, (name,)) if name in body.parameters or frame.is_made_with(name) else None
    return found if isinstance(found, Const) and text_of(found) else UNKNOWN
