"""The ways out of a function, as far as its own text tells."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import libcst as cst

from ..python.block import Block
from ..python.line import Line, Site, dotted_name
from ..values import Const, Entry, Mapping, Unknown, Value
from .bodies import CALLED, MAX_NESTING, Binding, Body, dotted, per_body
from .literals import UNKNOWN, literal, type_of

_ONE_CALL = re.compile(r"return (await )?(?!dict\(|asyncio\.run\()([^\W\d][\w.]*)\((.*)\)\s*", re.DOTALL)
_BRACKET = re.compile(r"[()]")
_LOGGING = re.compile(r"print\(|[\w.]*\.(?:debug|info|warning|error|exception|print_exc)\(")
_CALL = re.compile(r"(?:await )?[\w.]+\(|assert\b")
_CASE = re.compile(r"==|\bin\b|\bisinstance\b")
_CONVENTIONS = re.compile(
    r"(?P<dict>\.(?:to_dict|as_dict|_asdict|model_dump)|(?:\b(?:r|res|resp|response)|\.(?:get|post)\(\))\.json)$"
    r"|(?P<list>\.(?:split|splitlines|readlines|fetchall))$"
    r"|(?P<str>\.(?:replace|sub|strip|upper|lower))$"
    r"|(?P<bool>\.(?:startswith|endswith|is_file|is_dir))$"
    r"|(?P<bytes>\.read_bytes|\bdumps\(\)\.encode)$"
)
_MAX_HOPS = 4


class Exit(NamedTuple):
    """One thing that a function may return: what `names` stands for or gives when called, or failing that `value`."""

    trail: tuple[Site, ...]
    """The returned expression, then the assignments that it got its value from."""
    value: Value = UNKNOWN
    names: tuple[str, ...] = ()
    called: bool = False
    awaits: int = 0
    tested: bool = False
    """Whether the function looks at the value before returning it, and so may have changed it or kept None back."""
    variable: Site | None = None
    """The use of a variable with several assignments. Which one reaches it is unknown, so they must agree."""


@per_body
def exits(body: Body) -> list[Exit]:
    header = body.header
    if isinstance(body.node, cst.Lambda):
        return list(_exits(body, (Site(header, body.node.body),)))
    if any(body.find(line, cst.Yield) for line in body.mentions("yield") if line in body.lines):
        return [Exit((Site(header, body.node.name),), Unknown(type="generator"))]
    found = [each for line in body.lines if "return" in line.text for each in _returned(body, line)]
    if body.block and _falls_through(body.block, returns=bool(found)):
        found.append(Exit((Site(header, body.node.name),), Const(None)))
    return found


def precise(site: Site) -> Site:
    """The expression of an exit that was understood without parsing its line."""
    statements = site.line.statements if site.node is None else ()
    return Site(site.line, statements[0].value) if statements and isinstance(statements[0], cst.Return) else site


def _returned(body: Body, line: Line) -> Iterator[Exit]:
    # Most lines are `return json.dumps({...})`, and their arguments are dear to parse and tell nothing.
    if (call := _ONE_CALL.fullmatch(line.code)) and _balanced(call[3]):
        names = tuple(call[2].split("."))
        tested = line.parent is not None and line.parent.code.startswith(f"if {call[2]}(")
        yield Exit((Site(line),), _by_convention(call[2]), names, called=True, awaits=bool(call[1]), tested=tested)
    elif "return" in line.words:
        if line.node is None:
            yield Exit((Site(line),))
        for statement in body.find(line, cst.Return):
            if statement.value:
                yield from _exits(body, (Site(line, statement.value),))
            else:
                yield Exit((Site(line, statement),), Const(None))


def _by_convention(callee: str) -> Value:
    """What a method gives whose owner is unknown, where its name says."""
    found = _CONVENTIONS.search(callee)
    return Unknown(type=found.lastgroup) if found else UNKNOWN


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
        yield from branch(node.body)
        yield from branch(node.orelse)
    elif isinstance(node, cst.BooleanOperation):
        if isinstance(node.operator, cst.Or):
            yield from (found._replace(tested=True) for found in branch(node.left))
        else:
            yield Exit(trail)
        yield from branch(node.right)
    elif awaited := _awaited(node):
        for found in branch(awaited):
            yield found._replace(trail=(*trail, *found.trail[len(trail) :]), awaits=found.awaits + 1)
    elif node and (value := literal(Site(line, node))) is not UNKNOWN:
        yield Exit(trail, value)
    elif isinstance(node, cst.Call):
        yield Exit(trail, _by_convention(_spelled(node.func)), _callee(node.func), called=True)
    elif isinstance(node, cst.Name) and body.bindings(node.value):
        yield from _local(body, trail, node.value)
    elif isinstance(node, cst.Name) and node.value in body.parameters and _is_narrowed(body, node.value):
        yield Exit(trail)
    else:
        yield Exit(trail, names=dotted(node) or ())


def _callee(node: cst.BaseExpression) -> tuple[str, ...]:
    if isinstance(node, cst.Attribute) and isinstance(node.value, cst.Call) and (maker := dotted(node.value.func)):
        return (*maker, CALLED, node.attr.value)
    return dotted(node) or ()


def _is_narrowed(body: Body, name: str) -> bool:
    """Whether the function asks what type a variable has, and so may return it only where that is the right one."""
    narrows = re.compile(rf"\b(?:_?is\w*|type|hasattr|callable)\(\s*{name}\b|^match\b")
    return any(narrows.search(line.code) for line in body.mentions(name))


def _awaited(node: cst.CSTNode | None) -> cst.BaseExpression | None:
    if isinstance(node, cst.Call) and dotted(node.func) == ("asyncio", "run") and node.args:
        return node.args[0].value
    return node.expression if isinstance(node, cst.Await) else None


def _local(body: Body, trail: tuple[Site, ...], name: str) -> list[Exit]:
    latest = _latest(body.bindings(name), trail[-1].line)
    bindings = [latest] if latest else body.bindings(name)
    circular = any(dotted_name(site.node) == name for site in trail[:-1])
    if (
        (not latest and (circular or name in body.parameters))
        or len(trail) > _MAX_HOPS
        or any(not value for _, value in bindings)
    ):
        return [Exit(trail)]
    assigning = [line for line, _ in bindings if not line.keyword]
    others = [line for line in body.mentions(name) if line not in assigning and line.code.split() != ["return", name]]
    if others and _is_narrowed(body, name):
        return [Exit(trail)]
    found = [each for line, value in bindings for each in _exits(body, (*trail, Site(line, value)))]
    if len(bindings) > 1:
        found = [each._replace(variable=trail[-1]) for each in found]
    if others or len(bindings) > 1:
        found = [each._replace(value=_filled(body, each.value, name, others), tested=True) for each in found]
    return found


def _latest(bindings: Sequence[Binding], use: Line) -> Binding | None:
    """The assignment that certainly gives a line its value: the last one before it, if that is in the same suite."""
    index = use.source.index
    earlier = [binding for binding in bindings if index(binding.line) < index(use)]
    if not earlier or any(line is use or line.keyword in ("global", "nonlocal") for line, _ in bindings):
        return None
    line = earlier[-1].line
    plain = len(line.statements) == 1 and isinstance(line.statements[0], cst.Assign | cst.AnnAssign)
    return earlier[-1] if plain and not line.keyword and line.parent is use.parent else None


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


def _falls_through(block: Block, *, returns: bool) -> bool:
    """Whether the end of a suite is plainly reached. In a function that `returns` elsewhere, doubt means no."""
    if not block.body:
        statements = block.line.statements
        return bool(statements) and not any(isinstance(each, cst.Return | cst.Raise) for each in statements)
    if any(child.line.keyword in ("return", "raise") for child in block.body):
        return False
    last = block.body[-1]
    line, clauses = last.line, {clause.line.keyword: clause for clause in last.clauses}
    if line.keyword == "try":
        branches = [clauses.get("else", last), *(each for each in last.clauses if each.line.keyword == "except")]
        overridden = "finally" in clauses and not _falls_through(clauses["finally"], returns=False)
        return not overridden and any(_falls_through(branch, returns=returns) for branch in branches)
    if line.keyword == "with" or (line.keyword == "if" and "else" in clauses):
        return any(_falls_through(branch, returns=returns) for branch in (last, *last.clauses))
    if not returns:
        return line.keyword != "while" and line.node is not None and "exit" not in line.words
    if line.keyword == "if":
        # Tests of one subject, one after another, may well cover every case.
        before = block.body[-2].line if len(block.body) > 1 else None
        shared = before.words & line.words - {"if", "not"} if before and before.keyword == "if" else None
        return not (clauses or shared or _CASE.search(line.code))
    if line.keyword or line.node is None or ";" in line.code:
        return False
    return bool(_LOGGING.match(line.text)) or not _CALL.match(line.text)
