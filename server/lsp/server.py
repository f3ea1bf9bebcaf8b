"""The language server's state, and what its handlers ask of it."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Coroutine, Iterable
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from ...analysis.analysis import Analysis
from ...analysis.findings import Fix
from ...analysis.settings import NAME
from ...analysis.text import Document
from ..escaping import plain
from .convert import Converter, to_path
from .diagnostics import Publisher
from .options import Options
from .plugins import OpenPlugin
from .session import Session
from .transport import Protocol
from .unfinished import UnfinishedName


class Cursor(NamedTuple):
    """A place in an open file of a plugin. It is good until the handler returns or awaits."""

    analysis: Analysis
    document: Document
    offset: int


class Server(LanguageServer):
    protocol: Protocol  # pyright: ignore[reportIncompatibleVariableOverride]
    convert: Converter
    """Set by `initialize`, as is `publisher`."""
    publisher: Publisher

    def __init__(self) -> None:
        super().__init__(NAME, version(NAME), protocol_cls=Protocol)
        self.session = Session()
        self.session.listeners.append(self._publish)
        self.unfinished = UnfinishedName(self._publish)
        self.options = Options()
        self.initialized = asyncio.Event()
        """Until it is set, the protocol allows no request to the client but a question to the user."""
        self.trusted = True
        """False where the client says that the workspace is not. Then nothing is run."""
        self.survey: asyncio.Task[None] | None = None
        """The latest reading of a Hermes that is newer than our data."""
        self.refactorings: list[Callable[[Cursor], Iterable[Fix]]] = []
        """Code actions that answer no finding."""
        self._tasks: set[asyncio.Task[Any]] = set()

    def plugin_at(self, uri: str) -> OpenPlugin | None:
        path = to_path(uri)
        return self.session.plugin_of(path) if path else None

    def cursor(self, text_document: types.TextDocumentIdentifier, position: types.Position) -> Cursor | None:
        """None in a file that belongs to no plugin."""
        path, plugin = to_path(text_document.uri), self.plugin_at(text_document.uri)
        document = self.session.files.document(path) if path else None
        if not (plugin and plugin.analysis and document):
            return None
        return Cursor(plugin.analysis, document, self.convert.offset(document, position))

    def settle_soon(self) -> None:
        """Analyse once the messages that have already arrived are handled."""
        asyncio.get_running_loop().call_soon(self.session.settle)

    def spawn(self, work: Coroutine[Any, Any, Any]) -> asyncio.Task[Any]:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    def tell(self, message: str, level: types.MessageType = types.MessageType.Warning) -> None:
        self.window_show_message(types.ShowMessageParams(level, as_notice(message)))

    def folders(self) -> list[Path]:
        uris = [*self.workspace.folders, self.workspace.root_uri]
        return list(dict.fromkeys(path for uri in uris if uri and (path := to_path(uri))))

    def _publish(self, root: Path) -> None:
        plugin = self.session.plugins.get(root)
        self.publisher.show(root, self.unfinished.shown(plugin) if plugin else (), self.session.open_files(root))


def as_notice(message: str) -> str:
    """VS Code shows a notice as plain text, but for Markdown's links, which can run its commands."""
    return plain(message).replace("](", "] (")
