"""A manifest as Hermes reads it, with the place of every key and value."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from ..text import Document, Span
from .nodes import Node

Route = Sequence[str | int]
"""Keys and list indexes, from the top."""

DECLARING_KEYS = {"tool": "provides_tools", "hook": "provides_hooks", "middleware": "provides_middleware"}
MISPLACED_KEYS = {"tool": "tools", "hook": "hooks", "middleware": "middleware"}
"""What authors write for the keys above."""


class Fault(NamedTuple):
    """Why a manifest cannot be read."""

    span: Span
    reason: str
    past_limit: bool = False
    """Whether the limit is the checker's own, so that Hermes may still read the file."""


class Declared(NamedTuple):
    name: str
    span: Span
    """With its quotes, if it has any."""
    route: Route


class Manifest:
    """It never changes. With an `error` it is empty, and nothing may be concluded from what it lacks."""

    def __init__(self, document: Document, data: dict[Any, Any], root: Node | None, error: Fault | None = None) -> None:
        self.document = document
        self.data = data
        self.root = root
        self.error = error
        self.memo: dict[object, Any] = {}
        """For facts about this version of the manifest."""
        self._entries: dict[Node, dict[str, tuple[Node, Node]]] = {}
        self._names: dict[str, list[Declared]] = {}

    def text(self, key: str) -> str | None:
        """A top-level scalar as Hermes makes a string of it."""
        value = self.data.get(key)
        return None if value is None or isinstance(value, list | dict) else str(value)

    @property
    def kind(self) -> str | None:
        """The stated kind, trimmed and in lower case, which may be unknown. None only where there is no such key."""
        if "kind" not in self.data:
            return None
        return self.data["kind"].strip().lower() if isinstance(self.data["kind"], str) else "standalone"

    @property
    def requires_hermes(self) -> str:
        return self.text("requires_hermes") or ""

    def declared(self, kind: str) -> list[Declared]:
        """The names in the `provides_*` list of `tool`, `hook` or `middleware`."""
        return self.names(DECLARING_KEYS[kind])

    def misplaced(self, kind: str) -> list[Declared]:
        """Names that were meant as declarations and are none, such as those under `hooks`. They are no drift."""
        key = DECLARING_KEYS[kind]
        real = {declared.route for declared in self.names(key)}
        return [
            name for name in (*self._mentioned(MISPLACED_KEYS[kind]), *self._mentioned(key)) if name.route not in real
        ]

    def names(self, key: str) -> list[Declared]:
        """The strings in a top-level list."""
        if key not in self._names:
            items = self.data.get(key)
            listed = enumerate(items) if isinstance(items, list) else ()
            self._names[key] = [self._declared(item, key, index) for index, item in listed if isinstance(item, str)]
        return self._names[key]

    def entry(self, *route: str | int) -> tuple[Node | None, Node] | None:
        """The key, unless it is a list's item, and the value at a route."""
        key, node = None, self.root
        for step in route:
            if node is None:
                break
            node = node.target
            if node.kind == "list" and isinstance(step, int) and step < len(node.children):
                key, node = None, node.children[step]
            else:
                if node not in self._entries:
                    self._entries[node] = node.merged()
                key, node = self._entries[node].get(str(step), (None, None))
        return (key, node) if node else None

    def key(self, *route: str | int) -> Span:
        """The key at a route; for a list's item, the item. A route that leads nowhere gives the last key on its way."""
        if not route:
            return self.top
        entry = self.entry(*route)
        span = self.span(entry[0] or entry[1]) if entry else None
        return span if span and span.end > span.start else self.key(*route[:-1])

    def value(self, *route: str | int) -> Span:
        """The value at a route, or its key where nothing is written."""
        entry = self.entry(*route)
        return self.span(entry[1]) if entry and entry[1].end > entry[1].start else self.key(*route)

    def span(self, node: Node) -> Span:
        return Span(self.document, node.start, node.end)

    @property
    def top(self) -> Span:
        """Where to report what concerns the whole manifest: its first key."""
        return self.span(self.root.children[0]) if self.root and self.root.children else self.document.line_span(0)

    def _declared(self, name: str, *route: str | int) -> Declared:
        return Declared(name, self.value(*route), route)

    def _mentioned(self, key: str) -> list[Declared]:
        """The names under a key in any shape: a string, a mapping's keys, or a list of strings or of named mappings."""
        value = self.data.get(key)
        if isinstance(value, str):
            return [self._declared(name, key) for name in value.replace(",", " ").split()]
        if isinstance(value, dict):
            return [Declared(name, self.key(key, name), (key, name)) for name in value if isinstance(name, str)]
        named = [
            self._declared(name, key, index, "name")
            for index, item in enumerate(value if isinstance(value, list) else ())
            if isinstance(item, dict) and isinstance(name := item.get("name", next(iter(item), None)), str)
        ]
        return self.names(key) + named
