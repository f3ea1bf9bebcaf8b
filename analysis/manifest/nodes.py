"""Where everything stands in a YAML text. PyYAML's own tree forgets aliases, and its C composer crashes on depth."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, Literal

import yaml

MAX_DEPTH = 64
MAX_VALUES = 100_000

Loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
"""The one that Hermes uses."""


class TooLarge(Exception):
    def __init__(self, reason: str, offset: int) -> None:
        super().__init__(reason)
        self.offset = offset


class Node:
    __slots__ = ("anchored", "children", "end", "flow", "kind", "size", "start", "style", "target", "text")

    def __init__(self, kind: Literal["scalar", "list", "mapping", "alias"], start: int, end: int) -> None:
        self.kind = kind
        self.start = start
        """Includes an anchor or a tag."""
        self.end = end
        """Just after its last character, before any comment or blank line."""
        self.text = ""
        """A scalar's text, without quotes or escapes."""
        self.style = ""
        """A scalar's quote or block indicator."""
        self.flow = False
        self.anchored = False
        self.children: list[Node] = []
        """A list's items; a mapping's keys and values by turns."""
        self.target = self
        """What an alias stands for."""
        self.size = 1
        """How many values it holds once aliases are expanded."""

    @property
    def is_merge(self) -> bool:
        return self.text == "<<" and not self.style

    def pairs(self) -> list[tuple[Node, Node]]:
        """A mapping's entries as they are written."""
        return list(zip(self.children[::2], self.children[1::2], strict=True)) if self.kind == "mapping" else []

    def merged(self) -> dict[str, tuple[Node, Node]]:
        """A mapping's entries as they are read: its own over merged ones, and the last of equal keys."""
        entries: dict[str, tuple[Node, Node]] = {}
        for key, value in self.pairs():
            if key.is_merge:
                for source in reversed(value.target.children if value.target.kind == "list" else [value]):
                    entries |= source.target.merged()
        return entries | {key.target.text: (key, value) for key, value in self.pairs() if not key.is_merge}

    def walk(self) -> Iterator[Node]:
        yield self
        for child in self.children:
            yield from child.walk()


def compose(text: str) -> Node | None:
    """The first document's tree. Raises YAMLError for bad syntax; bad aliases and tags are left to the loader."""
    top = Node("list", 0, 0)
    opened, anchors, values = [top], {}, 0
    shift = text.startswith("\ufeff")
    event: Any
    for event in yaml.parse(text[shift:], Loader):
        start, end = event.start_mark.index + shift, event.end_mark.index + shift
        if isinstance(event, yaml.CollectionEndEvent):
            node = opened.pop()
            node.end = end if node.flow else node.children[-1].end
            node.size += sum(child.size for child in node.children)
        elif isinstance(event, yaml.NodeEvent):
            node = _node(event, start, end, text)
            if node.kind == "alias":
                node.target = anchors.get(event.anchor, node)
                node.size = node.target.size
                if node.target in opened:
                    raise TooLarge("this alias stands inside its own anchor", start)
            elif event.anchor:
                node.anchored, anchors[event.anchor] = True, node
            opened[-1].children.append(node)
            if node.kind in ("list", "mapping"):
                opened.append(node)
            values += node.size
            if len(opened) > MAX_DEPTH:
                raise TooLarge(f"it is nested more than {MAX_DEPTH} levels deep", start)
            if values > MAX_VALUES:
                raise TooLarge(f"it expands to more than {MAX_VALUES:,} values", start)
    return top.children[0] if top.children else None


def _node(event: Any, start: int, end: int, text: str) -> Node:
    if isinstance(event, yaml.ScalarEvent):
        if event.style in ("|", ">"):
            end = start + len(text[start:end].rstrip())
        node = Node("scalar", start, end)
        node.text, node.style = event.value, event.style or ""
    elif isinstance(event, yaml.AliasEvent):
        node = Node("alias", start, end)
    else:
        node = Node("list" if isinstance(event, yaml.SequenceStartEvent) else "mapping", start, end)
        node.flow = bool(event.flow_style)
    return node
