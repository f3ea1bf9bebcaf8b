"""Evaluate expressions."""

from __future__ import annotations

import warnings
from collections.abc import Callable
from typing import Any

import libcst as cst

from ..python.line import Site
from ..registrations import Argument
from ..values import (
    Const,
    Container,
    External,
    Item,
    Literal,
    Mapping,
    Unknown,
    Value,
    options,
    parts,
)
from .arguments import Call
from .branches import MAX_OPTIONS, join
from .containers import iterate, put, sequence, sliced, update
from .definitions import make_function
from .operators import MAX_TEXT, WIDE_FORMAT, binary, boolean, compare, truth
from .scopes import Frame, Scope

_KEYWORD_CONSTANTS = {"True": True, "False": False, "None": None}
_CONSTANTS = (cst.SimpleString, cst.Integer, cst.Float)
_SEQUENCES: dict[type, str] = {cst.List: "list", cst.Tuple: "tuple", cst.Set: "set"}


def evaluate(frame: Frame, node: cst.BaseExpression) -> Value:
    handler = _HANDLERS.get(type(node))
    return handler(frame, node) if handler else frame.unknown(node)


def _name(frame: Frame, node: cst.Name) -> Value:
    if node.value in _KEYWORD_CONSTANTS:
        return Const(_KEYWORD_CONSTANTS[node.value], frame.site(node))
    return frame.evaluator.lookup(frame.scope, node.value, frame.site(node))


def _read_literal(node: cst.SimpleString | cst.Integer | cst.Float) -> Any:
    if (text := node.value)[0] in "'\"" and "\\" not in text and "\r" not in text:
        return text[3:-3] if text.startswith(text[0] * 3) else text[1:-1]
    with warnings.catch_warnings(action="ignore"):  # Python warns of unknown escapes, which are the plugin's business.
        return node.evaluated_value


def _constant(frame: Frame, node: cst.SimpleString | cst.Integer | cst.Float) -> Value:
    if (value := frame.line.memo.get(node)) is None:
        try:
            value = Const(_read_literal(node), frame.site(node))
        except (SyntaxError, ValueError):
            value = frame.unknown(node)
        frame.line.memo[node] = value
    return value


def _joined(pieces: list[Value], site: Site) -> Value:
    texts = [""]
    for piece in pieces:
        choices = [option.value if isinstance(option, Const) else None for option in options(piece)]
        if not all(isinstance(choice, str) for choice in choices) or len(texts) * len(choices) > MAX_OPTIONS:
            return Unknown(site, "str")
        texts = [f"{text}{choice}" for text in texts for choice in choices]
        if len(texts[0]) > MAX_TEXT:
            return Unknown(site, "str")
    return join([Const(text, site) for text in texts])


def _concatenation(frame: Frame, node: cst.ConcatenatedString) -> Value:
    pieces, rest = [], node
    while isinstance(rest, cst.ConcatenatedString):
        pieces.append(evaluate(frame, rest.left))
        rest = rest.right
    return _joined([*pieces, evaluate(frame, rest)], frame.site(node))


def _template(frame: Frame, node: cst.FormattedString) -> Value:
    return _joined([_template_part(frame, node, part) for part in node.parts], frame.site(node))


def _template_part(frame: Frame, template: cst.FormattedString, part: cst.BaseFormattedStringContent) -> Value:
    if isinstance(part, cst.FormattedStringText):
        text = part.value.replace("{{", "{").replace("}}", "}")
        if "\\" in text and "r" not in template.prefix:
            try:
                text = _read_literal(cst.SimpleString(f"{template.quote}{text}{template.quote}"))
            except (SyntaxError, ValueError, cst.CSTValidationError):
                return Unknown()
        return Const(text)
    assert isinstance(part, cst.FormattedStringExpression)
    value = evaluate(frame, part.expression)
    spec = _joined([_template_part(frame, template, piece) for piece in part.format_spec or ()], frame.site())
    if part.equal or not isinstance(spec, Const) or WIDE_FORMAT.search(spec.value):
        return Unknown()
    texts = []
    for option in options(value):
        if not isinstance(option, Const):
            texts.append(frame.evaluator.call(External("str"), [option], site=frame.site(template)))
            continue
        converted = (
            {"r": repr, "a": ascii, "s": str}[part.conversion](option.value) if part.conversion else option.value
        )
        try:
            texts.append(Const(format(converted, spec.value)))
        except (TypeError, ValueError):
            return Unknown()
    return join(texts)


def _is_literal(node: Any) -> bool:
    kind = type(node)  # libcst's classes are abstract, which makes `isinstance` slow.
    if kind is cst.Dict:
        return all(
            type(one) is cst.DictElement and _is_literal(one.key) and _is_literal(one.value) for one in node.elements
        )
    if kind in _SEQUENCES:
        return all(type(one) is cst.Element and _is_literal(one.value) for one in node.elements)
    if kind is cst.ConcatenatedString:
        return _is_literal(node.left) and _is_literal(node.right)
    return node.value in _KEYWORD_CONSTANTS if kind is cst.Name else kind in _CONSTANTS


def _display(frame: Frame, node: cst.List | cst.Tuple | cst.Set | cst.Dict) -> Value:
    """A display of constants, such as a schema, is built once and not on every keystroke."""
    evaluator, memo = frame.evaluator, frame.line.memo
    if (kept := memo.get(node)) is None:
        kept = memo[node] = bool(node.elements) and _is_literal(node)
    if kept is False or (kept is not True and kept.literal.taken_by == evaluator.number):
        return _build(frame, node)
    if kept is True or kept.literal.changed:
        memo[node] = _build(frame, node)
        _share(memo[node], Literal())
        kept = memo[node]
    kept.literal.taken_by, kept.literal.guard = evaluator.number, evaluator.branches.guard
    return kept


def _share(value: Value, literal: Literal) -> None:
    if isinstance(value, Container):
        value.literal, value.guard = literal, None
        for part in parts(value):
            if type(part) is not Const:
                _share(part, literal)


def _build(frame: Frame, node: cst.List | cst.Tuple | cst.Set | cst.Dict) -> Container:
    # The parts of a literal belong to it, so they are not kept on their own.
    part = _build_part if frame.line.memo[node] is not False else evaluate
    if isinstance(node, cst.Dict):
        built = Mapping({}, frame.site(node))
        for element in node.elements:
            if isinstance(element, cst.DictElement):
                put(built, part(frame, element.key), part(frame, element.value), maybe=False)
            else:
                update(built, part(frame, element.value), maybe=False)
    else:
        items = []
        for element in node.elements:
            value = part(frame, element.value)
            items += iterate(value) if isinstance(element, cst.StarredElement) else [Item(value)]
        built = sequence(_SEQUENCES[type(node)], items, frame.site(node))
    return frame.evaluator.made(built) if part is evaluate else built


def _build_part(frame: Frame, node: Any) -> Value:
    if type(node) is cst.Dict or type(node) in _SEQUENCES:
        frame.line.memo[node] = True
        return _build(frame, node)
    return evaluate(frame, node)


def _comprehension(frame: Frame, node: cst.ListComp | cst.SetComp | cst.GeneratorExp | cst.DictComp) -> Value:
    evaluator, branches = frame.evaluator, frame.evaluator.branches
    outer = branches.guard
    inner = Frame(evaluator, Scope("function", frame.scope, outer), frame.line)
    mapping, items = Mapping({}, frame.site(node)), []

    def emit() -> None:
        maybe = branches.guard is not outer
        if isinstance(node, cst.DictComp):
            put(mapping, evaluate(inner, node.key), evaluate(inner, node.value), maybe=maybe)
        else:
            items.append(Item(evaluate(inner, node.elt), maybe))

    def loop(clause: cst.CompFor) -> None:
        for item in evaluator.iterate(evaluate(inner, clause.iter), frame.site(clause.iter)):
            evaluator.step(frame.line)
            evaluator.assign(inner, clause.target, item.value)
            holds: list[bool | None] = [None] if item.maybe else []
            for condition in clause.ifs:
                holds.append(truth(evaluate(inner, condition.test)))
                if holds[-1] is False:
                    break
            else:
                if None in holds:
                    branches.enter(frame.line)
                loop(clause.inner_for_in) if clause.inner_for_in else emit()
                if None in holds:
                    branches.leave_maybe()

    loop(node.for_in)
    kind = "set" if isinstance(node, cst.SetComp) else "list"
    built = mapping if isinstance(node, cst.DictComp) else sequence(kind, items, frame.site(node))
    built.guard = outer
    return built


def _attribute(frame: Frame, node: cst.Attribute) -> Value:
    owner = evaluate(frame, node.value)
    return frame.evaluator.attribute(owner, node.attr.value, frame.site(node.attr)) or frame.unknown(node)


def _subscript(frame: Frame, node: cst.Subscript) -> Value:
    owner, index = evaluate(frame, node.value), node.slice[0].slice
    if len(node.slice) > 1:
        return owner if isinstance(owner, External) else frame.unknown(node)
    if isinstance(index, cst.Slice):
        bounds = [evaluate(frame, bound) if bound else Const(None) for bound in (index.lower, index.upper, index.step)]
        return frame.evaluator.made(sliced(owner, bounds, frame.site(node)))
    assert isinstance(index, cst.Index)
    return frame.evaluator.item(owner, evaluate(frame, index.value), frame.site(node))


def _call(frame: Frame, node: cst.Call) -> Value:
    callee = evaluate(frame, node.func)
    call = Call(frame.evaluator, frame.site(node), scope=frame.scope)
    for argument in node.args:
        value, site = evaluate(frame, argument.value), frame.site(argument.value)
        if argument.keyword:
            call.keywords[argument.keyword.value] = Argument(value, site)
        elif argument.star:
            call.unpack(Argument(value, site), by_name=argument.star == "**")
        else:
            call.add(Argument(value, site))
    return frame.evaluator.invoke(callee, call)


def _binary(frame: Frame, node: cst.BinaryOperation) -> Value:
    left, right = evaluate(frame, node.left), evaluate(frame, node.right)
    return frame.evaluator.made(binary(type(node.operator).__name__, left, right, frame.site(node)))


def _unary(frame: Frame, node: cst.UnaryOperation) -> Value:
    value = evaluate(frame, node.expression)
    if isinstance(node.operator, cst.Not):
        holds = truth(value)
        return boolean(None if holds is None else not holds, frame.site(node))
    if isinstance(node.operator, cst.Minus) and isinstance(value, Const) and isinstance(value.value, int | float):
        return Const(-value.value, frame.site(node))
    return frame.unknown(node)


def _boolean_operation(frame: Frame, node: cst.BooleanOperation) -> Value:
    left, stops_on = evaluate(frame, node.left), isinstance(node.operator, cst.Or)
    holds = truth(left)
    if holds is not None:
        return left if holds == stops_on else evaluate(frame, node.right)
    with frame.evaluator.branches.maybe(frame.line):
        right = evaluate(frame, node.right)
    return join([*(option for option in options(left) if truth(option) in (stops_on, None)), right])


def _comparison(frame: Frame, node: cst.Comparison) -> Value:
    left, answer = evaluate(frame, node.left), True
    for target in node.comparisons:
        right = evaluate(frame, target.comparator)
        holds = compare(type(target.operator).__name__, left, right)
        if holds is False:
            return Const(False, frame.site(node))
        answer, left = answer and holds, right
    return boolean(answer, frame.site(node))


def _conditional(frame: Frame, node: cst.IfExp) -> Value:
    holds = truth(evaluate(frame, node.test))
    if holds is not None:
        return evaluate(frame, node.body if holds else node.orelse)
    with frame.evaluator.branches.maybe(frame.line):
        return join([evaluate(frame, node.body), evaluate(frame, node.orelse)])


def _walrus(frame: Frame, node: cst.NamedExpr) -> Value:
    value = evaluate(frame, node.value)
    frame.evaluator.assign(frame, node.target, value)
    return value


def _yield(frame: Frame, node: cst.Yield) -> Value:
    maybe = frame.evaluator.branches.guard is not frame.scope.guard
    if isinstance(node.value, cst.From):
        items = frame.evaluator.iterate(evaluate(frame, node.value.item), frame.site(node))
    else:
        items = [Item(evaluate(frame, node.value) if node.value else Const(None))]
    for item in items:
        if isinstance(item.value, Container):  # What follows runs now, before a `with` has had its turn to fill it.
            frame.evaluator.spoiler.hand_over(item.value)
    frame.yields += [Item(item.value, item.maybe or maybe) for item in items]
    return frame.unknown(node)


def _await(frame: Frame, node: cst.Await) -> Value:
    evaluate(frame, node.expression)
    return frame.unknown(node)


_HANDLERS: dict[type, Callable[[Frame, Any], Value]] = {
    cst.Name: _name,
    **dict.fromkeys(_CONSTANTS, _constant),
    cst.ConcatenatedString: _concatenation,
    cst.FormattedString: _template,
    **dict.fromkeys((cst.List, cst.Tuple, cst.Set, cst.Dict), _display),
    **dict.fromkeys((cst.ListComp, cst.SetComp, cst.GeneratorExp, cst.DictComp), _comprehension),
    cst.Attribute: _attribute,
    cst.Subscript: _subscript,
    cst.Call: _call,
    cst.BinaryOperation: _binary,
    cst.UnaryOperation: _unary,
    cst.BooleanOperation: _boolean_operation,
    cst.Comparison: _comparison,
    cst.IfExp: _conditional,
    cst.NamedExpr: _walrus,
    cst.Lambda: make_function,
    cst.Yield: _yield,
    cst.Await: _await,
}
