"""Completion, hover, signature help, navigation and rename, put into the protocol's terms."""

from __future__ import annotations

from functools import lru_cache, partial
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from ...analysis.ide import navigation
from ...analysis.ide.callback_writer import write_callback
from ...analysis.ide.cards import Card, Code
from ...analysis.ide.completion import complete
from ...analysis.ide.hover import hover
from ...analysis.ide.rename import Refusal, left_behind, renamable, rename
from ...analysis.ide.signature_help import signature_help
from ...analysis.ide.slots import Role
from ..escaping import code_block, markdown, plain
from .server import Server
from .transport import Plain

Kind = types.CompletionItemKind
Format = types.InsertTextFormat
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


def _completion(server: Server, params: types.CompletionParams) -> Plain | None:
    cursor = server.cursor(params.text_document, params.position)
    if not (cursor and (found := complete(*cursor))):
        return None
    takes_snippets = _wants(server, "completion", "completion_item", "snippet_support")
    formats = _wants(server, "completion", "completion_item", "documentation_format")
    place, kind, items = server.convert.plain_range(found.slot.span), _KINDS.get(found.slot.role, Kind.Field), []
    for number, (word, text, snippet) in enumerate(found.suggestions):
        is_snippet, markup = takes_snippets and snippet, _markup(word.card(), formats)
        items.append(
            {
                "label": plain(word.text),
                "kind": kind,
                "detail": plain(word.detail),
                "documentation": {"kind": markup.kind, "value": markup.value} if formats else markup.value,
                "sortText": f"{number:04}",
                "textEdit": {"range": place, "newText": snippet if is_snippet else text},
                "insertTextFormat": Format.Snippet if is_snippet else Format.PlainText,
            }
        )
    return Plain(items)


def _hover(server: Server, params: types.HoverParams) -> types.Hover | None:
    cursor = server.cursor(params.text_document, params.position)
    if not (cursor and (found := hover(*cursor))):
        return None
    return types.Hover(_markup(found.card, _wants(server, "hover", "content_format")), server.convert.range(found.span))


def _signature_help(server: Server, params: types.SignatureHelpParams) -> types.SignatureHelp | None:
    cursor = server.cursor(params.text_document, params.position)
    if not (cursor and (found := signature_help(*cursor))):
        return None
    wants = partial(_wants, server, "signature_help", "signature_information")
    # By offset, since `name` is also a part of `display_name`. The labels are ASCII, so every encoding agrees.
    takes_offsets = wants("parameter_information", "label_offset_support")
    parameters, start = [], len(found.name) + 1
    for text, meaning in found.parameters:
        place = (start, start + len(text)) if takes_offsets else text
        parameters.append(types.ParameterInformation(place, meaning or None))
        start += len(text) + 2
    label = f"{found.name}({', '.join(text for text, _ in found.parameters)})"
    markup = _markup(found.card, formats := wants("documentation_format"))
    signature = types.SignatureInformation(label, markup if formats else markup.value, parameters)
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
    if not (cursor and edits):
        return None
    if note := left_behind(cursor.analysis, edits):
        server.tell(note, types.MessageType.Info)
    return server.convert.workspace_edit(edits)


def _refused(refusal: Refusal) -> JsonRpcException:
    return JsonRpcException(plain(str(refusal)), code=types.LSPErrorCodes.RequestFailed)


def _wants(server: Server, *route: str) -> Any:
    """One of the client's capabilities for text documents, or None."""
    found: Any = server.client_capabilities.text_document
    for name in route:
        found = getattr(found, name, None)
    return found


def _markup(card: Card, formats: list[types.MarkupKind] | None) -> types.MarkupContent:
    return _render(tuple(filter(None, card)), types.MarkupKind.Markdown in (formats or ()))


@lru_cache(maxsize=256)
def _render(parts: tuple[str | Code, ...], as_markdown: bool) -> types.MarkupContent:
    """Everything is escaped, the contract's own words too, so that nothing from a plugin can become a link."""
    if not as_markdown:
        texts = (_lines(part) if isinstance(part, Code) else plain(part) for part in parts)
        return types.MarkupContent(types.MarkupKind.PlainText, "\n\n".join(texts))
    texts = (code_block(_lines(part), part.language) if isinstance(part, Code) else markdown(part) for part in parts)
    return types.MarkupContent(types.MarkupKind.Markdown, "\n\n".join(texts))


def _lines(code: Code) -> str:
    return "\n".join(map(plain, code.text.split("\n")))
