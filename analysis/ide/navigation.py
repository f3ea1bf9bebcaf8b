"""From a name in one file to its declaration, registration, schema and handler in the others."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from ..analysis import Analysis
from ..callables import signatures
from ..callables.schemas import site_at
from ..registrations import DECLARED_KINDS, Registration
from ..rules.context.uses import invocations, strings
from ..text import Document, Span
from .holders import registrations_calling
from .mentions import declarations, literal_span, tool_mentions, written_name
from .slots import Role, Slot, cursor_at, slot_at


def definitions(analysis: Analysis, document: Document, offset: int) -> list[Span]:
    """The other side of the contract: from the manifest to the code, and from the code to what describes it."""
    if (slot := slot_at(analysis, document, offset)) is None:
        return []
    name = slot.span.text
    if slot.role is Role.SETTING:
        return _setting_uses(analysis, name) if slot.route else _setting_declaration(analysis, name)
    if slot.role is Role.ARGUMENT:
        return _unique(_properties(slot))
    if slot.role not in DECLARED_KINDS:
        return []
    registered = _unique(_name_span(found) for found in _named(analysis, slot.role, name))
    return (slot.span in registered and declarations(analysis, slot.role, name)) or registered


def references(analysis: Analysis, document: Document, offset: int, *, declaration: bool = True) -> list[Span]:
    slot = slot_at(analysis, document, offset)
    if slot and slot.role is Role.SETTING:
        declared = _setting_declaration(analysis, slot.span.text) if declaration else []
        return [*declared, *_setting_uses(analysis, slot.span.text)]
    if slot and slot.role in DECLARED_KINDS:
        return _unique(_places(analysis, slot.role, slot.span.text, declaration, functions=True))
    # On a callback's own name, add to the Python server's answer what it cannot know.
    cursor = cursor_at(analysis, document, offset)
    if cursor is None or cursor.line is None or cursor.string or cursor.line.defines != cursor.word.text:
        return []
    served = [found for found in registrations_calling(analysis, cursor.line) if found.name]
    return _unique(
        span for found in served for span in _places(analysis, found.kind, found.name or "", True, functions=False)
    )


def _places(analysis: Analysis, kind: str, name: str, declaration: bool, *, functions: bool) -> Iterator[Span]:
    if declaration:
        yield from declarations(analysis, kind, name)
    for found in _named(analysis, kind, name):
        yield _name_span(found)
        if found.name_site.line is not found.call.line:
            yield found.call.span
        yield from written_name(found)
        schema = found.value("schema")
        if schema and schema.site and not any(_within(span, schema.site.span) for span in written_name(found)):
            yield schema.site.span
        for function, _, _ in (
            signatures(analysis, found.value("handler") or found.value("callback")) if functions else ()
        ):
            if function.site:
                yield function.site.span
    if kind == "tool":
        yield from tool_mentions(analysis, name)


def _within(inner: Span, outer: Span) -> bool:
    return inner.document is outer.document and outer.start <= inner.start < outer.end


def _named(analysis: Analysis, kind: str, name: str) -> list[Registration]:
    return [found for found in analysis.registered(kind) if found.name == name]


def _name_span(registration: Registration) -> Span:
    return literal_span(registration.name_site, registration.name) or registration.name_site.span


def _properties(slot: Slot) -> Iterator[Span]:
    name = slot.span.text
    for tool in slot.tools:
        schema = tool.value("schema")
        if schema and (span := literal_span(site_at(schema, ("parameters", "properties", name), key=True), name)):
            yield span


def _setting_declaration(analysis: Analysis, name: str) -> list[Span]:
    manifest = analysis.manifest
    return [manifest.key("config_schema", name)] if manifest and manifest.entry("config_schema", name) else []


def _setting_uses(analysis: Analysis, name: str) -> list[Span]:
    return _unique(
        literal_span(site, name) or site.span
        for invocation in invocations(analysis)
        if invocation.member.name in ("get_config", "set_config")
        for text, site in strings(invocation.arguments.get("key"))
        if text == name
    )


def _unique(spans: Iterable[Span]) -> list[Span]:
    return list(dict.fromkeys(spans))
