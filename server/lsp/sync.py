"""Follow the client: its capabilities, its buffers, its settings and the disk beneath them."""

from __future__ import annotations

import asyncio
from collections.abc import Sequence
from contextlib import suppress

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from ...analysis.text import Document
from .convert import Buffer, Converter, to_path
from .diagnostics import Publisher
from .options import SECTION
from .server import Server

DISK_CHECK_SECONDS = 1.0


def register(server: Server) -> None:
    server.feature(types.INITIALIZE)(initialize)
    server.feature(types.INITIALIZED)(initialized)
    server.feature(types.TEXT_DOCUMENT_DID_OPEN)(did_open)
    server.feature(types.TEXT_DOCUMENT_DID_CHANGE)(did_change)
    server.feature(types.TEXT_DOCUMENT_DID_CLOSE)(did_close)
    server.feature(types.WORKSPACE_DID_CHANGE_WATCHED_FILES)(did_change_watched_files)
    server.feature(types.WORKSPACE_DID_CHANGE_CONFIGURATION)(did_change_configuration)


def initialize(server: Server, params: types.InitializeParams) -> None:
    encoding = server.workspace.position_encoding or types.PositionEncodingKind.Utf16
    server.convert = Converter(encoding, params.capabilities, server.session.buffers)
    server.publisher = Publisher(server.protocol, server.convert, server.session.buffers)
    _configure(server, params.initialization_options)


def initialized(server: Server, params: types.InitializedParams) -> None:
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
        server.session.put(Buffer(buffer.uri, params.text_document.version, document))
        server.settle_soon()


def did_close(server: Server, params: types.DidCloseTextDocumentParams) -> None:
    if path := to_path(params.text_document.uri):
        server.session.close(path)
        server.settle_soon()


def did_change_watched_files(server: Server, params: types.DidChangeWatchedFilesParams) -> None:
    server.session.check_disk()
    server.settle_soon()


def did_change_configuration(server: Server, params: types.DidChangeConfigurationParams) -> None:
    workspace = server.client_capabilities.workspace
    if params.settings:
        _configure(server, params.settings)
    elif workspace and workspace.configuration:
        server.spawn(_pull_configuration(server))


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


def _configure(server: Server, given: object) -> None:
    judge = server.session.judge
    judge.options = judge.options.updated(given, server.tell)
    server.session.reconsider()
    server.settle_soon()


async def _pull_configuration(server: Server) -> None:
    with suppress(JsonRpcException):
        params = types.ConfigurationParams([types.ConfigurationItem(section=SECTION)])
        for section in await server.workspace_configuration_async(params):
            _configure(server, section)


async def _watch_disk(server: Server) -> None:
    while True:
        await asyncio.sleep(DISK_CHECK_SECONDS)
        server.session.check_disk()
        server.settle_soon()
