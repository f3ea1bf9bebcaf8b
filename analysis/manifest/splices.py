"""Text edits on YAML nodes that keep the author's layout. `edits` checks that each means what it should."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Sequence

import yaml

from ..text import Document, Edit, Span, insert, replace
from .nodes import Loader, Node

_PLAIN = re.compile(r"[^\W\d][\w./-]*")
_NAME = re.compile(r"""(["']?)\w[\w./-]*\1""")
_COLON = re.compile(r"[ \t]*:")
_COMMA = re.compile(r"(?:\s|#[^\r\n]*+)*+,")
_BLANKS = re.compile(r"[ \t]*")
_DASH = re.compile(r"[ \t]*-[ \t]+")
_INDENTED_COMMENTS = re.compile(r"(?:[ \t]+#[^\r\n]*(?:\r\n?|\n))*")


def written(value: object, style: str = "") -> str:
    """A value on one line, in the given quotes, or without any where YAML reads it back unchanged."""
    if isinstance(value, list):
        return f"[{', '.join(written(item, style) for item in value)}]"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{written(key)}: {written(item)}" for key, item in value.items()) + "}"
    if isinstance(value, str):
        if style == "'" and value.isprintable():
            return "'" + value.replace("'", "''") + "'"
        if not style and _PLAIN.fullmatch(value) and value not in "yYnN" and yaml.load(value, Loader) == value:
            return value
    return json.dumps(value, ensure_ascii=False)


def column(document: Document, offset: int) -> int:
    return len(document.text[document.line_start(offset) : offset].lstrip("\ufeff"))


def holds_plain_names(document: Document, node: Node) -> bool:
    """Whether a node is a list without a tag in which each item is one word, right after its dash if it has one."""
    text = document.text
    if node.kind != "list" or text[node.start] not in "[-":
        return False
    return all(
        _NAME.fullmatch(text, item.start, item.end)
        and (node.flow or _DASH.fullmatch(text, document.line_start(item.start), item.start))
        for item in node.children
    )


def append_items(document: Document, node: Node, names: Sequence[str]) -> Iterator[list[Edit]]:
    """Ways to lengthen a list, best first."""
    if not node.children:
        yield [insert(document, node.end - 1, ", ".join(map(written, names)))]
        return
    last = node.children[-1]
    items = [written(name, last.style if last.style in "'\"" else "") for name in names]
    if node.flow:
        yield from _append_in_flow(document, last, last, items)
        return
    dash = _DASH.match(document.text, document.line_start(last.start))
    lead = dash[0] if dash else " " * column(document, node.start) + "- "
    yield [_after_line(document, last.end, "".join(f"\n{lead}{item}" for item in items))]


def fill_list(document: Document, root: Node, key: Node, null: Node, names: Sequence[str]) -> list[Edit]:
    """Give items to a key that has no value."""
    if root.flow or null.end > null.start:
        return [set_scalar(document, null, list(names))]
    return [_after_line(document, key.end, _block_items(document, root, names))]


def append_entry(document: Document, mapping: Node | None, key: str, value: object) -> Iterator[list[Edit]]:
    """Ways to add a key to a mapping, best first."""
    text, pairs = document.text, mapping.pairs() if mapping else []
    if mapping and mapping.flow:
        entry = f"{written(key)}: {written(value)}"
        yield from (
            _append_in_flow(document, *pairs[-1], [entry]) if pairs else [[insert(document, mapping.end - 1, entry)]]
        )
        return
    # A mapping's own start would include its anchor.
    entry = " " * (column(document, pairs[0][0].start) if pairs else 0) + f"{written(key)}:"
    entry += _block_items(document, mapping, value) if isinstance(value, list) else f" {written(value)}"
    end = _skip(_INDENTED_COMMENTS, text, document.next_line(mapping.end)) if mapping and pairs else len(text)
    ends_line = not text[:end].lstrip("\ufeff") or text[end - 1] in "\r\n"
    yield [insert(document, end, f"{entry}\n" if ends_line else f"\n{entry}")]
    if pairs:
        # What follows a block scalar can change its final line breaks.
        yield [insert(document, _line_start(document, pairs[-1][0].start), f"{entry}\n")]


def set_scalar(document: Document, node: Node, value: object) -> Edit:
    text = written(value, node.style if node.style in "'\"" else "")
    return replace(Span(document, node.start, node.end), text if node.end > node.start else f" {text}")


def remove_list_item(document: Document, key: Node, node: Node, item: Node) -> list[Edit]:
    if node.flow:
        return _remove_in_flow(document, node, item, item)
    edits = [_remove_lines(document, document.text.rfind("-", 0, item.start), item.end)]
    if len(node.children) == 1:
        # A key with nothing under it would be null, which Hermes's doctor refuses.
        edits.append(insert(document, _skip(_COLON, document.text, key.end), " []"))
    return edits


def remove_entry(document: Document, mapping: Node, key: Node, value: Node) -> list[Edit]:
    if mapping.flow:
        return _remove_in_flow(document, mapping, key, value)
    return [_remove_lines(document, key.start, value.end)]


def hoist(document: Document, outer: Node, inner: Node) -> list[Edit]:
    """Put a value in the place of the mapping that holds it. The comments on the lines that go stay above it."""
    if outer.flow or inner.flow:
        return [Edit(Span(document, outer.start, outer.end), document.text[inner.start : inner.end])]
    excess = column(document, inner.start) - column(document, outer.start)
    lines = document.text[inner.start : document.line_end(inner.end)]
    dedented = re.sub(rf"(?<=[\r\n]) {{{excess}}}", "", lines)
    end, text = document.line_end(outer.end), document.text
    dropped = f"{text[outer.start : inner.start]}\n{text[document.line_end(inner.end) : end]}"
    gap = document.newline + " " * column(document, outer.start)
    comments = "".join(comment + gap for comment in re.findall(r"(?<=\s)#[^\r\n]*", dropped))
    return [Edit(Span(document, outer.start, end), comments + dedented)]


def _skip(pattern: re.Pattern[str], text: str, offset: int) -> int:
    found = pattern.match(text, offset)
    return found.end() if found else offset


def _line_start(document: Document, offset: int) -> int:
    return offset - column(document, offset)


def _starts_line(document: Document, offset: int) -> bool:
    return not document.text[_line_start(document, offset) : offset].strip()


def _after_line(document: Document, offset: int, text: str) -> Edit:
    end = document.line_end(offset)
    if end < len(document.text):
        return insert(document, end, text)
    # Taking in the last character keeps this in front of a key that another fix adds at the end of the file.
    return replace(Span(document, end - 1, end), document.text[-1] + text)


def _block_items(document: Document, mapping: Node | None, items: Sequence[object]) -> str:
    """Indented as the mapping's other lists are."""
    pairs = mapping.pairs() if mapping else []
    lead = " " * (column(document, pairs[0][0].start) if pairs else 0) + "  - "
    for _, value in pairs:
        if value.kind == "list" and not value.flow:
            dash = _DASH.match(document.text, document.line_start(value.children[0].start))
            lead = dash[0] if dash else lead
    return "".join(f"\n{lead}{written(item)}" for item in items)


def _append_in_flow(document: Document, first: Node, last: Node, items: Sequence[str]) -> Iterator[list[Edit]]:
    """`first` and `last` are the ends of the collection's last entry."""
    indent = "\n" + " " * column(document, first.start)
    if not _starts_line(document, first.start):
        yield [insert(document, last.end, "".join(f", {item}" for item in items))]
        return
    end = document.line_end(last.end)
    rest = document.text[last.end : end].partition("#")[0].strip()
    if rest == ",":
        yield [insert(document, end, "".join(f"{indent}{item}," for item in items))]
    elif not rest:
        yield [insert(document, last.end, ","), insert(document, end, ",".join(indent + item for item in items))]
    yield [insert(document, last.end, "".join(f",{indent}{item}" for item in items))]


def _remove_in_flow(document: Document, collection: Node, first: Node, last: Node) -> list[Edit]:
    """An entry goes with the comma after it, or else the one before. A comment in between stays."""
    text, index = document.text, collection.children.index(first)
    start, end, commas = first.start, last.end, []
    if following := _COMMA.match(text, end):
        if following[0].strip(" \t") == ",":
            end = following.end()
        else:
            commas.append(following.end())
    elif index:
        comma = _skip(_COMMA, text, collection.children[index - 1].end)
        if text[comma:start].strip(" \t"):
            commas.append(comma)
        else:
            start = comma - 1
    after = _skip(_BLANKS, text, end)
    if _starts_line(document, start) and after == document.line_end(end):
        removal = _remove_lines(document, start, end)
    else:
        # One side keeps its blanks, so that a comment stays apart from what is left.
        takes_blanks = text[start - 1].isspace() or (following and text[after] != "#")
        removal = Edit(Span(document, start, after if takes_blanks else end), "")
    return [removal, *(Edit(Span(document, comma - 1, comma), "") for comma in commas)]


def _remove_lines(document: Document, start: int, end: int) -> Edit:
    """A comment on the last line stays: it is the author's to delete."""
    after = _skip(_BLANKS, document.text, end)
    if after < document.line_end(end):
        return Edit(Span(document, start, after), "")
    return Edit(Span(document, _line_start(document, start), document.next_line(end)), "")
