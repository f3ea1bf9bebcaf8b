"""The host, the sandbox and the doctor's last verdict on each plugin: a notification, and a lens on `register`."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple

from lsprotocol import types

from .convert import to_path
from .options import SECTION
from .server import Server

RUN_DOCTOR = f"{SECTION}.runDoctor"


class Status(NamedTuple):
    host: str
    sandbox: str | None
    """None until a run has shown which one holds."""
    state: str
    """`idle`, `running`, `passed`, `failed`, `inconclusive`, `blocked`, or `closed` as a plugin's last word."""
    summary: str


class Statuses:
    def __init__(self, server: Server) -> None:
        self._server = server
        self._by_root: dict[Path, Status] = {}
        server.feature(types.TEXT_DOCUMENT_CODE_LENS)(lambda params: self._lenses(params))

    def get(self, root: Path) -> Status | None:
        return self._by_root.get(root)

    def set(self, root: Path, status: Status) -> None:
        server = self._server
        self._by_root[root] = status
        if status.state == "closed":
            del self._by_root[root]
        server.protocol.notify_plainly(f"{SECTION}/status", {"root": server.convert.uri(root), **status._asdict()})
        workspace = server.client_capabilities.workspace
        if workspace and workspace.code_lens and workspace.code_lens.refresh_support:
            server.workspace_code_lens_refresh(None)

    def _lenses(self, params: types.CodeLensParams) -> list[types.CodeLens]:
        server, uri = self._server, params.text_document.uri
        plugin = server.plugin_at(uri)
        register = plugin and plugin.analysis and plugin.analysis.evaluation.register
        if not (plugin and register and register.site and (status := self.get(plugin.root))):
            return []
        span = register.site.span
        if span.path != to_path(uri):
            return []
        title = "Run the doctor" if status.state == "idle" else status.summary
        return [types.CodeLens(server.convert.range(span), types.Command(title, RUN_DOCTOR, arguments=[uri]))]
