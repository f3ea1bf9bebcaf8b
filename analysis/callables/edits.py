"""Edits to callbacks and to dict displays. Each gives nothing where the code is not written plainly enough."""

from __future__ import annotations

import re
from collections.abc import Collection

import libcst as cst

from ..python.edits import indent_unit, replace_string, string_literal, with_parentheses
from ..python.line import Site
from ..text import LINE_BREAK, Edit, Span, insert
from ..values import Function, Mapping, Parameter, text_of
from .bodies import body_of
from .callers import calls_beside
from .literals import literal
from .schemas import site_of_key

_ASYNC = re.compile(r"async\s+")
_NEEDS_COROUTINE = ("await", "asyncio", "create_task", "spawn_task", "run_until_complete")
_MULTILINE_STRING = re.compile(r"\"\"\"|'''|\\[\r\n]")


def rename_parameter(function: Function, parameter: Parameter, name: str) -> list[Edit]:
    body = body_of(function)
    if body is None or parameter.node is None or name in body.parameters or body.uses(name):
        return []
    if any(re.search(rf"[(,]\s*{parameter.name}\s*=(?!=)", line.code) for line in calls_beside(body)):
        return []
    sites = [Site(body.header, parameter.node.name), *body.uses(parameter.name)]
    return [Edit(site.span, name) for site in sites]


def default_to_none(function: Function, names: Collection[str]) -> list[Edit]:
    """Make parameters optional, if the function never uses them and none after them needs a value."""
    body = body_of(function)
    if body is None or any(body.uses(name) for name in names):
        return []
    listed = body.node.params
    positional = [node.name.value in names or bool(node.default) for node in (*listed.posonly_params, *listed.params)]
    if positional != sorted(positional):
        return []
    return [
        insert(body.header.source.document, end, " = None" if node.annotation else "=None")
        for name, _, _, node in function.parameters
        if name in names and node
        for end in [
            with_parentheses(Site(body.header, node.annotation.annotation if node.annotation else node.name)).end
        ]
    ]


def drop_async(function: Function) -> list[Edit]:
    """Make an `async def` an ordinary function, if it awaits nothing and its file does not await it."""
    body = body_of(function)
    keyword = body and _ASYNC.match(body.header.text)
    if not body or not keyword or body.mentions("await") or (body.block and body.block.body and body.mentions("async")):
        return []
    if any(not line.words.isdisjoint(_NEEDS_COROUTINE) for line in calls_beside(body)):
        return []
    start = body.header.span.start
    return [Edit(Span(body.header.source.document, start, start + keyword.end()), "")]


def surround(site: Site, before: str, after: str) -> list[Edit]:
    """Make an expression part of a larger one."""
    span = with_parentheses(site) if isinstance(site.node, cst.Tuple | cst.GeneratorExp) else site.span
    if isinstance(site.node, cst.Tuple) and not site.node.lpar:
        before, after = f"{before}(", f"){after}"
    return [insert(span.document, span.start, before), insert(span.document, span.end, after)]


def elements(mapping: Mapping) -> dict[str, cst.DictElement]:
    """The display's elements by key, if the dict is written as one display with nothing but constant keys."""
    site = mapping.site
    if site is None or not isinstance(site.node, cst.Dict):
        return {}
    found = {
        text_of(literal(Site(site.line, element.key))) or "": element
        for element in site.node.elements
        if isinstance(element, cst.DictElement)
    }
    return found if len(found) == len(site.node.elements) and found.keys() == mapping.entries.keys() else {}


def quote_of(mapping: Mapping) -> str:
    """The quotation mark of the display's first key."""
    return next((each.key.quote for each in elements(mapping).values() if isinstance(each.key, cst.SimpleString)), '"')


def entry_text(mapping: Mapping, key: str, value: str) -> str:
    """An entry of two strings, quoted as the display quotes its keys."""
    quote = quote_of(mapping)
    return f"{string_literal(key, quote)}: {string_literal(value, quote)}"


def entry_span(mapping: Mapping, key: str) -> Span:
    assert mapping.site
    line, element = mapping.site.line, elements(mapping)[key]
    return with_parentheses(Site(line, element.key))._replace(end=with_parentheses(Site(line, element.value)).end)


def rename_key(mapping: Mapping, key: str, name: str) -> list[Edit]:
    site = site_of_key(mapping, key)
    if site and isinstance(site.node, cst.Name) and site.node.value == key:
        return [Edit(site.span, name)]
    return respell(site, key, name)


def respell(site: Site | None, old: str, new: str) -> list[Edit]:
    """Change a string where it is written out. A computed one has the site of whatever it was computed from."""
    edit = replace_string(site, new) if site and text_of(literal(site)) == old else None
    return [edit] if edit else []


def insert_entry(mapping: Mapping, before: str, text: str) -> list[Edit]:
    """Add an entry in front of another, on a line of its own if that one has one."""
    span = entry_span(mapping, before)
    lead = _lead(span)
    return [insert(span.document, span.start, f"{text}, " if lead is None else f"{text},\n{lead}")]


def nest_entries(mapping: Mapping, keys: Collection[str], under: str, first: str = "") -> list[Edit]:
    """Move entries that stand together into a dict of their own. `first` is an entry to put in front of that."""
    written = list(elements(mapping))
    moved = [key for key in written if key in keys]
    if not mapping.site or not moved or written[written.index(moved[0]) :][: len(moved)] != moved:
        return []
    span = entry_span(mapping, moved[0])._replace(end=entry_span(mapping, moved[-1]).end)
    opening, lead, newline = f"{string_literal(under, quote_of(mapping))}: {{", _lead(span), span.document.newline
    if lead is None:
        return [Edit(span, f"{first and f'{first}, '}{opening}{span.text}}}")]
    unit = indent_unit(mapping.site.line.source)
    inner = _reindented(span.text, "", unit)
    front = first and f"{first},{newline}{lead}"
    return [Edit(span, f"{front}{opening}{newline}{lead}{unit}{inner},{newline}{lead}}}")]


def hoist_entry(mapping: Mapping, key: str) -> list[Edit]:
    """Put one entry's value in the place of the whole display."""
    if not mapping.site or key not in elements(mapping):
        return []
    whole, inner = mapping.site.span, with_parentheses(Site(mapping.site.line, elements(mapping)[key].value))
    if "#" in whole.document.text[whole.start : inner.start] + whole.document.text[inner.end : whole.end]:
        return []
    return [Edit(whole, _reindented(inner.text, _indentation(inner), _indentation(whole)))]


def _reindented(text: str, old: str, new: str) -> str:
    if _MULTILINE_STRING.search(text):
        return text
    return re.sub(rf"({LINE_BREAK.pattern}){old}(?=[^\r\n])", lambda found: found[1] + new, text)


def _before(span: Span) -> str:
    return span.document.text[span.document.line_start(span.start) : span.start]


def _lead(span: Span) -> str | None:
    """The indentation of what starts its line, else None."""
    return None if _before(span).strip() else _before(span)


def _indentation(span: Span) -> str:
    return _before(span).removesuffix(_before(span).lstrip())
