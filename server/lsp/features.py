"""Completion, hover, signature help, navigation and rename, put into the protocol's terms."""

from __future__ import annotations

from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from ...analysis.ide import navigation
from ...analysis.ide.callback_writer import write_callback
from ...analysis.ide.cards import Card, Code
from ...analysis.ide.completion import complete
from ...analysis.ide.hover import hover
from ...analysis.ide.rename import Refusal, renamable, rename
from ...analysis.ide.signature_help import signature_help
from ...analysis.ide.slots import Role
from ..escaping import code_block, markdown, plain
from .server import Server

Kind = types.CompletionItemKind
_KINDS = {
    Role.TOOL: Kind.Function,
    Role.HOOK: Kind.Event,
    Role.MIDDLEWARE: Kind.Event,
    Role.MEMBER: Kind.Method,
    Role.KEYWORD: Kind.Variable,
    Role.PARAMETER: Kind.Variable,
    Role.MANIFEST_KEY: Kind.Property,
    Role.MANIFEST_VALUE: Kind.EnumMember,
    Role.CAPABILITY: Kind.EnumMember,
}


def register(server: Server) -> None:
    triggers = types.CompletionOptions(trigger_characters=[".", '"', "'"])
    server.feature(types.TEXT_DOCUMENT_COMPLETION, triggers)(_completion)
    server.feature(types.TEXT_DOCUMENT_HOVER)(_hover)
    server.feature(types.TEXT_DOCUMENT_SIGNATURE_HELP, types.SignatureHelpOptions(["(", ","]))(_signature_help)
    server.feature(types.TEXT_DOCUMENT_DEFINITION)(_definition)
    server.feature(types.TEXT_DOCUMENT_REFERENCES)(_references)
    server.feature(types.TEXT_DOCUMENT_PREPARE_RENAME)(_prepare_rename)
    server.feature(types.TEXT_DOCUMENT_RENAME)(_rename)
    server.refactorings.append(lambda cursor: write_callback(*cursor))


def _completion(server: Server, params: types.CompletionParams) -> list[types.CompletionItem] | None:
    cursor = server.cursor(params.text_document, params.position)
    if not (cursor and (found := complete(*cursor))):
        return None
    wants = _wants(server, "completion", "completion_item")
    place, kind, items = server.convert.range(found.slot.span), _KINDS.get(found.slot.role, Kind.Field), []
    for number, (word, text, snippet) in enumerate(found.suggestions):
        snippet = snippet if getattr(wants, "snippet_support", False) else None
        items.append(
            types.CompletionItem(
                plain(word.text),
                kind=kind,
                detail=plain(word.detail) or None,
                documentation=_documentation(word.card(), getattr(wants, "documentation_format", None)),
                sort_text=f"{number:04}",
                text_edit=types.TextEdit(place, snippet or text),
                insert_text_format=types.InsertTextFormat.Snippet if snippet else None,
            )
        )
    return items


def _hover(server: Server, params: types.HoverParams) -> types.Hover | None:
    cursor = server.cursor(params.text_document, params.position)
    if not (cursor and (found := hover(*cursor))):
        return None
    return types.Hover(_markup(found.card, _wants(server, "hover", "content_format")), server.convert.range(found.span))


def _signature_help(server: Server, params: types.SignatureHelpParams) -> types.SignatureHelp | None:
    cursor = server.cursor(params.text_document, params.position)
    if not (cursor and (found := signature_help(*cursor))):
        return None
    # By offset, since `name` is also a part of `display_name`. The labels are ASCII, so every encoding agrees.
    parameters, start = [], len(found.name) + 1
    for text, meaning in found.parameters:
        parameters.append(types.ParameterInformation((start, start + len(text)), meaning or None))
        start += len(text) + 2
    label = f"{found.name}({', '.join(text for text, _ in found.parameters)})"
    formats = _wants(server, "signature_help", "signature_information", "documentation_format")
    signature = types.SignatureInformation(label, _documentation(found.card, formats), parameters)
    return types.SignatureHelp([signature], 0, len(parameters) if found.active is None else found.active)


def _definition(server: Server, params: types.DefinitionParams) -> list[types.Location] | None:
    cursor = server.cursor(params.text_document, params.position)
    spans = navigation.definitions(*cursor) if cursor else []
    return [server.convert.location(span) for span in spans] or None


def _references(server: Server, params: types.ReferenceParams) -> list[types.Location] | None:
    cursor = server.cursor(params.text_document, params.position)
    spans = navigation.references(*cursor, declaration=params.context.include_declaration) if cursor else []
    return [server.convert.location(span) for span in spans] or None


def _prepare_rename(server: Server, params: types.PrepareRenameParams) -> types.Range | None:
    cursor = server.cursor(params.text_document, params.position)
    try:
        span = renamable(*cursor) if cursor else None
    except Refusal as refusal:
        raise _refused(refusal) from None
    return server.convert.range(span) if span else None


def _rename(server: Server, params: types.RenameParams) -> types.WorkspaceEdit | None:
    cursor = server.cursor(params.text_document, params.position)
    try:
        edits = rename(*cursor, params.new_name) if cursor else None
    except Refusal as refusal:
        raise _refused(refusal) from None
    return server.convert.workspace_edit(edits) if edits else None


def _refused(refusal: Refusal) -> JsonRpcException:
    return JsonRpcException(plain(str(refusal)), code=types.LSPErrorCodes.RequestFailed)


def _wants(server: Server, *route: str) -> Any:
    """One of the client's capabilities for text documents, or None."""
    found: Any = server.client_capabilities.text_document
    for name in route:
        found = getattr(found, name, None)
    return found


def _documentation(card: Card, formats: list[types.MarkupKind] | None) -> types.MarkupContent | str:
    markup = _markup(card, formats)
    return markup if markup.kind == types.MarkupKind.Markdown else markup.value


def _markup(card: Card, formats: list[types.MarkupKind] | None) -> types.MarkupContent:
    """Everything is escaped, the contract's own words too, so that nothing from a plugin can become a link."""
    parts = [part for part in card if part]
    if types.MarkupKind.Markdown not in (formats or ()):
        texts = (_lines(part) if isinstance(part, Code) else plain(part) for part in parts)
        return types.MarkupContent(types.MarkupKind.PlainText, "\n\n".join(texts))
    texts = (code_block(_lines(part), part.language) if isinstance(part, Code) else markdown(part) for part in parts)
    return types.MarkupContent(types.MarkupKind.Markdown, "\n\n".join(texts))


def _lines(code: Code) -> str:
    return "\n".join(map(plain, code.text.split("\n")))
