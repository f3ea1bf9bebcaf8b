"""Follow the client's buffers, and the disk beneath them."""

from __future__ import annotations

import asyncio
from collections.abc import Sequence

from lsprotocol import types

from ...analysis.text import Document
from .convert import Buffer, Converter, to_path
from .server import Server

DISK_CHECK_SECONDS = 1.0


def register(server: Server) -> None:
    server.feature(types.INITIALIZED)(initialized)
    server.feature(types.TEXT_DOCUMENT_DID_OPEN)(did_open)
    server.feature(types.TEXT_DOCUMENT_DID_CHANGE)(did_change)
    server.feature(types.TEXT_DOCUMENT_DID_CLOSE)(did_close)
    server.feature(types.WORKSPACE_DID_CHANGE_WATCHED_FILES)(did_change_watched_files)


def initialized(server: Server, params: types.InitializedParams) -> None:
    server.initialized.set()
    server.spawn(_watch_disk(server))


def did_open(server: Server, params: types.DidOpenTextDocumentParams) -> None:
    opened = params.text_document
    if path := to_path(opened.uri):
        server.session.put(Buffer(opened.uri, opened.version, Document(path, opened.text)))
        server.settle_soon()


def did_change(server: Server, params: types.DidChangeTextDocumentParams) -> None:
    path = to_path(params.text_document.uri)
    if buffer := path and server.session.buffers.get(path):
        document = _changed(buffer.document, params.content_changes, server.convert)
        server.unfinished.note_change(buffer.document, document)
        server.session.put(Buffer(buffer.uri, params.text_document.version, document))
        server.settle_soon()


def did_close(server: Server, params: types.DidCloseTextDocumentParams) -> None:
    if path := to_path(params.text_document.uri):
        server.session.close(path)
        server.settle_soon()


def did_change_watched_files(server: Server, params: types.DidChangeWatchedFilesParams) -> None:
    server.session.check_disk()
    server.settle_soon()


def _changed(
    document: Document, changes: Sequence[types.TextDocumentContentChangeEvent], convert: Converter
) -> Document:
    for change in changes:
        text = change.text
        if isinstance(change, types.TextDocumentContentChangePartial):
            _, start, end = convert.span(document, change.range)
            text = "".join((document.text[:start], text, document.text[end:]))
        document = Document(document.path, text)
    return document


async def _watch_disk(server: Server) -> None:
    while True:
        await asyncio.sleep(DISK_CHECK_SECONDS)
        server.session.check_disk()
        server.settle_soon()
