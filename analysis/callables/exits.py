"""The ways out of a function, as far as its own text tells."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import libcst as cst

from ..python.line import Line, Site, dotted_name
from ..values import Const, Entry, Mapping, Unknown, Value
from .bodies import MAX_NESTING, Body, callee_names, dotted, only_logs, per_body
from .flow import falls_through, is_dead, reaching
from .literals import UNKNOWN, literal, type_of
from .outside import annotated, by_convention

_ONE_CALL = re.compile(r"return (await )?(?!dict\(|asyncio\.|loop\.)([^\W\d][\w.]*)\((.*)\)\s*", re.DOTALL)
_BRACKET = re.compile(r"[()]")
_RUNS_LOOP = re.compile(r"asyncio\.run|.*\.run_until_complete")
_MAX_HOPS = 4


Condition = tuple[str, str, bool]
"""A dotted name, the key that it is called with if any, and whether that must be true."""


class Exit(NamedTuple):
    """One thing that a function may return: what `names` stands for or gives when called, or failing that `value`."""

    trail: tuple[Site, ...]
    """The returned expression, then the assignments that it got its value from."""
    value: Value = UNKNOWN
    names: tuple[str, ...] = ()
    called: bool = False
    awaits: int = 0
    tested: bool = False
    """Whether the function looks at the value before returning it, and so may have kept None back."""
    changed: bool = False
    """Whether it does more with the value than ask if there is one and log it."""
    conditions: tuple[Condition, ...] = ()
    """Those within the expression."""
    picked: bool = False
    """Whether `names` is a table, of which any one function is called."""
    variable: Site | None = None
    """The use of a variable with several assignments. Which one reaches it is unknown, so they must agree."""


@per_body
def exits(body: Body) -> list[Exit]:
    header = body.header
    if isinstance(body.node, cst.Lambda):
        return list(_exits(body, (Site(header, body.node.body),)))
    if any(body.find(line, cst.Yield) for line in body.mentions("yield") if line in body.lines):
        return [Exit((Site(header, body.node.name),), Unknown(type="generator"))]
    found = [
        each for line in body.lines if "return" in line.text and not is_dead(line) for each in _returned(body, line)
    ]
    if body.block and falls_through(body.block, returns=bool(found)):
        found.append(Exit((Site(header, body.node.name),), Const(None)))
    return found


def precise(site: Site) -> Site:
    """The expression of an exit that was understood without parsing its line."""
    statements = site.line.statements if site.node is None else ()
    return Site(site.line, statements[0].value) if statements and isinstance(statements[0], cst.Return) else site


def _returned(body: Body, line: Line) -> Iterator[Exit]:
    # Most lines are `return json.dumps({...})`, and their arguments are dear to parse and tell nothing.
    if (
        (call := _ONE_CALL.fullmatch(line.code))
        and _balanced(call[3])
        and ("." in call[2] or not body.bindings(call[2]))
    ):
        names = tuple(call[2].split("."))
        tested = line.parent is not None and line.parent.code.startswith(f"if {call[2]}(")
        yield Exit((Site(line),), by_convention(call[2]), names, called=True, awaits=bool(call[1]), tested=tested)
    elif "return" in line.words:
        if line.node is None:
            yield Exit((Site(line),))
        for statement in body.find(line, cst.Return):
            if statement.value:
                yield from _exits(body, (Site(line, statement.value),))
            else:
                yield Exit((Site(line, statement),), Const(None))


def _spelled(callee: cst.BaseExpression) -> str:
    """The end of a chain of calls without its arguments: `requests.get().json`."""
    if not isinstance(callee, cst.Attribute) or dotted_name(callee):
        return dotted_name(callee)
    owner = f"{dotted_name(callee.value.func)}()" if isinstance(callee.value, cst.Call) else ""
    return f"{owner}.{callee.attr.value}"


def _balanced(code: str) -> bool:
    depth = 0
    for bracket in _BRACKET.findall(code):
        depth += 1 if bracket == "(" else -1
        if depth < 0:
            return False
    return depth == 0


def _exits(body: Body, trail: tuple[Site, ...], depth: int = 0) -> Iterator[Exit]:
    *outer, (line, node) = trail

    def branch(part: cst.BaseExpression) -> Iterator[Exit]:
        return _exits(body, (*outer, Site(line, part)), depth + 1)

    if depth == MAX_NESTING:
        yield Exit(trail)
    elif isinstance(node, cst.IfExp):
        negated = isinstance(node.test, cst.UnaryOperation) and isinstance(node.test.operator, cst.Not)
        name = dotted_name(node.test.expression if isinstance(node.test, cst.UnaryOperation) else node.test)
        for part, holds in ((node.body, not negated), (node.orelse, negated)):
            chosen = ((name, "", holds),) if name else ()
            yield from (found._replace(conditions=found.conditions + chosen) for found in branch(part))
    elif isinstance(node, cst.BooleanOperation):
        if isinstance(node.operator, cst.Or):
            yield from (found._replace(tested=True) for found in branch(node.left))
        else:
            yield Exit(trail)
        yield from branch(node.right)
    elif isinstance(node, cst.Await) and (worker := _in_thread(node.expression)):
        yield Exit(trail, names=worker, called=True)
    elif awaited := _awaited(node):
        for found in branch(awaited):
            yield found._replace(trail=(*trail, *found.trail[len(trail) :]), awaits=found.awaits + 1)
    elif node and (value := literal(Site(line, node))) is not UNKNOWN:
        yield Exit(trail, value)
    elif isinstance(node, cst.Call):
        if table := _table(body, node.func):
            yield Exit(trail, names=table, called=True, picked=True, variable=trail[-1])
        else:
            yield Exit(trail, by_convention(_spelled(node.func)), callee_names(node.func), called=True)
    elif isinstance(node, cst.Name) and body.bindings(node.value):
        yield from _local(body, trail, node.value)
    elif isinstance(node, cst.Name) and node.value in body.parameters and _is_narrowed(body, node.value):
        yield Exit(trail)
    else:
        yield Exit(trail, names=dotted(node) or ())


def _table(body: Body, callee: cst.BaseExpression | None) -> tuple[str, ...] | None:
    """The name of the table in `ACTIONS[name]` or `ACTIONS.get(name)`, or in the one assignment of a variable."""
    if isinstance(callee, cst.Name) and callee.value not in body.parameters:
        bindings = body.bindings(callee.value)
        callee = bindings[0].value if len(bindings) == 1 else None
    match callee:
        case cst.Subscript(value=table) | cst.Call(func=cst.Attribute(value=table, attr=cst.Name("get")), args=[_]):
            return dotted(table)
    return None


def _in_thread(node: cst.CSTNode | None) -> tuple[str, ...] | None:
    if isinstance(node, cst.Call) and dotted_name(node.func) == "asyncio.to_thread" and node.args:
        return dotted(node.args[0].value)
    return None


def _is_narrowed(body: Body, name: str) -> bool:
    """Whether the function asks what type a variable has, and so may return it only where that is the right one."""
    narrows = re.compile(rf"\b(?:_?is\w*|type|hasattr|callable)\(\s*{name}\b|^match\b")
    return any(narrows.search(line.code) for line in body.mentions(name))


def _awaited(node: cst.CSTNode | None) -> cst.BaseExpression | None:
    if isinstance(node, cst.Call) and _RUNS_LOOP.fullmatch(_spelled(node.func)) and node.args:
        return node.args[0].value
    return node.expression if isinstance(node, cst.Await) else None


def _local(body: Body, trail: tuple[Site, ...], name: str) -> list[Exit]:
    latest = reaching(body.bindings(name), trail[-1].line)
    bindings = latest or body.bindings(name)
    circular = any(dotted_name(site.node) == name for site in trail[:-1])
    if (
        (not latest and (circular or name in body.parameters))
        or len(trail) > _MAX_HOPS
        or any(not value for _, value in bindings)
    ):
        return [Exit(trail, _caught(body, name))]
    assigning = [line for line, _ in bindings if not line.keyword]
    others = [line for line in body.mentions(name) if line not in assigning and line.code.split() != ["return", name]]
    if others and _is_narrowed(body, name):
        return [Exit(trail)]
    found = [
        each._replace(value=_declared(line)) if each.value is UNKNOWN else each
        for line, value in bindings
        for each in _exits(body, (*trail, Site(line, value)))
    ]
    if len(bindings) > 1 and (others or not latest):
        found = [each._replace(variable=trail[-1]) for each in found]
    if others or len(bindings) > 1:
        asks = re.compile(rf"if (?:not )?{name}(?: is(?: not)? None)?:(?: return {name})?")
        others = [line for line in others if not (only_logs(line) or asks.fullmatch(line.code.rstrip()))]
        for index, each in enumerate(found):
            value = _filled(body, each.value, name, others)
            found[index] = each._replace(value=value, tested=True, changed=each.changed or bool(others))
    return found


def _declared(assignment: Line) -> Value:
    statement = assignment.statements[0] if len(assignment.statements) == 1 else None
    return annotated(statement.annotation) if isinstance(statement, cst.AnnAssign) else UNKNOWN


def _caught(body: Body, name: str) -> Value:
    is_caught = name not in body.parameters and all(line.keyword == "except" for line, _ in body.bindings(name))
    return Unknown(type="exception") if is_caught else UNKNOWN


def _filled(body: Body, value: Value, name: str, lines: Sequence[Line]) -> Value:
    """A dict with the keys that other lines store in it. Any use but that and a test may add more."""
    if not isinstance(value, Mapping):
        return value if type_of(value) != "list" else Unknown(value.site, "list")
    filled = Mapping(dict(value.entries), value.site, open=value.open)
    for line in lines:
        for _, *around in body.occurrences(line, name):
            match around:
                case [cst.Subscript(slice=[cst.SubscriptElement(slice=cst.Index(value=key))]), cst.AssignTarget(), *_]:
                    if isinstance(stored := literal(Site(line, key)), Const):
                        filled.entries[stored.value] = Entry(stored, UNKNOWN, maybe=True)
                        continue
                case [cst.If() | cst.IfExp() | cst.BooleanOperation() | cst.Return(), *_]:
                    continue
            filled.open = True
    return filled
