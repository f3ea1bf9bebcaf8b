"""Bind names, attributes and items."""

from __future__ import annotations

import re

import libcst as cst

from ..values import Const, Either, External, Instance, Item, Mapping, Namespace, Sequence, Unknown, Value, text_of
from .attributes import set_attribute
from .branches import join
from .containers import is_exact, iterate, present, put, sequence
from .expressions import evaluate
from .methods import changing
from .operators import binary
from .scopes import Frame, Lazy

_ONE_NAME = re.compile(r"(\w+)\s*(?::[^=;]*)?=(?!=)(?![^(\[{]*[^=!<>]=[^=])[^;]*\Z")
_REACHES_OUT = frozenset(("importlib", "import_module", "__import__", "globals", "sys", "exec", "register_provider"))
_IN_PLACE = {"Add": "extend", "BitOr": "update"}


def assign_lazily(frame: Frame) -> bool:
    """Put off `NAME = value` where the value involves nothing of the plugin's, so that it can change nothing."""
    line = frame.line
    if _ONE_NAME not in line.memo:
        found = _ONE_NAME.match(line.code) if line.words.isdisjoint(_REACHES_OUT) else None
        line.memo[_ONE_NAME] = found and found[1]
    name = line.memo[_ONE_NAME]
    if name is None or frame.scope.mentions_own(line):
        return False
    frame.bind(name, Lazy(frame, line, _assigned_value))
    return True


def _assigned_value(frame: Frame) -> Value:
    statement = frame.line.statements[0] if frame.line.statements else None
    if isinstance(statement, cst.Assign | cst.AnnAssign) and statement.value:
        return evaluate(frame, statement.value)
    return frame.unknown()


def assign(frame: Frame, target: cst.BaseExpression, value: Value) -> None:
    if isinstance(target, cst.Name):
        frame.bind(target.value, value)
    elif isinstance(target, cst.Tuple | cst.List):
        for element, part in zip(target.elements, _unpacked(frame, target, value), strict=True):
            assign(frame, element.value, part)
    elif isinstance(target, cst.Attribute):
        set_attribute(frame.evaluator, evaluate(frame, target.value), target.attr.value, value, frame.site(target))
    elif isinstance(target, cst.Subscript):
        owners = present(evaluate(frame, target.value))
        key = _key(frame, target)
        for owner in owners:
            _set_item(frame, owner, key, value, maybe=len(owners) > 1)


def _key(frame: Frame, target: cst.Subscript) -> Value:
    index = target.slice[0].slice
    return evaluate(frame, index.value) if isinstance(index, cst.Index) and len(target.slice) == 1 else frame.unknown()


def _unpacked(frame: Frame, target: cst.Tuple | cst.List, value: Value) -> list[Value]:
    if isinstance(value, Either):
        rows = [_unpacked(frame, target, option) for option in present(value)]
        return [join(column) for column in zip(*rows, strict=True)]
    count, items = len(target.elements), iterate(value)
    star = next((index for index, element in enumerate(target.elements) if type(element) is cst.StarredElement), None)
    if not any(item.maybe for item in items):
        if star is not None and len(items) >= count - 1:
            end = len(items) - (count - star - 1)
            items[star:end] = [Item(frame.evaluator.made(sequence("list", items[star:end], value.site)))]
        if len(items) == count:
            return [item.value for item in items]
    frame.evaluator.host.lose(value, frame.site(), "`ctx` is unpacked from a list of unknown length")
    return [Unknown(value.site or frame.site(target))] * count


def _set_item(frame: Frame, owner: Value, key: Value, value: Value, *, maybe: bool) -> None:
    evaluator = frame.evaluator
    evaluator.host.keep(value)
    if isinstance(owner, Mapping):
        put(owner, key, value, maybe=not changing(evaluator, owner) or maybe)
    elif isinstance(owner, Sequence):
        sure, index = changing(evaluator, owner) and not maybe, key.value if isinstance(key, Const) else None
        if isinstance(index, int) and is_exact(owner) and -len(owner.items) <= index < len(owner.items):
            owner.items[index] = Item(value if sure else join([owner.items[index].value, value]))
        else:
            owner.items, owner.open = [Item(item.value, True) for item in owner.items], True
    elif isinstance(owner, Namespace):
        if (name := text_of(key)) is None:
            evaluator.spoiler.bind_unknown_name(owner.scope)
        else:
            evaluator.store(owner.scope, owner.scope.names, name, value)
    elif isinstance(owner, External) and owner.name == "sys.modules":
        evaluator.modules.alias(key, value)
    elif isinstance(owner, External) and owner.name == "sys.path":
        for item in iterate(value):
            evaluator.modules.add_root(item.value, frame.site())
    elif (method := evaluator.attribute(owner, "__setitem__", frame.site())) and not isinstance(method, Unknown):
        evaluator.call(method, [key, value], site=frame.site())


def augment(frame: Frame, node: cst.AugAssign) -> None:
    operator = type(node.operator).__name__.removesuffix("Assign")
    left, right = evaluate(frame, node.target), evaluate(frame, node.value)
    mutable = isinstance(left, Mapping) or (isinstance(left, Sequence) and left.type != "tuple")
    if mutable and operator in _IN_PLACE:
        method = frame.evaluator.attribute(left, _IN_PLACE[operator], frame.site())
        frame.evaluator.call(method or frame.unknown(), [right], site=frame.site())
    elif isinstance(left, Instance) and operator == "Add":
        method = frame.evaluator.attribute(left, "__iadd__", frame.site())
        assign(frame, node.target, frame.evaluator.call(method or frame.unknown(), [right], site=frame.site()))
    else:
        assign(frame, node.target, frame.evaluator.made(binary(operator, left, right, frame.site(node))))


def delete(frame: Frame, node: cst.Del) -> None:
    targets = (
        [element.value for element in node.target.elements] if isinstance(node.target, cst.Tuple) else [node.target]
    )
    for target in targets:
        if isinstance(target, cst.Subscript):
            pop = frame.evaluator.attribute(evaluate(frame, target.value), "pop", frame.site())
            frame.evaluator.call(pop or frame.unknown(), [_key(frame, target)], site=frame.site())
        elif isinstance(target, cst.Attribute) and isinstance(owner := evaluate(frame, target.value), Instance):
            owner.unsure |= {target.attr.value}
