"""What one function does with one dict, as far as its own text tells."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

import libcst as cst

from ..python.line import Line, Site, dotted_name
from ..values import text_of
from .bodies import Body, Path, callee_names, only_logs, per_body, word
from .fallbacks import alternatives, has_stand_in
from .literals import literal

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
    discarded: bool = False
    """Whether the call is made only for its effect, which may be to fill the dict."""
    label: tuple[int, str] | None = None
    """The position and text of the call's only string, which may be a key for the callee to read."""


Getter = tuple[tuple[str, ...], bool]
"""A helper's names, and whether it raises KeyError for a missing key."""


class Usage:
    """What one function does with one dict. A line that only reads keys is parsed when one of them is asked about."""

    def __init__(
        self, body: Body, name: str, constants: tuple[tuple[str, str], ...] = (), getters: tuple[Getter, ...] = ()
    ) -> None:
        """`constants` has the keys that names stand for, and `getters` the helpers that read a key they are told."""
        self.body = body
        self.key_names: dict[str, None] = {}
        """The dotted names that are used as keys."""
        self.as_other: list[Site] = []
        """Where it is taken for an object with attributes, or for text."""
        self._constants = dict(constants)
        self._getters = dict(getters)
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
            case [cst.Arg(), cst.Call(func=callee, args=arguments), *_] if callee_names(callee) in self._getters:
                node = next((each.value for each in arguments if isinstance(each.value, cst.SimpleString)), None)
                whole, raises, stores = 2, self._getters[callee_names(callee)], False
            case _:
                return
        if (text_of(literal(Site(line, node))) or self._constants.get(dotted_name(node))) == key:
            others = frozenset(self._spelled(each) for each in alternatives(self.body, line, path[whole:]))
            raises = raises and not _expects_key_error(line)
            yield (
                None
                if stores
                else Read(key, Site(line, node), raises, others - {key}, has_stand_in(line, path[whole:]))
            )

    def _spelled(self, source: str | None) -> str | None:
        return source and self._constants.get(source.strip("<>"), source)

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
                    self._note(line, name, _widened(path))
            if line in replaced:
                break

    def _note(self, line: Line, name: str, path: Path) -> None:
        if key_name := _key_name(path):
            self.key_names[key_name] = None
            if key_name in self._constants:
                self.keys.setdefault(self._constants[key_name], []).append((line, name))
                return
        if _takes_for_other(path):
            self.as_other.append(Site(line, path[1] if isinstance(path[1], cst.Attribute) else path[2]))
        match path[1:]:
            case [cst.Arg(keyword=keyword, star=star) as argument, cst.Call(func=callee, args=arguments), *around]:
                position = arguments.index(argument)
                if star == "**":
                    self.added.update(each.keyword.value for each in arguments if each.keyword)
                    placed = sum(each.star == "**" for each in arguments) == 1
                else:
                    placed = keyword or not any(each.star for each in arguments[:position])
                if placed and (names := callee_names(callee)):
                    discarded = bool(around) and isinstance(around[0], cst.Expr) and not (star or only_logs(line))
                    label = _label(line, arguments)
                    self.handoffs.append(Handoff(names, position, keyword and keyword.value, star, discarded, label))
                    if label and names in self._getters:
                        self.keys.setdefault(label[1], []).append((line, name))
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


@lru_cache(maxsize=512)
def _keyed(name: str) -> re.Pattern[str]:
    whole = rf"(?:(?<![\w.]){name}|\({name} or \{{\}}\))"
    return re.compile(
        rf"""{whole}(?:\.(?:get|pop|setdefault)\(|\[)\s*(?:#.*\s*)?["'](?P<read>[^"'\\]+)["']"""
        rf"""|["'](?P<tested>[^"'\\\s]+)["']\s+(?:not\s+)?in\s+{whole}(?![\w.\[])"""
    )


def _key_name(path: Path) -> str:
    match path[1:]:
        case [cst.Subscript(value=owner, slice=[cst.SubscriptElement(slice=cst.Index(value=key))]), *_]:
            return dotted_name(key) if owner is path[0] else ""
        case [cst.Attribute(attr=cst.Name("get" | "pop" | "setdefault")), cst.Call(args=[cst.Arg(value=key), *_]), *_]:
            return dotted_name(key)
        case [cst.ComparisonTarget(operator=cst.In() | cst.NotIn()), cst.Comparison(left=key), *_]:
            return dotted_name(key)
    return ""


def _takes_for_other(path: Path) -> bool:
    match path[1:]:
        case [cst.Attribute(attr=cst.Name(value=member)), *_]:
            return not hasattr({}, member)
        case [cst.Arg(star=""), cst.Call(func=callee), *_]:
            return dotted_name(callee) == "json.loads"
    return False


def _label(line: Line, arguments: Sequence[cst.Arg]) -> tuple[int, str] | None:
    texts = [
        (position, text, each)
        for position, each in enumerate(arguments)
        if isinstance(each.value, cst.SimpleString) and (text := text_of(literal(Site(line, each.value))))
    ]
    return texts[0][:2] if len(texts) == 1 and not texts[0][2].keyword else None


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
