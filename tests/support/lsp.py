"""An editor for tests: pytest-lsp's client, with buffers of its own and the real server behind it.

async with start_editor(tmp_path) as editor:
    await editor.open(root / "plugin.yaml")
    items = await editor.client.text_document_completion_async(types.CompletionParams(*editor.at(path, 'hook("')))
"""

import asyncio
import os
import re
import sys
from contextlib import asynccontextmanager, suppress
from pathlib import Path

from lsprotocol import types
from pygls.exceptions import JsonRpcMethodNotFound
from pygls.uris import to_fs_path
from pytest_lsp import ClientServerConfig, client_capabilities

SERVER = [sys.executable, "-I", "-c", "from hermes_plugin_lsp.server.lsp import serve; raise SystemExit(serve())"]
CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}
LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n|\Z)")
PATIENCE = 120
"""Seconds. Only a test that fails waits so long."""


def home_of(folder):
    """The home of the server that is started for a workspace."""
    return folder.with_name(f"{folder.name}-home")


@asynccontextmanager
async def start_editor(
    folder, *, client="visual-studio-code", encoding="utf-16", options=None, env=None, server=SERVER
):
    """`client` is one of pytest-lsp's profiles, or capabilities."""
    capabilities = client_capabilities(client) if isinstance(client, str) else client
    capabilities.general = types.GeneralClientCapabilities(position_encodings=[encoding])
    home_of(folder).mkdir(exist_ok=True)
    config = ClientServerConfig(server, server_env={**os.environ, "HOME": str(home_of(folder)), **(env or {})})
    editor = Editor(await config.start(), encoding)
    try:
        folders = [types.WorkspaceFolder(folder.as_uri(), folder.name)]
        params = types.InitializeParams(capabilities, workspace_folders=folders, initialization_options=options)
        editor.capabilities = (await editor.client.initialize_session(params)).capabilities
        yield editor
        if editor.process.returncode is None:
            await asyncio.wait_for(editor.client.shutdown_session(), PATIENCE)
    finally:
        with suppress(ProcessLookupError):
            editor.process.terminate()
        await editor.client.stop()


class Editor:
    """Counts columns on its own, so that it checks the server's conversions rather than repeating them."""

    def __init__(self, client, encoding):
        self.client = client
        self.process = client._server
        self.encoding = encoding
        self.buffers = {}
        self.versions = {}
        self.published = []
        self.statuses = []
        self.questions = []
        self.answer = None
        """The title of the button to press when the server asks something."""
        client.feature("hermesPluginLsp/status")(lambda params: self.statuses.append(params))
        client.feature(types.WINDOW_SHOW_MESSAGE_REQUEST)(lambda params: self._reply(params))
        client.feature(types.WORKSPACE_CODE_LENS_REFRESH)(lambda params: None)
        client.protocol.fm.features[types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS] = self._receive

    def _receive(self, params):
        self.published.append(params)
        self.client.diagnostics[params.uri] = params.diagnostics

    def _reply(self, params):
        self.questions.append(params.message)
        return next((action for action in params.actions if action.title == self.answer), None)

    def text(self, path):
        return self.buffers[path] if path in self.buffers else path.read_bytes().decode("utf-8-sig")

    async def open(self, path, text=None):
        self.buffers[path], self.versions[path] = self.text(path) if text is None else text, 1
        item = types.TextDocumentItem(path.as_uri(), "python" if path.suffix == ".py" else "yaml", 1, self.text(path))
        self.client.text_document_did_open(types.DidOpenTextDocumentParams(item))
        await self.settle()

    def send_edit(self, path, start, end, text):
        """Replace a stretch of a buffer, without waiting."""
        change = types.TextDocumentContentChangePartial(self.range(path, start, end), text)
        self._send_change(path, change, self.buffers[path][:start] + text + self.buffers[path][end:])

    async def replace(self, path, old, new):
        start = self.buffers[path].index(old)
        self.send_edit(path, start, start + len(old), new)
        await self.settle()

    async def change(self, path, text):
        self._send_change(path, types.TextDocumentContentChangeWholeDocument(text), text)
        await self.settle()

    def _send_change(self, path, change, text):
        self.buffers[path] = text
        self.versions[path] += 1
        identifier = types.VersionedTextDocumentIdentifier(self.versions[path], path.as_uri())
        self.client.text_document_did_change(types.DidChangeTextDocumentParams(identifier, [change]))

    async def save(self, path):
        path.write_bytes(self.buffers[path].encode())
        self.client.text_document_did_save(types.DidSaveTextDocumentParams(self.document(path)))
        await self.settle()

    async def close(self, path):
        del self.buffers[path]
        self.client.text_document_did_close(types.DidCloseTextDocumentParams(self.document(path)))
        await self.settle()

    async def configure(self, **settings):
        self.client.workspace_did_change_configuration(
            types.DidChangeConfigurationParams({"hermesPluginLsp": settings})
        )
        await self.settle()

    async def settle(self):
        """Wait until the server has published what follows from the messages so far, the doctor aside."""
        # The first answer can overtake the analysis that arrived with it. The second cannot.
        for _ in range(2):
            with suppress(JsonRpcMethodNotFound):
                await asyncio.wait_for(self.client.protocol.send_request_async("$/ping"), PATIENCE)

    async def until(self, condition):
        """Wait for `condition()` to hold, and return its value."""
        async with asyncio.timeout(PATIENCE):
            while not (value := condition()):
                await asyncio.sleep(0.01)
        return value

    async def until_state(self, *states):
        """Wait for the latest status to be one of these, and return it."""
        return await self.until(lambda: self.statuses and self.statuses[-1].state in states and self.statuses[-1])

    async def lenses(self, path):
        return await self.client.text_document_code_lens_async(types.CodeLensParams(self.document(path)))

    async def command(self, name, *arguments):
        params = types.ExecuteCommandParams(f"hermesPluginLsp.{name}", arguments=list(arguments))
        return await self.client.workspace_execute_command_async(params)

    def document(self, path):
        return types.TextDocumentIdentifier(path.as_uri())

    def at(self, path, before):
        """The document and position just after the first `before`, as a request takes them."""
        return self.document(path), self.position(path, self.text(path).index(before) + len(before))

    def position(self, path, offset):
        lines = re.split(r"\r\n?|\n", self.text(path)[:offset])
        codec, unit = CODECS[self.encoding]
        return types.Position(len(lines) - 1, len(lines[-1].encode(codec)) // unit)

    def range(self, path, start, end):
        return types.Range(self.position(path, start), self.position(path, end))

    def offset(self, path, position):
        """Fails for a position that is outside its document or inside a character."""
        text = self.text(path) if path in self.buffers or path.is_file() else ""
        lines = [*LINE.findall(text)]
        assert position.line <= len(re.findall(r"\r\n?|\n", text)), f"{position} is below the end of {path}"
        codec, unit = CODECS[self.encoding]
        line = lines[position.line].rstrip("\r\n").encode(codec)
        assert position.character * unit <= len(line), f"{position} is past the end of its line in {path}"
        return sum(map(len, lines[: position.line])) + len(line[: position.character * unit].decode(codec))

    def marked(self, path, range):
        """The text in a range."""
        start, end = self.offset(path, range.start), self.offset(path, range.end)
        assert start <= end
        return self.text(path)[start:end] if start < end else ""

    @property
    def diagnostics(self):
        """By path, for the files that have any."""
        return {path_of(uri): list(found) for uri, found in self.client.diagnostics.items() if found}

    def findings(self, path=None):
        """`(rule, marked text)` for each diagnostic of one file, or of all."""
        return sorted(
            (found.code, self.marked(file, found.range))
            for file, diagnostics in self.diagnostics.items()
            for found in diagnostics
            if path in (None, file)
        )

    async def actions(self, path, range=None, only=None):
        """The code actions for a range, or for the whole file, by title."""
        range = range or self.range(path, 0, len(self.text(path)))
        context = types.CodeActionContext([], only)
        params = types.CodeActionParams(self.document(path), range, context)
        return {action.title: action for action in await self.client.text_document_code_action_async(params) or ()}

    async def apply(self, edit):
        """Apply a workspace edit as an editor would: in buffers, which are opened if need be and left unsaved."""
        changes = dict(edit.changes or {})
        for change in edit.document_changes or ():
            if isinstance(change, types.CreateFile):
                path_of(change.uri).parent.mkdir(parents=True, exist_ok=True)
                path_of(change.uri).touch()
            else:
                assert change.text_document.version in (None, self.versions.get(path_of(change.text_document.uri)))
                changes[change.text_document.uri] = change.edits
        for uri, edits in changes.items():
            path = path_of(uri)
            if path not in self.buffers:
                await self.open(path)
            stretches = [(self.offset(path, e.range.start), self.offset(path, e.range.end), e.new_text) for e in edits]
            for start, end, text in sorted(stretches, key=lambda stretch: stretch[:2])[::-1]:
                self.send_edit(path, start, end, text)
        await self.settle()


def path_of(uri):
    return Path(to_fs_path(uri))
