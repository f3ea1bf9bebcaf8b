"""Which constant keys a callback reads from the dict it is given, also in the helpers that it hands the dict to."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, NamedTuple

import libcst as cst

from ..python.line import Line, Site
from ..values import BY_KEYWORD, Const, Passing, Value, text_of
from .bodies import Body, Path, dotted, per_body, word
from .fallbacks import alternatives, has_stand_in
from .frames import MAX_DEPTH, Frame
from .literals import UNKNOWN, literal
from .recall import recall
from .signatures import Call, Signature, signatures

if TYPE_CHECKING:
    from ..analysis import Analysis

_LISTED = re.compile(r"""(?<![\w\])])[(\[](\s*["']\w+["']\s*,[^()\[\]]*)[)\]]""")


class Read(NamedTuple):
    key: str
    site: Site
    """The key's string."""
    raises: bool
    """Whether a missing key is a KeyError."""
    alternatives: frozenset[str | None]
    """The keys and parameters that are tried before or after it. None stands for any other source."""
    has_stand_in: bool
    """Whether a constant that means something takes its place when it is missing."""


class Handoff(NamedTuple):
    callee: tuple[str, ...]
    position: int
    keyword: str | None
    star: str


class Reach(NamedTuple):
    """Everywhere that one callback's dict goes."""

    usages: dict[Usage, Usage | None]
    """Each with the one that hands it the dict."""
    added: set[str]
    """The keys that the plugin's own calls put in on the way."""

    def supplies(self, key: str) -> bool:
        return key in self.added or any(each.stores(key) for each in self.usages)


class Usage:
    """What one function does with one dict. A line that only reads keys is parsed when one of them is asked about."""

    def __init__(self, body: Body, name: str) -> None:
        self.body = body
        self.keys: dict[str, list[tuple[Line, str]]] = {}
        """Each key that seems to be used, with the lines, and the name that the dict has there."""
        self.handoffs: list[Handoff] = []
        self.added: set[str] = set()
        """The keywords that are passed beside `**name`."""
        self.extended = False
        """Whether the function adds keys that cannot be told."""
        self.escapes = False
        """Whether the dict is used as a whole, so that any key may be read."""
        self._names: set[str] = set()
        self._found: dict[str, list[Read | None]] = {}
        self._follow(name)

    @cached_property
    def listed(self) -> frozenset[str]:
        """The strings in the function's tuples and lists, which may be further keys that it tries."""
        tables = (table for line in self.body.lines for table in _LISTED.findall(line.text))
        return frozenset(text for table in tables for text in re.findall(r"""["'](\w+)["']""", table))

    def reads(self, key: str) -> list[Read]:
        """A `[key]` that stands behind a test of that key raises nothing."""
        reads = [found for found in self._uses(key) if found]
        return [
            read._replace(raises=False) if read.raises and any(_protects(other, read) for other in reads) else read
            for read in reads
        ]

    def stores(self, key: str) -> bool:
        return self.extended or None in self._uses(key)

    def _uses(self, key: str) -> list[Read | None]:
        if key not in self._found:
            self._found[key] = [
                found
                for line, name in dict.fromkeys(self.keys.get(key, ()))
                for path in self.body.occurrences(line, name)
                for found in self._use(line, _widened(path), key)
            ]
        return self._found[key]

    def _use(self, line: Line, path: Path, key: str) -> Iterator[Read | None]:
        """The read of `key` that the dict at the start of the path takes part in, or None for a store."""
        match path[1:]:
            case [cst.Subscript(slice=[cst.SubscriptElement(slice=cst.Index(value=node))]), *around]:
                whole, raises, stores = 1, True, bool(around) and isinstance(around[0], cst.AssignTarget)
            case [cst.Attribute(attr=cst.Name(value="pop")), cst.Call(args=[_, _]), cst.Expr(), *_]:
                return  # It only makes sure that the key is gone.
            case [cst.Attribute(attr=cst.Name(value=method)), cst.Call(args=[cst.Arg(value=node), *default]), *_]:
                whole, raises, stores = 2, method == "pop" and not default, method == "setdefault"
            case [cst.ComparisonTarget(operator=cst.In() | cst.NotIn()), cst.Comparison(left=node), *_]:
                whole, raises, stores = 2, False, False
            case _:
                return
        if text_of(literal(Site(line, node))) == key:
            others = alternatives(self.body, line, path[whole:])
            raises = raises and not _expects_key_error(line)
            yield (
                None
                if stores
                else Read(key, Site(line, node), raises, others - {key}, has_stand_in(line, path[whole:]))
            )

    def _follow(self, name: str) -> None:
        self._names.add(name)
        keyed = _keyed(name)
        replaced = [line for line, value in self.body.bindings(name) if not self._is_same(value)]
        for line in self.body.mentions(name):
            for found in keyed.finditer(line.text):
                self.keys.setdefault(found["read"] or found["tested"], []).append((line, name))
            if word(name).search(keyed.sub("", line.text)):
                for path in self.body.occurrences(line, name):
                    self.escapes = True
                    self._note(_widened(path))
            if line in replaced:
                break

    def _note(self, path: Path) -> None:
        match path[1:]:
            case [cst.Arg(keyword=keyword, star=star) as argument, cst.Call(func=callee, args=arguments), *_]:
                position = arguments.index(argument)
                if star == "**":
                    self.added.update(each.keyword.value for each in arguments if each.keyword)
                    placed = sum(each.star == "**" for each in arguments) == 1
                else:
                    placed = keyword or not any(each.star for each in arguments[:position])
                if placed and (names := dotted(callee)):
                    self.handoffs.append(Handoff(names, position, keyword.value if keyword else None, star))
            case [cst.Attribute(attr=cst.Name(value="update" | "setdefault")), *_]:
                self.extended = True
            case [cst.Subscript(), cst.AssignTarget(), *_] | [cst.AugAssign(), *_]:
                self.extended = True
            case [cst.Assign(targets=[cst.AssignTarget(target=cst.Name(value=alias))]), *_] | [
                cst.AnnAssign(target=cst.Name(value=alias)),
                *_,
            ]:
                fresh = alias not in self._names and alias not in self.body.parameters
                if fresh and all(self._is_same(value) for _, value in self.body.bindings(alias)):
                    self._follow(alias)

    def _is_same(self, node: cst.BaseExpression | None) -> bool:
        """Whether an expression is the dict, a copy of it, or the empty dict that stands in for a missing one."""
        match node:
            case cst.Name(value=name):
                return name in self._names
            case cst.BooleanOperation(left=first, right=second) | cst.IfExp(body=first, orelse=second):
                return self._is_same(second) and self._is_same(first)
            case cst.Call(func=cst.Name(value="dict"), args=[cst.Arg(value=copied, keyword=None)]):
                return self._is_same(copied)
        return _is_empty(node)


usage = per_body(Usage)


def argument_reach(analysis: Analysis, value: Value | None, call: Call) -> Reach:
    """Every use of a call's first positional argument."""
    return _reach(analysis, value, call, Handoff((), 0, None, ""))


def keyword_reach(analysis: Analysis, value: Value | None, call: Call) -> Reach:
    """Every use of the `**kwargs` that collects a call's keywords."""
    return _reach(analysis, value, call, Handoff((), 0, None, "**"))


def _reach(analysis: Analysis, value: Value | None, call: Call, arrival: Handoff) -> Reach:
    # One dispatcher that is bound to each tool's name in turn is followed once: a constant leads nowhere.
    first = tuple(
        each._replace(positional=tuple(UNKNOWN if isinstance(given, Const) else given for given in each.positional))
        for each in signatures(analysis, value)
    )
    pending = [(Frame(signature, call), arrival, 0, None) for signature in first]
    return recall(analysis).shared((first, call, arrival), lambda: _trace(analysis, [*pending]), Reach({}, set()))


def _trace(analysis: Analysis, pending: list[tuple[Frame, Handoff, int, Usage | None]]) -> Reach:
    found: dict[Usage, Usage | None] = {}
    added: set[str] = set()
    seen: set[tuple[Signature, str]] = set()
    while pending:
        frame, arrival, depth, giver = pending.pop()
        body, (name, index) = recall(analysis).read(frame.signature.function), _receiver(frame, arrival)
        if body is None or name is None or depth > MAX_DEPTH or (frame.signature, name) in seen:
            continue
        seen.add((frame.signature, name))
        used = usage(body, name)
        if index is None:
            found.setdefault(used, giver)
            giver = used
        if used.added or arrival.star == "**":
            added.update(used.added, dict(frame.signature.keywords))
        for handoff in used.handoffs:
            if (handoff.star == "*") == (index is not None):
                onward = handoff._replace(position=handoff.position + index) if index else handoff
                callees = signatures(analysis, frame.resolve(analysis, handoff.callee))
                pending += [(Frame(signature), onward, depth + 1, giver) for signature in callees]
    return Reach(found, added)


def _receiver(frame: Frame, arrival: Handoff) -> tuple[str | None, int | None]:
    """The parameter that an argument arrives in, and its index if that is `*args`."""
    signature = frame.signature
    if arrival.star == "**":
        return signature.collector(Passing.VAR_KEYWORD), None
    if arrival.keyword:
        named = [each.name for each in signature.function.parameters if each.passing in BY_KEYWORD]
        return arrival.keyword if arrival.keyword in named else None, None
    slots = signature.slots
    if arrival.position < len(slots):
        return slots[arrival.position].name, None
    return signature.collector(Passing.VAR_POSITIONAL), frame.collected(arrival.position)


@lru_cache(maxsize=512)
def _keyed(name: str) -> re.Pattern[str]:
    whole = rf"(?:(?<![\w.]){name}|\({name} or \{{\}}\))"
    return re.compile(
        rf"""{whole}(?:\.(?:get|pop|setdefault)\(|\[)\s*["'](?P<read>[^"'\\]+)["']"""
        rf"""|["'](?P<tested>[^"'\\\s]+)["']\s+(?:not\s+)?in\s+{whole}(?![\w.\[])"""
    )


def _expects_key_error(line: Line) -> bool:
    attempts = (header.block for header in line.ancestors() if header.keyword == "try")
    return any("KeyError" in clause.line.words for attempt in attempts for clause in attempt.clauses)


def _protects(test: Read, read: Read) -> bool:
    line = test.site.line
    index = line.source.index
    return not test.raises and not line.words.isdisjoint(("if", "elif", "and")) and index(line) <= index(read.site.line)


def _is_empty(node: cst.CSTNode | None) -> bool:
    return isinstance(node, cst.Dict) and not node.elements


def _widened(path: Path) -> Path:
    """The path from the widest expression that is still the dict: `args or {}`, `dict(args)`."""
    match path[1:]:
        case [cst.BooleanOperation(right=other) | cst.IfExp(orelse=other), *_] if _is_empty(other):
            return _widened(path[1:])
        case [cst.Arg(keyword=None), cst.Call(func=cst.Name(value="dict"), args=[_]), *_]:
            return _widened(path[2:])
    return path
